import pytest

from tests.support.editor import Refused

TEXT = "from app import log\n\nprint(a)\nprint(b)\nprint(c)\nprint(d)\n"


def twice(editor):
    editor.open("a.py", TEXT)
    editor.replace("print(a", "log.info(a")
    editor.replace("print(b", "log.info(b")


def hinted_lines(editor):
    sent = [
        each for each in editor.sent("textDocument/publishDiagnostics") if each["uri"] == editor.uri
    ]
    return [each["range"]["start"]["line"] for each in sent[-1]["diagnostics"]] if sent else None


async def repeats(editor):
    return [each for each in await editor.titles() if "Repeat" in each]


async def test_the_other_places_get_a_hint_that_follows_typing_and_no_model_is_asked(editor, model):
    twice(editor)

    await editor.until(lambda: hinted_lines(editor) == [4, 5])
    editor.type(0, 0, "# above\n")
    editor.replace("print(d)", "mine(d)")
    await editor.until(lambda: hinted_lines(editor) == [5])
    editor.select("print(c)")
    done = await editor.choose("here")

    assert "log.info(c)\nmine(d)" in editor.text
    assert done == {"applied": 1, "remaining": 0, "next": None}
    assert hinted_lines(editor) == []
    assert model.requests == []


async def test_all_places_in_the_repository_with_the_import_that_they_need(
    new_editor, model, write, tacit
):
    write("lib/b.py", "import os\r\n\r\nprint(os.sep)\r\n")
    write("private.py", "print(1)\n")
    write("c.js", "print(1)\n")
    write(".tacitignore", "private.py\n")
    editor = await new_editor().start()
    twice(editor)

    assert await repeats(editor) == [
        "Tacit: Repeat print -> log.info in all of this file (2)",
        "Tacit: Repeat print -> log.info in all files (3 in 2)",
    ]
    await editor.choose("all files")

    assert "print" not in editor.text
    assert editor.text_of("lib/b.py").split() == [
        "import",
        "os",
        "from",
        "app",
        "import",
        "log",
        "log.info(os.sep)",
    ]
    assert await repeats(editor) == []
    editor.save()
    assert await editor.lessons() == []


async def test_it_works_without_a_plugin(any_plain):
    twice(any_plain)

    await any_plain.choose("all of this file")

    await any_plain.until(lambda: "print" not in any_plain.text)


async def test_once_in_each_of_two_files_counts_even_across_a_save(editor):
    for name in ("a.py", "b.py"):
        editor.open(name, "old_name(1)\nold_name(2)\n")
        editor.replace("old_name", "new_name")
        editor.save()

    assert "(2 in 2)" in (await repeats(editor))[-1]


async def test_a_renamed_variable_stays_in_its_function(editor):
    editor.open("a.py", "def f(x):\n    a = x\n    b = x\n\n\ndef g(x):\n    return x\n")
    editor.replace("f(x", "f(size")
    editor.replace("a = x", "a = size")

    await editor.choose("all of this file")

    assert editor.text == "def f(size):\n    a = size\n    b = size\n\n\ndef g(x):\n    return x\n"


async def test_a_renamed_function_is_followed_by_its_imports_and_not_its_name(
    new_editor, model, write
):
    write("b.py", "from a import load\n\nload(3)\n")
    write("c.py", "import a\n\na.load(4)\n")
    write("d.py", "from json import load\n\nload(5)\n")
    text = "def load(n): ...\n\n\nload(1)\nload(2)\n\n\ndef f(load):\n    return load\n"
    write("a.py", text)
    editor = await new_editor().start()
    editor.open("a.py", text)
    editor.replace("load(n", "read(n")
    editor.replace("load(1", "read(1")

    done = await editor.choose("all files")

    assert editor.text == text.replace("load(", "read(")
    assert editor.text_of("b.py") == "from a import read\n\nread(3)\n"
    assert editor.text_of("c.py") == "import a\n\na.read(4)\n"
    assert done["applied"] == 4


async def test_the_users_own_key_beside_a_place_is_not_stored(new_editor, model, observations):
    editor = await new_editor().start(settings={"api_key": "Plain9Looking7"})
    twice(editor)
    editor.type(0, 0, 'connect("Plain9Looking7")\n')

    await editor.choose("all of this file")

    assert "connect(" in str(observations())
    assert "Plain9Looking7" not in str(observations())


async def test_once_is_not_enough_and_an_undo_takes_the_offer_back(editor):
    twice(editor)
    assert await repeats(editor)

    editor.replace("log.info(b", "print(b")

    assert await repeats(editor) == []
    with pytest.raises(Refused, match="nothing to repeat"):
        await editor.command("tacit.repeat", uri=editor.uri)


async def test_what_a_model_changed_twice_was_not_done_by_hand(editor, model):
    editor.open("a.py", TEXT.replace("print(a)\nprint(b)", "$0print(a)\nprint(b)$0"))
    model.will_write("log.info(a)\nlog.info(b)")

    await editor.accept(await editor.edit())

    assert await repeats(editor) == []


async def test_a_declined_offer_does_not_come_back(editor):
    twice(editor)
    await editor.choose("Do not offer")

    editor.replace("print(c", "log.info(c")

    assert await repeats(editor) == []
