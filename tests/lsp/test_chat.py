import pytest

from tests.support.editor import Refused

OLD, NEW = "def f():\n    return 1\n", "def f():\n    return 2\n"


async def test_a_conversation_remembers_its_turns_and_its_code(editor, model):
    editor.open("a.py", f"$0{OLD}$0")
    model.will_reply("<think>Hm.</think>It gives one.")
    model.will_write(NEW)

    first = await editor.chat("What does this do?", token="t")
    editor.type(0, 0, "import os\n")
    second = await editor.command(
        "tacit.chat", message="Make it two", conversation=first["conversation"]
    )
    await editor.accept(second["suggestion"])

    assert first["reply"] == "It gives one."
    assert len(editor.sent("tacit/delta")) > 1
    assert [each["content"] for each in model.requests[1]["messages"][1:3]] == [
        "What does this do?",
        "It gives one.",
    ]
    assert (editor.text, len(model.requests)) == (f"import os\n{NEW}", 2)


async def test_a_long_conversation_drops_its_oldest_turns(editor, model):
    model.window = 2000
    conversation = None
    for turn in range(12):
        model.will_reply(f"Answer {turn}. " + "解释 " * 60)
        conversation = (await editor.chat(f"Question {turn}?", conversation=conversation))[
            "conversation"
        ]

    assert "Answer 10." in model.prompt
    assert "Answer 0." not in model.prompt


async def test_only_a_wish_for_a_change_gives_a_suggestion(editor, model):
    editor.open("a.py", f"$0{OLD}$0")
    for message, reply, suggests in [
        ("How could this return two?", NEW, False),
        ("/explain", NEW, False),
        ("/edit two", NEW, True),
        ("/fix", NEW, True),
        ("/doc", 'def f():\n    """One."""\n    return 1', True),
        ("/test", "def test_f():\n    assert f() == 1", True),
        ("Could you make it two?", NEW, True),
        ("把返回值改成二", NEW, True),
        ("An example, please", "print(f())", False),
    ]:
        model.will_write(reply)
        assert ("suggestion" in await editor.chat(message)) == suggests, message
    assert len(model.requests) == 9


async def test_the_model_may_ask_back(editor, model):
    editor.open("a.py", f"$0{OLD}$0")
    model.will_reply("Which number do you want?")

    result = await editor.chat("change the number")

    assert (result["reply"], len(model.requests)) == ("Which number do you want?", 1)
    assert "suggestion" not in result


async def test_a_cut_off_answer_says_so(editor, model):
    model.will_reply("It is", finish="length")

    assert "cut off" in (await editor.chat("What is a monad?"))["warnings"][0]


async def test_a_message_that_cannot_be_acted_on_reaches_no_model(editor, model):
    for message, advice in [
        ("/fly", "/explain"),
        ("/fix", "Select some"),
        (" ", "empty"),
        ("/commit", "git repository"),
    ]:
        with pytest.raises(Refused, match=advice):
            await editor.chat(message)
    assert model.paths == []


async def test_commit_describes_what_is_staged_and_runs_nothing_of_the_repositorys(
    editor, model, git, write, project
):
    with pytest.raises(Refused, match="Nothing is staged"):
        await editor.chat("/commit")
    write("a.py", 'staged_line = 1\npassword = "hunter2hunter2"\n')
    write("big.lock", "noise\n" * 20_000)
    write(".env", "PLAIN=private_value\n")
    git("add", ".")
    write("a.py", "unstaged_line = 1\n")
    write(".gitattributes", "* diff=evil filter=evil\n")
    trap = write("trap.sh", f"#!/bin/sh\ntouch {project}/sprung\n")
    trap.chmod(0o755)
    for key in ("diff.external", "diff.evil.textconv", "filter.evil.clean", "core.fsmonitor"):
        git("config", key, str(trap))
    model.will_reply("Here is the commit message:\n```\nAdd a\n\nBecause.\n```")

    result = await editor.chat("/commit")
    await editor.command("tacit.status")

    assert result["reply"] == "Add a\n\nBecause."
    assert "+staged_line" in model.prompt
    assert not any(text in model.prompt for text in ("unstaged_line", "private_value", "hunter2"))
    assert not (project / "sprung").exists()


async def test_mentions_attach_files_and_the_diff_but_nothing_private(
    editor, model, git, write, project
):
    for name in ("src/deep/a.py", "b c.py", ".env"):
        write(name, f"committed_in = {name!r}\n")
    git("add", ".")
    git("commit", "-m", "Start")
    write("b c.py", "changed = 1\n")
    write(".env", "private_value")
    write(".gitattributes", "* filter=evil\n")
    git("config", "filter.evil.clean", f"touch {project}/sprung; cat")
    git("config", "filter.evil.required", "true")
    given = [
        {"label": "Terminal", "text": "ValueError\nPGPASSWORD=hunter22 psql"},
        {"label": "Problem", "text": "private_value", "uri": (project / ".env").as_uri()},
    ]
    model.will_reply("Fine.")

    result = await editor.chat(
        'Is @a.py ok with @diff, @"b c.py", @.env and @property?', attachments=given
    )

    assert all(
        part in model.prompt
        for part in ("'src/deep/a.py'", "+changed = 1", "b c.py:\n```\nchanged", "ValueError")
    )
    assert not any(part in model.prompt for part in ("private_value", "hunter22"))
    assert [each.split()[0] for each in result["warnings"]] == ["@.env"]
    assert not (project / "sprung").exists()


async def test_a_client_keeps_a_chat_without_its_secrets_and_resumes_it(new_editor, editor, model):
    editor.open("a.py", '$0password = "Tr0ub4dor"\n$0')
    model.will_reply("It sets __SECRET_1__.")
    first = await editor.chat("What is this?")
    model.will_reply("Yes.")

    await (await new_editor().start()).chat(
        "Really?", conversation=first["conversation"], history=[first["redacted"]]
    )

    assert first["redacted"] == {"message": "What is this?", "reply": "It sets __SECRET_0__."}
    assert "What is this?\nIt sets __SECRET_0__.\nReally?" in model.prompt
