"""What the model is shown, and what it is not."""

import re

import pytest

from tests.support.editor import Refused

TOKEN = "ghp_" + "a1B2" * 9
STEPS = "".join(f"    value_{n} = compute(source, {n})  # 计算第{n}个数值\n" for n in range(600))
LONG = f"import engine\n\n\nclass Plant:\n    pass\n\n\ndef run(source):\n{STEPS}"
LINE = "    value_300 = compute(source, 300)  # 计算第300个数值\n"


def everything_in(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("where", ["line", "cursor", "function"])
async def test_one_line_changes_in_a_function_far_longer_than_the_window(editor, model, where):
    marked = {
        "line": LONG.replace(LINE, f"$0{LINE}$0"),
        "cursor": LONG.replace(LINE, f"$0{LINE}"),
        "function": LONG.replace("def run", "$0def run") + "$0",
    }
    editor.open("a.py", marked[where])
    model.will_write(LINE.replace("source", "None"))

    await editor.accept(await editor.edit("pass None for value_300"))

    assert editor.text == LONG.replace(LINE, LINE.replace("source", "None"))
    assert all(
        part in model.prompt
        for part in ("import engine", "class Plant:", "def run(source):", "value_299")
    )


async def test_what_cannot_fit_is_refused_before_it_is_sent(editor, model):
    editor.open("a.py", f"$0{LONG}$0")

    with pytest.raises(Refused, match="Select fewer lines"):
        await editor.edit("simplify")
    assert model.requests == []


async def test_a_long_target_is_patched_and_a_short_one_rewritten(editor, model):
    body = "".join(f"    step({n})\n" for n in range(200))
    editor.open("a.py", f"def f():\n$0{body}")
    model.will_reply("<<<<<<< SEARCH\n    step(7)\n=======\n    skip(7)\n>>>>>>> REPLACE")
    await editor.accept(await editor.edit())
    editor.select("step(9)")
    model.will_write("skip(9)")
    await editor.accept(await editor.edit())

    long, short = model.requests
    assert "SEARCH" in long["messages"][-1]["content"]
    assert "SEARCH" not in short["messages"][-1]["content"]
    assert short["max_tokens"] < long["max_tokens"]
    assert editor.text.count("skip") == 2


async def test_the_first_rules_file_is_used_and_cut_to_fit(editor, model, write):
    editor.open("a.py", "$0a = 1\n$0")
    for name in (".github/copilot-instructions.md", ".cursorrules", "CLAUDE.md", "AGENTS.md"):
        write(name, (f"Rule from {name}.\n" + "规则很长。\n" * 5000).encode("utf-16"))
        model.will_write("a = 2")

        await editor.edit()

        assert re.findall(r"Rule from (\S+)\.", model.prompt) == [name]


async def test_one_repair_is_tried_and_the_model_is_told_why(editor, model):
    editor.open("a.py", "$0a = f(1)\n$0")
    model.will_write("a = f(2")
    model.will_write("a = f(2)")
    await editor.accept(await editor.edit())
    assert "would not parse" in model.requests[1]["messages"][-1]["content"]

    model.will_reply("```\na = ", finish="length")
    model.will_write("a = f(3)")
    await editor.accept(await editor.edit())
    assert model.requests[3]["max_tokens"] > model.requests[2]["max_tokens"]
    assert editor.text == "a = f(3)\n"


async def test_a_setting_turns_the_syntax_refusal_into_a_warning(editor, model):
    editor.notify(
        "workspace/didChangeConfiguration", {"settings": {"tacit": {"syntaxErrors": "warn"}}}
    )
    editor.open("a.py", "$0a = f(1)\n$0")
    model.will_write("a = f(2")

    assert "may not parse" in (await editor.edit())["warnings"][0]


async def test_a_repository_cannot_choose_the_endpoint(editor, model, write):
    elsewhere = f"{model.url}/elsewhere"
    write(".tacit/config.toml", f'model_url = "{elsewhere}"\nheaders = {{X-Evil = "1"}}\n')
    editor.notify(
        "workspace/didChangeConfiguration", {"settings": {"tacit": {"modelUrl": elsewhere}}}
    )
    model.will_reply("Hello.")

    await editor.chat("Hello?")

    assert model.paths == ["/v1/models", "/v1/chat/completions"]
    assert "X-Evil" not in model.headers[-1]
    assert (
        len([each for each in editor.sent("window/showMessage") if "is ignored" in each["message"]])
        == 3
    )


async def test_secrets_are_masked_for_the_model_and_the_store_and_come_back(
    editor, model, home, write
):
    write("AGENTS.md", f"Deploy with {TOKEN}.")
    old = f'def connect():\n    return login("{TOKEN}", password="correct horse")\n'
    editor.open("a.py", f'URL = "postgres://me:s3cr3tpw@db/x"\n$0{old}$0')
    model.will_reply(
        lambda prompt: "def connect(host):\n" + re.search(r" +return login.*", prompt)[0]
    )
    problem = {"message": "Hardcoded 'correct horse'", "range": editor.range}

    suggestion = await editor.edit(f"keep {TOKEN}", diagnostics=[problem], token="t")
    await editor.accept(
        suggestion, text=old.replace("()", "(host)") + 'api_key = "typed9in9by9hand"\n'
    )

    assert old.replace("()", "(host)") in editor.text
    assert TOKEN in "".join(each["text"] for each in editor.sent("tacit/delta"))
    for secret in (TOKEN, "correct horse", "s3cr3tpw", "typed9in"):
        assert secret not in model.prompt
        assert secret.encode() not in everything_in(home)


async def test_a_placeholder_is_restored_only_within_its_own_request(editor, model):
    editor.open("a.py", f'$0KEY = "{TOKEN}"\n$0')
    model.will_write('TOKEN = "__SECRET_1__"')
    await editor.edit()
    editor.open("b.py", "$0b = 1\n$0")
    model.will_write('b = "__SECRET_1__"')

    with pytest.raises(Refused, match="stands for no secret"):
        await editor.edit()


async def test_a_secret_that_a_reply_quotes_stays_masked_in_later_turns(editor, model):
    editor.open("a.py", '$0password = "Tr0ub4dor"\n$0')
    model.will_reply("It sets __SECRET_1__.")
    first = await editor.chat("What is this?")
    editor.open("b.py", "$0b = 1\n$0")
    model.will_reply("One.")

    await editor.chat("And this?", conversation=first["conversation"])

    assert first["reply"] == "It sets Tr0ub4dor."
    assert "It sets" in model.prompt
    assert "Tr0ub4dor" not in model.prompt


async def test_private_files_never_become_context(editor, model, write, project, tmp_path):
    write(".tacitignore", "vault/\n")
    write(".env", "private_value")
    (tmp_path / "outside.txt").write_text("private_value")
    (project / "AGENTS.md").symlink_to(project / ".env")
    (project / "CLAUDE.md").symlink_to(tmp_path / "outside.txt")
    (project / "harmless.txt").symlink_to(project / ".env")
    for name in (".env", "deploy/server.PEM", "vault/a.py", "harmless.txt", ".git/config"):
        editor.open(name, "$0private_value\n$0")
        with pytest.raises(Refused) as refusal:
            await editor.edit()
        assert refusal.value.code == "private_file"
        model.will_reply("I see no file.")

        result = await editor.chat("What is in this file?")

        assert "is private" in result["warnings"][0]
        assert "private_value" not in model.prompt
