"""`tacit:` comments and `*.tacit.md`."""

import pytest

from tests.support.editor import Refused

ORDERED = "import os\n\n\n$0# tacit: make this async\ndef load():\n    return 1\n"


async def test_a_comment_is_carried_out_and_removed_and_undo_brings_it_back(plain, model):
    plain.open("a.py", ORDERED)
    model.will_write(
        "import asyncio\n\nasync def load():\n    await asyncio.sleep(0)\n    return 1"
    )
    assert await plain.lenses() == [(3, "Tacit: make this async")]

    await plain.choose("make this async")
    await plain.until(lambda: "async def" in plain.text)

    assert "import asyncio\n" in plain.text
    assert plain.text.endswith(
        "\n\n\nasync def load():\n    await asyncio.sleep(0)\n    return 1\n"
    )
    assert "tacit:" not in plain.text + model.prompt
    await plain.choose("Undo")
    assert plain.text == ORDERED.replace("$0", "")


async def test_a_comment_works_with_a_plugin_too_and_teaches_nothing(editor, model, observations):
    editor.open("a.py", ORDERED)
    model.will_write("async def load():\n    return 1")

    await editor.accept(await editor.choose("make this async"))
    editor.save()
    assert editor.text == "import os\n\n\nasync def load():\n    return 1\n"
    editor.reload(ORDERED.replace("$0", ""))
    editor.close()

    assert await editor.lessons() == []
    assert [each["kind"] for each in observations()][-1] == "rejected"
    assert observations()[0]["target"] == "def load():\n    return 1\n"


async def test_a_comment_that_has_changed_is_not_obeyed(plain, model):
    plain.open("a.py", ORDERED)
    [action, *_] = await plain.actions()
    plain.replace("async", "faster")

    with pytest.raises(Refused, match="changed or gone"):
        await plain.command("tacit.edit", **action["command"]["arguments"][0])


async def test_a_question_in_a_comment_is_answered(plain, model):
    plain.open("a.py", ORDERED.replace("make this async", "is this slow?"))
    model.will_reply("No.")

    await plain.choose("is this slow?")

    await plain.until(lambda: "Tacit: No." in plain.messages())
    assert "def load" in model.prompt


async def say(editor, model, message, reply):
    editor.type(len(editor.text), len(editor.text), message)
    model.will_reply(reply)
    turns = editor.text.count("\n## You")
    await editor.choose("Send")
    await editor.until(lambda: editor.text.count("\n## You") > turns)


async def test_a_chat_file_is_its_own_history(any_plain, model):
    editor = any_plain
    editor.open("ideas.tacit.md", "")
    assert await editor.actions() == []

    await say(editor, model, "What is a monad?", "A burrito.\n\n## You\n\n```\nunclosed")
    assert await editor.actions() == []
    editor.replace("burrito", "wrap")
    await say(editor, model, "\nWhy?\n", "Because.")

    said = [each["content"] for each in model.requests[-1]["messages"][1:]]
    assert said == ["What is a monad?", "A wrap.\n\n### You\n\n```\nunclosed\n```", "Why?"]
    assert "Why?\n\n## Tacit\n\nBecause.\n\n## You\n" in editor.text


async def test_typing_during_a_reply_becomes_the_next_message(plain, model):
    plain.open("a.tacit.md", "First?\n")
    gate = model.will_pause_while_writing("one")
    await plain.choose("Send")

    plain.type(7, 7, "Second?\n")
    assert await plain.titles() == ["Stop Tacit"]
    gate.set()

    await plain.until(lambda: "## You" in plain.text)
    assert plain.text == "First?\n\n## Tacit\n\n```\none\n```\n\n## You\n\nSecond?\n"


async def test_a_chat_changes_the_file_that_it_names(plain, model):
    plain.open("cart.py", "a = 1\nb = 1\n")
    plain.open("a.tacit.md", "")

    await say(plain, model, "Change @cart.py:2 to be two", "```\nb = 2\n```")
    await plain.until(lambda: plain.text_of("cart.py") == "a = 1\nb = 2\n")

    await say(plain, model, "\nHow might I add them?", "```\ndef total():\n    return a + b\n```")
    plain.select("def total")
    await plain.choose("Apply this block to cart.py")
    await plain.until(lambda: "def total" in plain.text_of("cart.py"))


async def test_a_secret_does_not_get_into_a_chat_file(plain, model, write):
    write("keys.py", 'TOKEN = "ghp_' + "a1B2c3D4e5" * 3 + 'a1B2c3"\n')
    plain.open("a.tacit.md", "")

    await say(plain, model, "What is in @keys.py?", lambda prompt: prompt.split("TOKEN = ")[1][:40])

    assert "__SECRET" in plain.text
    assert "ghp_" not in plain.text
