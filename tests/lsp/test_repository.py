"""What the model is shown of other files, and keeping the index level with them."""

import asyncio

import psutil
import pytest

from tests.support.model_server import true_token_count

VIEW = "from shop.cart import total\n\n\ndef show(items):\n    return $0total(items)\n"
CART = 'def total(items, tax=0):\n    """With tax."""\n    return sum(items) * (1 + tax)\n'


async def prompt_for(editor, model, instruction="change it"):
    model.will_write("def show(items):\n    return None")
    await editor.edit(instruction)
    return model.prompt


async def indexed(editor):
    while (index := (await editor.command("tacit.status"))["index"])["state"] != "ready":
        pass
    return index["files"]


@pytest.fixture
def many_files(write):
    for number in range(60):
        write(f"other{number}/cart.py", f"def total(decoy{number}):\n    return {number}\n")


@pytest.fixture
async def start(new_editor, model):
    return lambda: new_editor().start()


async def test_the_real_definition_is_shown_with_its_caller_and_test(
    start, model, write, many_files
):
    write("shop/cart.py", CART)
    write("view.py", VIEW.replace("$0", ""))
    write("main.py", "import view\n\n\ndef main():\n    view.show([7])\n")
    write("stranger.py", "from other import show\n\nshow([8])\n")
    write("tests/test_view.py", "def test_show():\n    assert show([9]) == 9\n")
    editor = await start()
    assert await indexed(editor) == 65
    editor.open("view.py", VIEW)

    prompt = await prompt_for(editor, model)

    assert f"shop/cart.py:\n```\n{CART}```" in prompt
    assert "view.show([7])" in prompt
    assert "assert show([9]) == 9" in prompt
    assert "decoy" not in prompt
    assert "show([8])" not in prompt
    assert any(each["value"].get("message") == "Indexing" for each in editor.sent("$/progress"))


async def test_only_the_projects_own_source_files_count(start, write, project, git):
    write("a.py", "")
    write("lib/b.go", "package b\n".encode("utf-16"))
    write("gone.py", "")
    git("add", ".")
    (project / "gone.py").unlink()
    write(".gitignore", "build/\n")
    write("lib/.tacitignore", "hidden.py\n")
    for name in ("build/c.py", "lib/hidden.py", "notes.txt", "a.min.js", ".aws/d.py"):
        write(name, "x = 1\n")
    write("binary.py", b"\0\1\2\xff" * 99)
    write("packed.js", "var a=1;" * 2000)
    write("huge.py", "x = 1\n" * 400_000)
    (project / "loop").symlink_to(project)
    (project / "self.py").symlink_to("self.py")

    assert await indexed(await start()) == 2


async def test_without_git_its_ignore_files_still_hold(start, write, project):
    write(".gitignore", "*.gen.py\nout/\n")
    write("sub/.gitignore", "!kept.gen.py\n")
    for name in ("a.py", "a.gen.py", "out/b.py", "sub/kept.gen.py", "sub/c.gen.py"):
        write(name, "")
    (project / "sub/loop").symlink_to(project)

    assert await indexed(await start()) == 2


async def test_a_home_folder_is_no_project(start, write, project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    write("a.py", "")
    write("Documents/b.py", "")

    assert await indexed(await start()) == 1


async def test_nor_is_a_library_that_one_file_is_opened_from(new_editor, model, write, project):
    library = write("library/a.py", "")
    write("library/deep/b.py", "")
    editor = await new_editor().start(folders=[project / "mine"])

    await editor.command("tacit.status", uri=library.as_uri())

    await editor.until(lambda: len(editor.sent("tacit/index")) == 2)
    assert editor.sent("tacit/index")[1]["files"] == 1


async def test_a_change_a_checkout_and_a_deletion_show_at_once(start, model, write, git, project):
    write("shop/cart.py", CART)
    git("add", "."), git("commit", "-m", "One")
    git("switch", "-c", "other")
    (project / "shop/cart.py").unlink()
    write("shop/cart/__init__.py", "def total(moved): ...\n")
    git("add", "."), git("commit", "-m", "Two")
    editor = await start()
    editor.open("view.py", VIEW)
    assert "total(moved)" in await prompt_for(editor, model)

    git("switch", "main")
    assert "total(items, tax=0)" in await prompt_for(editor, model)
    write("shop/cart.py", "\n\ndef total(changed): ...\n")
    git("commit", "-am", "Three")
    assert "total(changed)" in await prompt_for(editor, model)
    (project / "shop/cart.py").unlink()
    assert "def total" not in await prompt_for(editor, model)
    assert await indexed(editor) == 0


async def test_an_unsaved_buffer_wins_until_it_is_closed(start, model, write):
    write("shop/cart.py", CART)
    editor = await start()
    editor.open("shop/cart.py", CART)
    editor.replace("tax=0", "unsaved=0")
    cart = editor.uri
    editor.open("view.py", VIEW)

    assert "tax=0" not in await prompt_for(editor, model)
    assert "unsaved=0" in model.prompt
    editor.notify("textDocument/didClose", {"textDocument": {"uri": cart}})
    assert "tax=0" in await prompt_for(editor, model)


async def test_what_is_private_or_secret_reaches_neither_prompt_nor_cache(
    start, model, write, home, project
):
    token = "ghp_" + "a1B2c3D4e5" * 4
    write("shop/cart.py", f'def total(items, token="{token}"): ...\n')
    editor = await start()
    editor.open("view.py", VIEW)

    assert 'token="__SECRET_1__"' in await prompt_for(editor, model)
    write(".tacitignore", "cart.py\n")
    assert "def total" not in await prompt_for(editor, model)
    outside = project.parent / "outside"
    outside.mkdir()
    (outside / "cart.py").write_text(CART)
    (project / ".tacitignore").unlink()
    (project / "shop/cart.py").unlink()
    (project / "shop/cart.py").symlink_to(outside / "cart.py")
    assert "def total" not in await prompt_for(editor, model)
    stored = b"".join(each.read_bytes() for each in home.rglob("*") if each.is_file())
    assert token[4:20].encode() not in stored


async def test_recent_edits_open_files_and_the_diff_follow(start, model, write, git):
    write("rates.py", "RATE = 1\n")
    write("names.py", "")
    write("open.py", "")
    git("add", "."), git("commit", "-m", "One")
    write("rates.py", "RATE = 2\n")
    editor = await start()
    editor.open("open.py", "def merely_open(a):\n    return hidden_body\n")
    editor.open("names.py", "A = 1\n")
    editor.type(0, 0, "JUST_TYPED = 1\n")
    editor.open("view.py", VIEW)

    while "RATE = 2" not in await prompt_for(editor, model):
        pass  # A request does not wait long for git.

    assert "JUST_TYPED = 1" in model.prompt
    assert "def merely_open(a):" in model.prompt
    assert "hidden_body" not in model.prompt


async def test_in_a_small_window_every_signature_comes_before_any_body(start, model, write):
    body = "".join(f"    step_{number} = compute({number})\n" for number in range(28))
    write("steps.py", "".join(f"def do_{number}(argument):\n{body}" for number in range(25)))
    model.window = 4096
    editor = await start()
    calls = "".join(f"    steps.do_{number}(1)\n" for number in range(25))
    editor.open("view.py", f"import steps\n\n\ndef $0show(items):\n{calls}")

    prompt = await prompt_for(editor, model)

    assert all(f"def do_{number}(argument):" in prompt for number in range(25))
    assert true_token_count(prompt) + model.requests[-1]["max_tokens"] <= 4096


async def test_a_definition_that_the_model_copies_is_left_out(start, model, write):
    write("shop/cart.py", CART)
    editor = await start()
    editor.open("view.py", VIEW)
    model.will_write(f"{CART}\n\ndef show(items):\n    return total(items, 1)")

    await editor.accept(await editor.edit("add tax"))

    assert editor.text == VIEW.replace("$0total(items", "total(items, 1")


async def test_a_question_gets_a_map_and_the_code_that_it_is_about(start, model, write, many_files):
    write(
        "net/client.py",
        "import time\n\n\ndef send(): ...\n\n\ndef retry_with_backoff(request):\n    time.sleep(2)\n",
    )
    write("core.py", "class Engine: ...\n")
    for number in range(5):
        write(f"user{number}.py", "from core import Engine\n")
    editor = await start()
    model.will_reply("In net/client.py:7.")

    answer = await editor.chat("Where are failed requests retried?")

    assert "net/client.py:7-8\n```\ndef retry_with_backoff(request):" in model.prompt
    assert model.prompt.index("core.py: Engine:1") < model.prompt.index("other1/cart.py")
    assert [each["label"] for each in answer["sources"]] == ["net/client.py:7-8"]


async def test_a_symbol_can_be_mentioned(start, model, write, many_files):
    write("shop/cart.py", f"class Cart:\n    def total(self):\n        return 41\n\n\n{CART}")
    editor = await start()
    model.will_reply("a"), model.will_reply("b")

    await editor.chat("Is @Cart.total right, @someone?")
    assert "shop/cart.py:2-3:\n```\n    def total(self):\n        return 41" in model.prompt
    assert "many definitions" in (await editor.chat("And @total?"))["warnings"][0]


async def test_code_is_found_by_meaning_once_it_is_embedded(new_editor, model, write):
    write("money.py", "def refund(order):\n    return -order.total\n")
    write("log.py", "def rotate(file):\n    file.close()\n")
    model.embed = lambda text: [1, 0] if "refund" in text or "reimburse" in text else [0, 1]
    editor = await new_editor().start(settings={"embeddings": True, "embeddings_url": model.url})

    for _ in range(200):
        model.will_reply("There.")
        if sources := (await editor.chat("How do we reimburse?"))["sources"]:
            break

    assert [each["label"] for each in sources] == ["money.py:1-2"]


async def test_a_second_start_parses_nothing_and_a_damaged_cache_is_made_again(
    start, many_files, home
):
    for damage in (None, None, b"nonsense" * 999):
        for file in (home / "cache/index").glob("*.db") if damage else ():
            file.write_bytes(damage)
        editor = await start()
        assert await indexed(editor) == 60
        assert editor.sent("tacit/index")[0]["files"] == 60
        await editor.stop()

    assert (home / "logs/lsp.jsonl").read_text().count("index.read") == 2


async def test_readers_end_with_a_server_that_is_killed(start, write):
    for number in range(300):
        write(f"f{number}.py", f"x{number} = 1\n" * 20_000)
    editor = await start()
    await editor.until(lambda: editor.sent("$/progress"))
    server = psutil.Process(editor.process.pid)
    while not (readers := [each for each in server.children() if "reader" in each.cmdline()[-1]]):
        await editor.command("tacit.status")

    editor.process.kill()

    _, alive = await asyncio.to_thread(psutil.wait_procs, readers, 30)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_the_context_command_shows_what_and_why_and_asks_no_model(tacit, write):
    write("shop/cart.py", CART)
    write("view.py", VIEW.replace("$0", ""))

    done = tacit("context", "view.py:5")

    assert "Target: view.py:4-5" in done.stdout
    assert "shop/cart.py:1  defines total, which line 5 calls" in done.stdout
    assert CART in done.stdout
    assert "has lines 1 to 5" in tacit("context", "view.py:9").stderr
