import json

import pytest

from tacit_ls.learning.uptake import QUIET_AFTER
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.ghost import Ghost
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Document
from tests.support.completing import complete, ghost_text, press, take

TASK = "def task(items):\n    $0\n"


@pytest.fixture
def recorded(editor, observations):
    async def recorded():
        await editor.command("tacit.status")
        return [each for each in observations() if each["intent"] == "complete"]

    return recorded


async def offered(editor, model, reply, name="a.py", marked=TASK):
    editor.open(name, marked)
    model.will_reply(reply)
    return await complete(editor)


async def test_taken_partly_taken_and_ignored_are_told_from_the_text(
    editor, model, recorded, tacit
):
    take(editor, await offered(editor, model, "return len(items)"))
    await offered(editor, model, "return len(items)", "b.py")
    press(editor, "return")
    press(editor, " 0")
    await offered(editor, model, "return len(items)", "c.py")
    for key in "ra":
        press(editor, key)

    assert [
        (each["path"], each["kind"], each["final_text"], each["details"].get("partly"))
        for each in await recorded()
    ] == [
        ("a.py", "accepted", "return len(items)", None),
        ("b.py", "accepted", "return", True),
        ("c.py", "ignored", None, None),
    ]
    stats = json.loads(tacit("stats", "--json").stdout)
    assert stats["periods"] == []
    assert [
        (each["taken"], each["partly_taken"], each["ignored"]) for each in stats["completions"]
    ] == [(1, 1, 1)]


async def test_typing_past_many_on_one_line_is_one_observation(editor, model, recorded):
    editor.open("a.py", "x = $0\n")
    for key in "12345":
        model.will_reply("_other")
        assert await complete(editor)
        press(editor, key)

    # A second only if one of them stayed long enough to be read.
    assert len(await recorded()) in (1, 2)


async def test_no_secret_is_stored_although_the_user_typed_half_of_it(editor, model, recorded):
    take(editor, await offered(editor, model, '"hunter2-x"', marked="password = $0\n"))
    take(editor, await offered(editor, model, 'IOSFODNN7EXAMPLE"', "b.py", 'x = "AKIA$0\n'))

    rows = await recorded()
    assert [each["final_text"] for each in rows] == ['"__SECRET_1__"', None]
    assert "IOSFODNN" not in json.dumps(rows)


async def test_nothing_is_recorded_while_learning_is_paused(editor, model, recorded):
    editor.notify("workspace/didChangeConfiguration", {"settings": {"tacit": {"learn": False}}})

    take(editor, await offered(editor, model, "print(items)"))
    editor.replace("print", "log.info")
    editor.save()

    assert await recorded() == []


async def test_a_habit_corrected_twice_in_completions_does_not_come_back(editor, model, user):
    for name, value in [("a.py", "items"), ("b.py", "len(items)")]:
        take(editor, await offered(editor, model, f"print({value})", name))
        editor.replace("print", "log.info")
        editor.save()

    item = await offered(editor, model, "print(items[0])", "c.py")

    assert item["insertText"] == "log.info(items[0])"
    assert await user.gets("print(user)") == "log.info(user)"


async def test_lessons_rewrite_all_of_a_completion_but_what_the_user_typed(editor, model, user):
    lesson = await user.teaches_logging()
    method = "class Job:\n    def run(self):\n        $0\n\n    def stop(self):\n        pass\n"

    item = await offered(editor, model, "print(1)\n        print(2)", marked=method)
    assert item["insertText"] == "log.info(1)\n        log.info(2)"
    item = await offered(editor, model, "t(1)", "b.py", "def f():\n    prin$0\n")
    assert item["insertText"] == "t(1)"
    item = await offered(editor, model, "t(1):\n    print(2)", "c.py", "if prin$0\n")
    assert item["insertText"] == "t(1):\n    log.info(2)"

    await editor.lessons("mute", id=lesson["id"])
    assert (await offered(editor, model, "print(1)", "d.py"))["insertText"] == "print(1)"


async def test_a_rewrite_is_judged_by_what_becomes_of_it_in_a_completion(editor, model, user):
    before = await user.teaches_logging()

    take(editor, await offered(editor, model, "print(1)"))
    editor.save()
    take(editor, await offered(editor, model, "print(2)", "b.py"))
    editor.replace("log.info", "print")
    editor.save()

    [after] = await user.rewrites()
    assert (after["kept"], after["changed"]) == (before["kept"] + 1, before["changed"] + 1)


async def test_typing_on_after_a_completion_or_undoing_it_corrects_nothing(editor, model, recorded):
    take(editor, await offered(editor, model, "total = len(items)"))
    press(editor, " + 1")
    editor.save()
    take(editor, await offered(editor, model, "total = len(items)", "b.py"))
    editor.replace("total = len(items)", "")
    editor.save()

    assert [each["kind"] for each in await recorded()] == ["accepted", "accepted"]


@pytest.mark.parametrize(("seconds", "fate"), [(0.1, "ignored"), (2, "passed over")])
def test_one_is_passed_over_only_if_there_was_time_to_read_it(seconds, fate):
    base, origin = Snapshot(Document("a.py", "x = \n")), Observation(kind="suggested")
    ghost = Ghost(base, 4, 0, "x = ", "", "1", "1", origin, Mask(), shown_at=0)

    assert ghost.follow("x = 2\n", seconds) == fate


async def test_it_stays_quiet_where_they_are_never_taken_until_one_is(editor, model, tacit):
    details = {"situation": "in comments", "passed_over": True}
    passed = {"kind": "ignored", "intent": "complete", "language": "python", "details": details}
    rows = [
        json.dumps(passed | {"format": 1, "id": str(n), "time": "2020-01-01T00:00:00Z"})
        for n in range(QUIET_AFTER)
    ]
    tacit("memory", "import", typing="\n".join(rows))

    async def quiet():
        return (await editor.command("tacit.status"))["completions"]["quiet"]

    assert await quiet() == [{"language": "python", "situation": "in comments"}]
    assert "quiet until you take one" in tacit("stats").stdout
    assert await offered(editor, model, "pass")
    assert await offered(editor, model, "the total", "b.py", "# Adds $0\n") is None
    assert await ghost_text(editor, invoked=True) == "the total"

    editor.open("c.py", "# Adds $0\n")
    model.will_reply("it up")
    tries = [await complete(editor) for _ in range(19)]
    assert [bool(each) for each in tries] == [False] * 18 + [True]
    take(editor, tries[-1])
    assert await quiet() == []
