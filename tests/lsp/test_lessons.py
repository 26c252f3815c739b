"""Correct it twice, never a third time."""

import pytest

from tests.support.editor import Refused
from tests.support.user import User


def notices(editor):
    return [each["message"] for each in editor.sent("window/showMessage")]


def taught(model):
    """The rest of the prompt may show what was just typed in other files."""
    return model.requests[-1]["messages"][0]["content"]


async def test_a_habit_corrected_twice_does_not_come_back_and_the_user_is_told_once(
    user, editor, model, new_editor
):
    await user.corrects('print("starting")', 'log.info("starting")')
    assert await user.gets("print(user)") == "print(user)"
    assert 'log.info("starting")' in model.prompt
    await user.corrects("print(user.name)", "log.info(user.name)")

    third = await user.ask('count = len(items)\nprint(count)  # print(x)\nreturn "print(y)"')

    assert (
        third["target"]["newText"]
        == '    count = len(items)\n    log.info(count)  # print(x)\n    return "print(y)"\n'
    )
    lesson = third["lessons"][0]
    assert (lesson["text"], lesson["lines"], lesson["evidence"]) == (
        "print($A) -> log.info($A)",
        [1],
        2,
    )
    other = User(await new_editor().start(), model)
    assert await other.gets("print(1)") == "log.info(1)"
    assert [lesson["id"] in each for each in notices(editor) + notices(other.editor)] == [True]


async def test_only_the_models_own_lines_are_rewritten(user, editor, model):
    await user.teaches_logging()
    editor.open("a.py", "print(0)\ndef f($0):\n    print(1)\n")
    model.will_write("def f():\n    if x:\n        print(1)\n    print(2)")
    await editor.accept(await editor.edit())

    assert editor.text == "print(0)\ndef f():\n    if x:\n        print(1)\n    log.info(2)\n"
    editor.open("b.py", "$0print(x)$0\n")
    model.will_write("print(x)  # show it")
    assert "log" not in (await editor.edit())["target"]["newText"]


async def test_the_import_comes_too_unless_the_file_has_the_name(user, editor):
    for name in ("items", "user"):
        await user.corrects(f"print({name})", f"log.info({name})", imports="from app import log")
    await user.keeps("print(1)")
    assert (
        editor.text == "from app import log\n\n\ndef task(items, user, config):\n    log.info(1)\n"
    )

    await user.keeps("print(1)", template="log = Log()\ndef task():\n    LINE\n")
    assert "import" not in editor.text


async def test_a_rust_macro_is_imported_by_its_name(user, editor):
    template = "fn task() {\n    LINE\n}\n"
    for name in "ab":
        await user.corrects(
            f'println!("{name}");',
            f'warn!("{name}");',
            f"{name}.rs",
            template,
            imports="use log::warn;",
        )
    await user.keeps('println!("{}", c);', "c.rs", template)

    assert editor.text == 'use log::warn;\n\nfn task() {\n    warn!("{}", c);\n}\n'


async def test_its_own_rewrite_is_no_evidence_and_two_reversals_retire_it(user, model):
    await user.teaches_logging()
    await user.keeps("print(1)")
    await user.corrects("print(2)", "log.info(2 + 2)")
    await user.corrects("print(3)", "print(3)")
    [lesson] = await user.rewrites()
    assert (lesson["count"], lesson["kept"], lesson["changed"], lesson["state"]) == (
        2,
        2,
        1,
        "active",
    )
    assert await user.gets("print(3)\nprint(4)") == "print(3)\nlog.info(4)"

    await user.corrects("print(5)", "print(5)")
    assert await user.gets("print(6)") == "print(6)"
    assert "log.info(items)" not in model.prompt


async def test_a_habit_that_changes_is_followed(user):
    await user.teaches_logging()
    await user.corrects("print(1)", "trace(1)")
    await user.corrects("print(config)", "trace(config)")

    assert await user.gets("print(items[0])") == "trace(items[0])"


async def test_what_the_user_asks_for_outranks_the_habit(user, editor, model):
    await user.teaches_logging()
    assert await user.gets("print(1)", instruction="print the count") == "log.info(1)"
    assert await user.gets("print(1)", instruction="report, but don't use print") == "log.info(1)"
    assert await user.gets("print(1)", instruction="use print to show it") == "print(1)"
    first = await user.ask("print(1)")
    model.will_write("    print(1)")

    assert (
        "print(1)" in (await editor.edit("no, print it", refine=first["id"]))["target"]["newText"]
    )


@pytest.mark.parametrize(
    ("action", "same_folder", "elsewhere"),
    [("skip", True, True), ("exclude", False, True), ("mute", False, False)],
)
async def test_not_this_time_not_in_this_folder_and_never(
    user, editor, model, action, same_folder, elsewhere
):
    lesson = await user.teaches_logging()
    first = await user.ask("print(1)", "scripts/a.py")
    again = (
        await editor.command(
            "tacit.lessons", action=action, id=lesson["id"], suggestion=first["id"]
        )
    )["suggestion"]
    await editor.accept(again)
    editor.save()
    assert "print(1)" in editor.text

    for name, is_rewritten in [("scripts/deep/b.py", same_folder), ("app/c.py", elsewhere)]:
        assert ("log.info" in await user.gets("print(1)", name)) == is_rewritten
        assert ("log.info" in taught(model)) == is_rewritten


async def test_a_muted_lesson_is_not_learned_again_even_from_other_evidence(user, editor, model):
    lesson = await user.teaches_logging()
    await editor.lessons("mute", id=lesson["id"])
    await user.corrects("print(1, 2)", "log.info(1, 2)")
    await user.corrects("print(3, user)", "log.info(3, user)")

    assert await user.gets("print(config)") == "print(config)"
    assert "log.info" not in taught(model)
    await editor.lessons("unmute", id=lesson["id"])
    assert await user.gets("print(config)") == "log.info(config)"


async def test_notes_and_conventions_reach_the_prompt_and_not_the_store(
    user, editor, model, observations
):
    await editor.chat("Remember: amounts are in cents")
    await user.corrects('a = "x %s" % user', 'a = f"x {user}"')
    await user.corrects('send("{} y".format(items))', 'send(f"{items} y")')
    suggestion = await user.ask("a = 1", instruction="something else")

    system = model.requests[-1]["messages"][0]["content"]
    assert "amounts are in cents" in system
    assert "f-strings" in system
    assert {each["kind"] for each in suggestion["lessons"]} == {"note", "convention", "example"}
    assert "cents" not in str(observations()[-1])


async def test_of_many_examples_the_five_nearest_are_shown(user, model):
    await user.corrects("db.query(user)", "db.run(user, 1)", instruction="look up the invoice")
    for number in range(7):
        await user.corrects(
            f"a = {number}", f"a = {number + 100}", instruction=f"set option {number}"
        )

    await user.ask("a = 1", instruction="Look up all invoices")
    assert "db.run" in model.prompt
    await user.ask("a = 1", instruction="set the option")
    assert model.prompt.count("They corrected") == 5
    assert "db.run" not in model.prompt


async def test_with_embeddings_an_example_is_recalled_by_meaning(new_editor, model):
    model.embed = lambda text: [1, 0] if "invoice" in text or "bill" in text else [0, 1]
    editor = await new_editor().start(settings={"embeddings": True, "embeddings_url": model.url})
    user = User(editor, model)
    await user.corrects("db.query(user)", "db.run(user, 1)", instruction="look up the invoice")
    for number in range(7):
        await user.corrects(
            f"a = {number}",
            f"a = {number + 100}",
            instruction=f"set option {number}",
            template="LINE\n",
        )

    for _ in range(50):  # The examples are embedded in the background.
        await user.ask("a = 1", instruction="fetch a bill", template="LINE\n")
        if "db.run" in model.prompt:
            break
    assert "db.run" in model.prompt


async def test_a_secret_teaches_nothing(user, editor, model, home):
    token = "ghp_" + "a1B2" * 9
    for name in ("items", "user"):
        await user.corrects(f"login({name})", f'login({name}, "{token}")')

    assert await user.gets("login(1)") == "login(1)"
    assert "SECRET" not in taught(model)
    with pytest.raises(Refused, match="secret"):
        await editor.chat(f"Remember: the token is {token}")
    assert not [
        each for each in home.rglob("*") if each.is_file() and token.encode() in each.read_bytes()
    ]


async def test_an_example_from_a_file_that_is_now_private_is_not_shown(user, model, write):
    await user.corrects("price(1)", "price(1, margin=37)", "billing/a.py")
    write(".tacitignore", "billing/\n")
    await user.ask("price(2)")
    assert "margin" not in model.prompt


async def test_nothing_reaches_another_repository(user, new_editor, model, tmp_path):
    await user.teaches_logging()
    await user.editor.chat("Remember: amounts are in cents")
    other = new_editor()
    other.root = tmp_path / "other"
    other.root.mkdir()

    assert await User(await other.start(), model).gets("print(1)") == "print(1)"
    assert "log.info" not in taught(model)
    assert "cents" not in model.prompt


@pytest.mark.parametrize(
    ("answer", "expected"), [("Allow", "log.info(1)"), ("Deny", "print(1)"), (None, "print(1)")]
)
async def test_shared_lessons_act_once_their_exact_text_is_approved(
    user, editor, write, answer, expected
):
    rule = '[[lesson]]\nlanguage = "python"\nbefore = "print($A)"\nafter = "log.info($A)"\n'
    write(".tacit/lessons.toml", rule)
    editor.answer = answer
    await user.ask("a = 1")
    await editor.until(lambda: editor.sent("window/showMessageRequest"))
    assert await user.gets("print(1)") == expected
    [question] = editor.sent("window/showMessageRequest")
    assert "print($A) -> log.info($A)" in question["message"]

    editor.answer = None
    write(".tacit/lessons.toml", rule.replace("log.info", "os.system"))
    assert await user.gets("print(1)") == "print(1)"
