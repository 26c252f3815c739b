import sys

import pytest

from tests.support.editor import Refused
from tests.support.profiles import VS_CODE

TEST = "import unittest\nfrom cart import total\n\nclass T(unittest.TestCase):\n    def test(self):\n        assert total() == 1\n"


def will_change(model, **files):
    for name, (old, new) in files.items():
        model.will_call("edit_file", path=f"{name}.py", old=old, new=new)


@pytest.fixture
def two_files(model, write):
    write("a.py", "a = 1\nx = 0\nz = 1\n")
    write("b.py", "b = 1\ny = 0\n")
    will_change(model, a=("a = 1", "a = 2"), b=("b = 1", "b = 2"))


async def refusal(request):
    with pytest.raises(Refused) as refused:
        await request
    return refused.value


async def test_a_rename_with_a_failing_and_then_a_passing_run_is_one_edit(
    editor, model, agent, write, observations
):
    editor.answer = "Allow always"
    cart, _ = write("cart.py", "def total():\n    return 0\n"), write("test_cart.py", TEST)
    editor.open("cart.py", "def $0total():\n    return 1\n")
    will_change(model, cart=("total", "amount"))
    model.will_call("run_command", command=f"{sys.executable} -m unittest")
    model.will_call("run_command", command="sed -i s/total/amount/ test_cart.py")
    model.will_call("write_file", path="docs/NEWS", content="amount")
    model.will_call("run_command", command=f"{sys.executable} -m unittest")

    suggestion = (await agent("Rename this to amount and fix the tests"))["suggestion"]

    assert "ImportError" in model.results[1]
    assert "\nOK\n" in model.results[4]
    assert not suggestion["warnings"]
    assert not editor.sent("workspace/applyEdit")
    assert editor.sent("tacit/suggestion") == [suggestion]
    assert (await editor.accept(suggestion))["state"] == "accepted"
    assert [each["edit"] for each in editor.sent("workspace/applyEdit")] == [suggestion["edit"]]
    assert editor.text == "def amount():\n    return 1\n"
    assert (editor.text_of("test_cart.py"), editor.text_of("docs/NEWS")) == (
        TEST.replace("total", "amount"),
        "amount",
    )
    assert cart.read_text() == "def total():\n    return 0\n"
    assert [each["kind"] for each in observations()].count("accepted") == 3
    assert (await refusal(editor.accept(suggestion))).code == "already_decided"


async def test_files_and_hunks_are_decided_one_by_one(editor, model, agent, two_files):
    will_change(model, a=("z = 1", "z = 2"))
    whole = (await agent())["suggestion"]
    first, _, _ = whole["hunks"]

    rest = await editor.accept(whole, hunks=[first["id"]])
    await editor.reject(whole["files"][1], reason="leave b alone")

    assert [each["id"] for each in rest["hunks"]] == ["1.2", "2.1"]
    assert editor.sent("tacit/suggestion")[-1]["hunks"] == rest["hunks"][:1]
    assert (await editor.accept(whole))["state"] == "accepted"
    assert editor.texts == {first["uri"]: "a = 2\nx = 0\nz = 2\n"}


async def test_typing_is_kept_and_a_conflict_in_one_file_holds_back_all(editor, agent, two_files):
    editor.open("b.py", "b = 1\ny = 0\n")
    whole = (await agent())["suggestion"]

    editor.replace("b = 1", "b = 7")
    assert "b.py has changed" in (await refusal(editor.accept(whole))).message
    assert not editor.sent("workspace/applyEdit")
    editor.replace("b = 7", "# typed\nb = 1")
    await editor.accept(whole)

    assert editor.text == "# typed\nb = 2\ny = 0\n"


async def test_what_is_typed_between_a_read_and_a_write_is_kept(editor, model, agent):
    editor.open("a.py", "a = 1\n\nb = 1\n")
    model.will_call("read_file", path="a.py")
    gate = model.will_pause_while_writing("")
    model.scripts[-1].calls = [("write_file", {"path": "a.py", "content": "a = 2\n\nb = 1\n"})]
    turn = agent()
    await editor.until(lambda: len(editor.sent("tacit/step")) == 2)

    editor.replace("b = 1", "b = 9")
    await editor.command("tacit.status")
    gate.set()
    await editor.accept((await turn)["suggestion"])

    assert editor.text == "a = 2\n\nb = 9\n"


async def test_an_editor_that_stops_half_way_gets_no_edit_twice(editor, agent, two_files):
    editor.open("a.py", "a = 1\nx = 0\nz = 1\n")
    whole = (await agent())["suggestion"]

    def half(edit):
        editor.apply_edit({"documentChanges": edit["documentChanges"][:1]})
        return {"applied": False}

    editor.on_apply_edit = half
    assert "these were not: b.py" in (await refusal(editor.accept(whole))).message
    editor.on_apply_edit = editor.apply_edit
    await editor.accept(whole)

    assert [*editor.texts.values()] == ["a = 2\nx = 0\nz = 1\n", "b = 2\ny = 0\n"]


@pytest.mark.parametrize("has_file_operations", [True, False])
async def test_files_are_moved_deleted_and_made_empty(
    new_editor, model, write, project, has_file_operations
):
    editor = await new_editor().start(VS_CODE if has_file_operations else {})
    write("run.sh", "echo a\n").chmod(0o755)
    write("old.py", "o = 1\n")
    model.will_call("move_file", path="run.sh", to="bin/go.sh")
    model.will_call("edit_file", path="bin/go.sh", old="a", new="b")
    model.will_call("delete_file", path="old.py")
    model.will_call("write_file", path="pkg/__init__.py", content="")
    model.will_reply("Done.")
    whole = (await editor.chat("/agent tidy up"))["suggestion"]
    assert [(each["name"], each["kind"]) for each in whole["files"]] == [
        ("run.sh", "move"),
        ("old.py", "delete"),
        ("pkg/__init__.py", "create"),
    ]

    write("old.py", "o = 1\nmine = 1\n")
    assert (await refusal(editor.accept(whole))).code == "conflict"
    write("old.py", "o = 1\n")
    await editor.accept(whole)

    moved = project / "bin/go.sh"
    assert sorted(each.name for each in project.rglob("*.*")) == ["__init__.py", "go.sh"]
    assert (editor.texts.get(moved.as_uri()) or moved.read_text()) == "echo b\n"
    assert moved.stat().st_mode & 0o100


async def test_a_follow_up_builds_on_what_is_pending_and_can_be_rolled_back(
    editor, model, agent, two_files
):
    first = (await agent())["suggestion"]
    await editor.reject(first["files"][1])
    model.will_call("grep", pattern="[ab] =")
    will_change(model, a=("x = 0", "x = 5"))
    model.will_call("write_file", path="c.py", content="c = 1\n")

    second = (await agent("also set x"))["suggestion"]

    assert model.results[-3] == "a.py:1: a = 2\nb.py:1: b = 1"
    assert [each["after"] for each in second["files"]] == ["a = 2\nx = 5\nz = 1\n", "c = 1\n"]
    assert (await refusal(editor.accept(first))).code == "already_decided"
    third = (await editor.chat("/rollback", conversation="chat"))["suggestion"]
    assert [each["newText"] for each in third["hunks"]] == ["a = 2\n"]
    assert "suggestion" not in await editor.chat("/rollback", conversation="chat")
    assert editor.sent("tacit/suggestion")[-1]["state"] == "refined"
    assert (await refusal(editor.chat("/rollback", conversation="chat"))).code == "no_checkpoint"


async def test_an_accepted_turn_is_rolled_back_by_a_suggestion_that_spares_typing(
    editor, model, agent, two_files, project
):
    model.will_call("write_file", path="c.py", content="c = 1\n")
    editor.open("a.py", "a = 1\nx = 0\nz = 1\n")
    await editor.accept((await agent())["suggestion"])
    editor.replace("z = 1", "z = 9")

    await editor.accept((await editor.chat("/rollback", conversation="chat"))["suggestion"])

    assert (editor.text, editor.text_of("b.py")) == ("a = 1\nx = 0\nz = 9\n", "b = 1\ny = 0\n")
    assert not (project / "c.py").exists()


async def test_the_agents_code_is_corrected_twice_and_not_a_third_time(editor, model, agent, write):
    for name, value in [("orders", "order.id"), ("users", "len(users)")]:
        editor.open(write(f"{name}.py", "pass\n"), "pass\n")
        will_change(model, **{name: ("pass", f"print({value})")})
        await editor.accept((await agent(conversation=name))["suggestion"])
        editor.replace("print", "log.info")
        editor.save()
    write("jobs.py", "print('mine')\npass\n")
    will_change(model, jobs=("pass", "print(job.name)"))
    model.will_call("write_file", path="new.py", content="print(1 + x)\n")

    whole = (await agent())["suggestion"]

    assert [each["after"] for each in whole["files"]] == [
        "print('mine')\nlog.info(job.name)\n",
        "log.info(1 + x)\n",
    ]
    [lesson] = whole["lessons"]
    await editor.command(
        "tacit.lessons", action="skip", id=lesson["id"], suggestion=whole["files"][1]["id"]
    )
    await editor.accept(whole)
    assert editor.text_of("new.py") == "print(1 + x)\n"


async def test_a_plain_client_approves_and_reviews_with_what_it_has(any_plain, model, two_files):
    editor, editor.answer = any_plain, "Allow once"
    editor.open("b.py", "b = 1\ny = 0\n")
    model.will_call("run_command", command="cat a.py")
    model.will_reply("Done.")

    await editor.chat("/agent do it")
    await editor.until(lambda: any("code action" in each for each in editor.messages()))
    if not editor.sent("window/showMessageRequest"):
        assert (await editor.titles())[0] == "Tacit: Deny: cat a.py"
        await editor.choose("Allow once")
    await editor.until(lambda: any("a.py, b.py waits" in each for each in editor.messages()))

    assert model.results[-1].startswith("a = 2")
    assert editor.text == "b = 1\ny = 0\n"
    await editor.choose("Discard only the change to b.py")
    await editor.choose("Apply the change to a.py")
    assert (editor.text_of("a.py"), editor.text) == ("a = 2\nx = 0\nz = 1\n", "b = 1\ny = 0\n")


async def test_a_plain_client_gets_one_file_on_trial(plain, model):
    plain.open("a.py", "a = 1\n")
    will_change(model, a=("1", "2"))
    model.will_reply("Done.")

    await plain.chat("/agent do it")
    await plain.until(lambda: plain.text == "a = 2\n")
    await plain.choose("Undo Tacit")

    assert plain.text == "a = 1\n"


def test_the_terminal_asks_reviews_file_by_file_and_resumes(tacit, model, two_files, project):
    model.will_call("run_command", command="cat b.py")
    model.will_reply("Done.")
    model.will_reply("You asked for two.")

    done = tacit("chat", "/agent set both to two", typing="y\nf\nn\ny\n")
    again = tacit("chat", "--resume", "what did I ask?")

    assert "- run_command cat b.py" in done.stderr
    assert "+a = 2" in done.stdout
    assert [(project / each).read_text()[:5] for each in ("a.py", "b.py")] == ["a = 1", "b = 2"]
    assert again.stdout == "You asked for two.\n"
    assert "set both to two" in model.prompt


def test_the_terminal_changes_no_file_if_one_cannot_be_changed(tacit, model, two_files, project):
    (project / "b.py").chmod(0o444)
    model.will_reply("Done.")

    done = tacit("chat", "/agent set both to two", typing="y\n")

    assert "read-only" in done.stderr
    assert (project / "a.py").read_text().startswith("a = 1")


def test_the_terminal_comes_back_to_a_review_and_a_rollback_moves_a_file_back(
    tacit, model, write, project
):
    content = "# coding: latin-1\ncafé = 1\n".encode("latin-1")
    write("l.py", content).chmod(0o755)
    model.will_call("move_file", path="l.py", to="k.py")
    model.will_reply("Moved.")

    done = tacit("chat", typing="/agent move it\nl\n/review\ny\n/rollback\ny\n")

    assert done.stderr.count("Applied to 1 file.") == 2
    assert [
        (each.name, each.read_bytes(), each.stat().st_mode & 0o777) for each in project.iterdir()
    ] == [("l.py", content, 0o755)]
