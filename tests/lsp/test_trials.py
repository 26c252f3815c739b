"""`review: "apply"`: the edit goes into the buffer first, and is decided there."""

import asyncio

import pytest

from tests.support.editor import Refused

BEFORE = 'A = "😀"\r\n\r\n\r\ndef f(n):\r\n    return "é😀" + n\r\n'
AFTER = 'A = "😀"\r\n\r\n\r\ndef f(n):\r\n    check(n)\r\n    return "é😀" + n\r\n'
REPLY = 'def f(n):\n    check(n)\n    return "é😀" + n'


async def tried(editor, model, name="a.py"):
    editor.open(name, BEFORE.replace("return", "$0return"))
    model.will_write(REPLY)
    await editor.edit("check it")
    await editor.until(lambda: "check(n)" in editor.text)
    assert "Keep Tacit's edit" in await editor.titles()


def state(editor):
    return editor.sent("tacit/suggestion")[-1]["state"]


@pytest.fixture
def kinds(observations):
    async def kinds(editor):
        await editor.lessons()  # It answers once all that was seen is recorded.
        return [each["kind"] for each in observations() if each["kind"] != "survived"]

    return kinds


async def test_the_command_answers_before_the_model_and_a_save_accepts(any_plain, model, kinds):
    editor = any_plain
    editor.open("a.py", BEFORE.replace("return", "$0return"))
    gate = model.will_pause_while_writing(REPLY)

    assert await editor.edit("check it") == {"state": "started"}
    await editor.until(lambda: editor.sent("$/progress") or editor.messages())
    editor.type(0, 0, "# mine\r\n")
    gate.set()
    await editor.until(lambda: "check(n)" in editor.text)

    assert editor.text == f"# mine\r\n{AFTER}"
    assert await editor.lenses() == [(4, "Keep Tacit's edit"), (4, "Undo Tacit's edit")]
    assert await kinds(editor) == ["suggested"]
    editor.save()
    assert await kinds(editor) == ["suggested", "accepted"]
    assert await editor.lenses() == []


async def test_undo_restores_the_text_and_spares_typing(any_plain, model, kinds):
    editor = any_plain
    await tried(editor, model)
    editor.replace("+ n", "+ n  # mine")
    editor.type(0, 0, "import os\r\n")

    await editor.choose("Undo")

    assert editor.text == "import os\r\n" + BEFORE.replace("+ n", "+ n  # mine")
    assert await kinds(editor) == ["suggested", "rejected"]


async def test_a_job_can_be_stopped_and_shutdown_does_not_wait_for_one(any_plain, model):
    editor = any_plain
    editor.open("a.py", "$0a = 1\n$0")
    for end in (lambda: editor.choose("Stop"), lambda: editor.request("shutdown", None)):
        model.asked.clear(), model.hung_up.clear()
        model.will_pause_while_writing("a = 2")
        await editor.edit()
        assert await asyncio.to_thread(model.asked.wait, 30)

        await end()

        assert await asyncio.to_thread(model.hung_up.wait, 30)
    editor.notify("exit", None)
    assert await editor.process.wait() == 0
    assert editor.text == "a = 1\n"


async def test_an_early_failure_is_the_answer_and_a_late_one_a_message(any_plain, model):
    editor = any_plain
    editor.open("a.py", "$0a = 1\n$0")

    with pytest.raises(Refused, match="Say what to change"):
        await editor.edit("")
    model.will_reply(status=400)
    await editor.edit()

    await editor.until(lambda: any("400" in each for each in editor.messages()))
    assert editor.sent("window/showMessage")[-1]["type"] == 1


async def test_keep_is_recorded_once_and_applies_nothing_more(plain, model, kinds):
    await tried(plain, model)

    kept = await plain.choose("Keep")
    plain.save()

    assert (kept["state"], plain.text) == ("accepted", AFTER)
    assert await kinds(plain) == ["suggested", "accepted"]
    with pytest.raises(Refused, match="already accepted"):
        await plain.reject(kept)


async def test_the_editors_undo_rejects_and_its_redo_opens_the_trial_again(plain, model, kinds):
    await tried(plain, model)

    plain.reload(BEFORE)
    await plain.until(lambda: state(plain) == "rejected")
    assert await plain.lenses() == []
    refreshes = len(plain.sent("workspace/codeLens/refresh"))
    plain.reload(AFTER)
    await plain.until(lambda: len(plain.sent("workspace/codeLens/refresh")) > refreshes)
    plain.save()

    assert await kinds(plain) == ["suggested", "rejected", "accepted"]


async def test_an_undo_saved_at_once_is_no_acceptance(plain, model, kinds):
    await tried(plain, model)

    plain.type(0, 0, "import os\r\n")
    plain.replace("    check(n)\r\n", "")
    plain.save()

    assert await kinds(plain) == ["suggested", "rejected"]


async def test_an_undo_after_a_save_rejects(plain, model, kinds):
    await tried(plain, model)
    plain.save()

    plain.replace("    check(n)\r\n", "")
    plain.save()

    assert await kinds(plain) == ["suggested", "accepted", "rejected"]


async def test_undo_refuses_to_lose_typing_in_the_new_lines(plain, model, kinds):
    await tried(plain, model)
    plain.replace("check(n)", "check(n, strict=True)")

    with pytest.raises(Refused, match="would lose"):
        await plain.choose("Undo")

    assert "strict=True" in plain.text
    plain.close()
    assert await kinds(plain) == ["suggested", "accepted", "corrected"]


async def test_closing_without_a_save_decides_nothing(plain, model, kinds):
    await tried(plain, model)

    plain.close()

    assert await kinds(plain) == ["suggested", "ignored"]


async def test_two_corrections_make_a_rule_here_too(plain, model):
    for name, value in [("a.py", "items"), ("b.py", "user.name"), ("c.py", "job")]:
        plain.open(name, "def f(items, user, job):\n    $0pass$0\n")
        model.will_write(f"    print({value})")
        await plain.edit("report progress")
        await plain.until(lambda: "pass" not in plain.text)
        await plain.lenses()
        if name != "c.py":
            plain.replace("print", "log.info")
            plain.save()

    assert "log.info(job)" in plain.text
    await plain.until(lambda: any("Rewritten by" in each for each in plain.messages()))


async def test_typing_in_the_target_wins(plain, model, kinds):
    plain.open("a.py", "$0a = 1\n$0")
    gate = model.will_pause_while_writing("a = 2")
    await plain.edit()

    plain.replace("1", "3")
    gate.set()

    await plain.until(lambda: any("Nothing was applied" in each for each in plain.messages()))
    assert plain.text == "a = 3\n"
    assert await kinds(plain) == ["suggested", "ignored"]


async def test_an_edit_that_typing_made_stale_is_sent_again(plain, model):
    def drop_it_as_neovim_does(edit):
        assert edit["documentChanges"][0]["textDocument"]["version"] == 1
        plain.on_apply_edit = plain.apply_edit
        plain.type(0, 0, "# mine\r\n")
        return {"applied": True}

    plain.on_apply_edit = drop_it_as_neovim_does
    await tried(plain, model)

    assert plain.text == f"# mine\r\n{AFTER}"


async def test_two_trials_in_one_file_are_decided_apart(plain, model, kinds):
    plain.open("a.py", "a = 1\n\nb = 1\n")
    for name in "ab":
        plain.select(f"{name} = 1")
        model.will_write(f"{name} = 2")
        await plain.edit()
        await plain.until(lambda name=name: f"{name} = 2" in plain.text)
        await plain.lenses()

    plain.select("a = 2")
    await plain.choose("Undo")
    plain.save()

    assert plain.text == "a = 1\n\nb = 2\n"
    assert await kinds(plain) == ["suggested", "suggested", "rejected", "accepted"]


async def test_an_editor_without_lenses_gets_a_mark_that_is_no_problem_to_fix(start_plain, model):
    editor = await start_plain("helix")
    await tried(editor, model)
    [mark] = editor.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]

    assert mark["range"]["start"]["line"] == 3
    assert not any("Fix" in each["title"] for each in await editor.actions([mark]))
    await editor.choose("Keep")
    assert editor.sent("textDocument/publishDiagnostics")[-1]["diagnostics"] == []


async def test_tests_go_to_their_own_file_which_is_shown(plain, model):
    plain.open("calc.py", "def add(a, b):\n    return $0a + b\n")
    model.will_write("def test_add():\n    assert add(1, 2) == 3")

    await plain.choose("Write tests")

    await plain.until(lambda: plain.sent("window/showDocument"))
    assert plain.sent("window/showDocument")[0]["uri"].endswith("test_calc.py")
    assert not any("instruction" in each for each in await plain.titles())


async def test_a_mistyped_way_of_reviewing_is_refused(new_editor):
    with pytest.raises(Refused, match='Use "apply" or "client"'):
        await new_editor().start(review="diff")


async def ask_for(editor, model, old, new):
    editor.select(old)
    model.will_write(new)
    await editor.edit(f"write {new}")
    await editor.until(lambda: new.splitlines()[-1] in editor.text)
    await editor.lenses()


async def test_undoing_two_edits_of_one_place_rejects_both_and_teaches_nothing(plain, model, kinds):
    plain.open("a.py", "def f(a):\n    return a\n")
    await ask_for(plain, model, "    return a", "    return int(a)")
    await ask_for(plain, model, "    return int(a)", "    return float(a)")

    plain.replace("float(a)", "int(a)")
    await plain.until(lambda: state(plain) == "rejected")
    plain.replace("int(a)", "a")
    plain.save()

    assert (await kinds(plain))[2:] == ["accepted", "rejected", "rejected"]
    assert await plain.lessons() == []


async def test_the_same_goes_for_two_accepted_in_a_plugin(editor, model, kinds):
    editor.open("a.py", "def f(a):\n    $0return a\n")
    for wrapper in ("int", "float"):
        model.will_write(f"def f(a):\n    return {wrapper}(a)")
        await editor.accept(await editor.edit(wrapper))

    editor.replace("float(a)", "a")
    editor.save()

    assert (await kinds(editor))[4:] == ["rejected", "rejected"]


async def test_undo_leaves_an_import_that_a_later_edit_needs(plain, model):
    plain.open("a.py", "A = 0\n\n\ndef f():\n    return 1\n\n\ndef g():\n    return 2\n")
    await ask_for(plain, model, "    return 1", "import os\n\n    return os.sep")
    await ask_for(plain, model, "    return 2", "    return os.name")

    plain.select("os.sep")
    await plain.choose("Undo")

    assert plain.text.startswith("import os\n")
    assert "return 1" in plain.text


async def test_what_undo_spares_was_not_written_in_the_edits_place(plain, model):
    await tried(plain, model)
    plain.replace("check(n)\r\n", "check(n)\r\n    print(n)\r\n")

    await plain.choose("Undo")
    plain.save()

    assert "print(n)" in plain.text
    assert await plain.lessons() == []


async def test_a_redo_after_a_save_is_an_acceptance_again(plain, model, kinds):
    await tried(plain, model)
    for text in (AFTER, BEFORE, AFTER):
        plain.reload(text)
        plain.save()
        await plain.lessons()

    assert await kinds(plain) == ["suggested", "accepted", "rejected", "accepted"]


async def test_asking_the_same_again_meanwhile_is_refused(plain, model):
    plain.open("a.py", "$0a = 1\n$0")
    model.will_pause_while_writing("a = 2")
    await plain.edit()

    with pytest.raises(Refused, match="under way"):
        await plain.edit()
