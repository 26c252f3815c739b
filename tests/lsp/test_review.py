import asyncio

import pytest

from tests.support.editor import Refused

OLD = "def f():\n    a = 1\n    b = 0\n    return 1\n"
NEW = "def f():\n    a = 2\n    b = 0\n    return 2\n"
FILE = "import os\n\n\n{}\n\nLAST = 0\n"


@pytest.fixture
async def suggestion(editor, model):
    editor.open("a.py", FILE.format(f"$0{OLD}$0"))
    model.will_write(NEW)
    return await editor.edit("double it", token=7)


async def refusal_of(request):
    with pytest.raises(Refused) as refusal:
        await request
    return refusal.value.code


async def test_an_edit_is_streamed_offered_applied_once_and_remembered(
    git, write, editor, model, observations
):
    write("a.py", "on disk")
    git("add", ".")
    git("commit", "-m", "Start")
    editor.open("a.py", FILE.format(f"$0{OLD}$0"))
    reply = f"Sure:\n```python\n{NEW}```"
    model.will_reply(reply)

    suggestion = await editor.edit("double it", token=7)

    assert (
        "".join(each["text"] for each in editor.sent("tacit/delta") if each["token"] == 7) == reply
    )
    assert editor.sent("tacit/suggestion") == [suggestion]
    assert (suggestion["state"], len(suggestion["hunks"]), editor.text) == (
        "pending",
        2,
        FILE.format(OLD),
    )
    assert model.requests[0]["temperature"] == 0

    first, second = editor.accept(suggestion), editor.accept(suggestion)

    assert (await first)["state"] == "accepted"
    assert (
        await refusal_of(second) == await refusal_of(editor.reject(suggestion)) == "already_decided"
    )
    assert editor.text == FILE.format(NEW)
    suggested, accepted = observations()
    assert (suggested["kind"], suggested["model_text"]) == ("suggested", reply)
    assert suggested["prompt"] == model.requests[0]["messages"]
    expected = {
        "kind": "accepted",
        "suggestion": suggestion["id"],
        "instruction": "double it",
        "path": "a.py",
        "before": "import os\n\n\n",
        "target": OLD,
        "after": "\n\nLAST = 0\n",
        "shown_text": NEW,
        "final_text": NEW,
        "model": "scripted",
        "source": "lsp/edit",
        "branch": "main",
        "commit": git("rev-parse", "HEAD"),
    }
    assert {name: accepted[name] for name in expected} == expected


async def test_a_rejection_is_on_disk_when_it_is_answered(editor, suggestion, observations):
    await editor.reject(suggestion, reason="too clever")
    editor.process.kill()

    assert editor.text == FILE.format(OLD)
    assert [(each["kind"], each["reason"]) for each in observations()][1:] == [
        ("rejected", "too clever")
    ]


async def test_a_suggestion_nobody_decides_on_is_ignored_not_rejected(
    editor, suggestion, observations
):
    await editor.request("shutdown", None)

    assert [each["kind"] for each in observations()] == ["suggested", "ignored"]


async def test_hunks_are_decided_one_by_one(editor, suggestion, observations):
    first, second = (hunk["id"] for hunk in suggestion["hunks"])
    assert await refusal_of(editor.accept(suggestion, hunks=["nope"])) == "unknown_hunk"

    rest = await editor.accept(suggestion, hunks=[first])
    assert (rest["state"], [hunk["id"] for hunk in rest["hunks"]]) == ("pending", [second])
    done = await editor.reject(suggestion, hunks=[second])

    half = OLD.replace("a = 1", "a = 2")
    assert (done["state"], editor.text) == ("accepted", FILE.format(half))
    assert [(each["kind"], each["final_text"]) for each in observations()][1:] == [
        ("accepted", half),
        ("rejected", None),
    ]


@pytest.mark.parametrize("form", ["{}", FILE], ids=["the target", "the whole file"])
async def test_a_proposal_can_be_changed_before_it_is_accepted(
    editor, suggestion, observations, form
):
    mine = NEW.replace("2", "3")

    await editor.accept(suggestion, text=form.format(mine))

    assert editor.text == FILE.format(mine)
    assert (observations()[-1]["shown_text"], observations()[-1]["final_text"]) == (NEW, mine)


async def test_a_whole_file_that_differs_elsewhere_is_not_pasted_into_the_target(editor, model):
    editor.open("a.py", "a = 1\nb = 1\nc = 1\nd = 1\n$0e = 1\n$0")
    model.will_write("e = 2")

    request = editor.accept(await editor.edit(), text="a = 9\nb = 1\nc = 1\nd = 1\ne = 2\n")

    assert await refusal_of(request) == "bad_request"


async def test_refining_shows_the_model_its_last_version(editor, model, suggestion, observations):
    editor.replace("import os\n", "import os\nimport re\n")
    model.will_write(NEW.replace("2", "4"))

    refined = await editor.edit("and again", refine=suggestion["id"])
    await editor.accept(refined)

    assert all(part in model.prompt for part in (NEW, "double it", "and again"))
    assert editor.text == FILE.format(NEW.replace("2", "4")).replace("os\n", "os\nimport re\n")
    assert await refusal_of(editor.accept(suggestion)) == "already_decided"
    assert observations()[-1]["refines"] == suggestion["id"]


async def test_a_failed_refinement_leaves_the_suggestion_standing(editor, model, suggestion):
    model.will_reply("No.")

    assert await refusal_of(editor.edit("and again", refine=suggestion["id"])) == "no_code"
    await editor.accept(suggestion)

    assert editor.text == FILE.format(NEW)


async def test_typing_elsewhere_while_the_model_writes_and_afterwards(editor, model):
    editor.open("a.py", FILE.format(f"$0{OLD}$0"))
    go_on = model.will_pause_while_writing(NEW)
    request = editor.edit()
    editor.replace("import os\n", "import os\nimport re\n")  # Before the server has even loaded.
    await asyncio.to_thread(model.asked.wait)
    editor.replace("import os\n", f"import os\n{OLD}")
    go_on.set()
    suggestion = await request
    editor.replace("LAST", "THE_LAST")

    await editor.accept(suggestion)

    assert editor.text == f"import os\n{OLD}import re\n\n\n{NEW}\n\nTHE_LAST = 0\n"


async def test_typing_in_the_way_is_never_overwritten(editor, suggestion, observations):
    editor.replace("a = 1", "a = 100")

    assert await refusal_of(editor.accept(suggestion)) == "conflict"
    assert "a = 100" in editor.text
    assert len(observations()) == 1

    editor.replace("a = 100", "a = 1")
    await editor.accept(suggestion)
    assert editor.text == FILE.format(NEW)


async def test_an_edit_that_the_editor_refuses_stays_pending(editor, suggestion, observations):
    editor.on_apply_edit = lambda _: {"applied": False, "failureReason": "read-only"}

    with pytest.raises(Refused, match="read-only"):
        await editor.accept(suggestion)
    assert len(observations()) == 1

    editor.on_apply_edit = editor.apply_edit
    assert (await editor.accept(suggestion))["state"] == "accepted"


async def test_an_editor_that_drops_a_stale_edit_and_says_it_applied(
    editor, suggestion, observations
):
    def like_neovim(_):
        editor.replace("LAST", "TYPED")
        return {"applied": True}

    editor.on_apply_edit = like_neovim

    assert await refusal_of(editor.accept(suggestion)) == "not_applied"
    assert len(observations()) == 1


async def test_an_editor_that_reports_its_change_late(editor, suggestion):
    held = []
    editor.on_apply_edit = lambda edit: held.append(edit) or {"applied": True}
    await editor.accept(suggestion, hunks=[suggestion["hunks"][0]["id"]])

    rest = editor.accept(suggestion)
    editor.on_apply_edit = editor.apply_edit
    editor.apply_edit(held[0])
    await rest

    assert editor.text == FILE.format(NEW)


async def test_a_cancelled_accept_that_was_applied_is_still_recorded(
    editor, suggestion, observations
):
    def cancel_then_apply(edit):
        editor.notify("$/cancelRequest", {"id": request.id})
        return editor.apply_edit(edit)

    editor.on_apply_edit = cancel_then_apply
    request = editor.accept(suggestion)
    request.add_done_callback(asyncio.Future.exception)

    await editor.until(lambda: editor.sent("tacit/suggestion")[-1]["state"] == "accepted")
    assert observations()[-1]["kind"] == "accepted"


async def test_a_block_from_chat_is_placed_without_a_model(editor, model, observations):
    editor.open("a.py", FILE.format(OLD))

    await editor.accept(await editor.command("tacit.apply", uri=editor.uri, code=NEW))

    assert editor.text == FILE.format(NEW)
    assert model.paths == []
    assert observations()[-1]["source"] == "lsp/apply"
