import json

import pytest
from playwright.async_api import expect

from tests.vscode.window import until

pytestmark = pytest.mark.timeout(600)

OLD = "def f():\n    a = 1\n    b = 0\n    return 1\n"
NEW = "def f():\n    a = 2\n    b = 0\n    return 2\n"


def outcomes(observations):
    decided = (each for each in observations() if each["kind"] in ("accepted", "rejected"))
    return [each for each in decided if "undone" not in each["details"]]


async def test_changes_are_asked_for_and_reviewed_at_the_code(
    launch, model, write, observations, project
):
    def of(name):
        return lambda: [each for each in observations() if each["path"] == name]

    write("a.json", '{\n  "a": 1\n  "b": 2\n}\n')
    write("b.py", "")
    write("e.py", "# tacit: two\na = 1\n")
    for name in ("a.py", "c.py", "d.py"):
        write(name, OLD)
    window = await launch()

    await from_the_lightbulb_to_accept_and_one_undo(window, model, project, of("a.json"))
    await a_comments_lens_leads_to_a_review(window, model)
    await typing_lands_where_the_user_means_it(window, model, project)
    await hunk_by_hunk_then_an_edited_proposal_then_a_new_test_file(
        window, model, project, of("a.py")
    )
    await inline_chat_streams_cancels_refines_and_rejects_from_the_keyboard(
        window, model, project, of("d.py")
    )


async def from_the_lightbulb_to_accept_and_one_undo(window, model, project, observations):
    file = project / "a.json"
    model.will_write('  "a": 1\n  , "b": 2')
    await window.open("a.json", 5)
    await expect(window.page.locator(".squiggly-error").first).to_be_visible()

    await window.go("F8", 3)
    await expect(window.page.locator(".marker-widget")).to_contain_text("Expected comma")
    await window.press("Escape")
    # A moment after the cursor moves, VS Code asks for this, and drops what was asked before.
    await expect(window.page.locator(".lightBulbWidget:visible").first).to_be_visible()
    await window.press("Control+.")
    await expect(window.page.locator(".action-widget .focused")).to_contain_text(
        "Fix with Tacit: Expected comma"
    )
    await window.press("Enter")
    await window.sees_change('+  , "b": 2')
    await window.press("Control+s")
    assert "," not in file.read_text()
    await window.page.locator(".codelens-decoration a", has_text="Accept").click()

    await window.sees_text('{\n  "a": 1\n  , "b": 2\n}\n')
    assert "Expected comma" in model.prompt
    [accepted] = await until(lambda: outcomes(observations))
    assert (accepted["kind"], accepted["intent"]) == ("accepted", "fix")
    await expect(window.panels).to_have_count(0)
    await window.press("Control+z")
    await window.sees_text('{\n  "a": 1\n  "b": 2\n}\n')


async def a_comments_lens_leads_to_a_review(window, model):
    model.will_write("a = 2")
    await window.open("e.py")

    await window.page.locator(".codelens-decoration a", has_text="Tacit: two").click()
    await window.sees_change("a = 2")
    await window.press("Alt+y")

    await window.sees_text("a = 2\n")
    await expect(window.panels).to_have_count(0)


async def typing_lands_where_the_user_means_it(window, model, project):
    file, other = project / "c.py", project / "b.py"
    await window.open("c.py", 2)
    gate = model.will_pause_while_writing(NEW)

    await window.ask("double it")
    await window.sees_panel("Working")
    await window.open("b.py")
    gate.set()
    toast = await window.sees_toast("a suggestion waits in c.py")
    await window.page.keyboard.type("# mine")

    await until(lambda: other.read_text() == "# mine")
    assert file.read_text() == OLD
    await toast.get_by_role("button", name="Show").click()
    await window.is_in("c.py")
    await window.sees_change("+    a = 2")
    await window.press("Alt+i")
    await window.is_asked("different")
    await window.press("Escape")
    await window.press("Alt+y")
    await expect(window.panels).to_have_count(0)


async def hunk_by_hunk_then_an_edited_proposal_then_a_new_test_file(
    window, model, project, observations
):
    file = project / "a.py"
    await window.open("a.py", 2)
    model.will_write(NEW)
    await window.ask("double it")
    await window.sees_change("+    return 2")

    await window.go("Alt+j", 4)
    await window.press("Shift+Alt+y")
    await window.sees_panel("Suggested change")
    await expect(window.panels).to_have_count(1)
    await window.sees_change("+    a = 2")
    await window.press("Shift+Alt+x")
    await expect(window.panels).to_have_count(0)
    half = OLD.replace("return 1", "return 2")
    await window.sees_text(half)

    model.will_write(NEW.replace("0", "7"))
    await window.ask("again")
    await window.sees_change("+    b = 7")
    await window.press("Alt+m")
    await window.sees_proposal("b = 7")
    await window.is_at(2)
    await window.go("Control+Home", 1)
    await window.page.keyboard.insert_text("# mine\n")
    await window.sees_proposal("# mine")
    assert await until(lambda: file.read_text() == half)
    await window.press("Alt+y")
    await window.is_back_in_a_file()
    await window.sees_text("# mine\n" + NEW.replace("0", "7"))
    await until(lambda: len(outcomes(observations)) == 3)
    assert outcomes(observations)[-1]["final_text"].startswith("# mine")
    await window.press("Control+z")
    await window.sees_text(half)

    model.will_write("def test_f():\n    assert f()")
    await window.go("Control+Home", 1)
    await window.run("Tacit: Write Tests")
    await window.sees_proposal("test_f")
    assert not (project / "tests").exists()
    await window.press("Alt+y")
    await window.is_back_in_a_file()
    await window.sees_text("from a import f\n\n\ndef test_f():\n    assert f()\n")


async def inline_chat_streams_cancels_refines_and_rejects_from_the_keyboard(
    window, model, project, observations
):
    file = project / "d.py"
    await window.open("d.py", 2)

    model.will_pause_while_writing(NEW)
    await window.ask("never mind")
    await window.sees_panel("def")
    await window.press("Escape")
    await until(model.hung_up.is_set)
    await expect(window.panels).to_have_count(0)

    model.will_write(NEW)
    await window.ask("double it")
    await window.sees_change("+    a = 2")
    model.will_write(NEW.replace("2", "3"))
    await window.press("Alt+i")
    await window.answer("different", "no, triple")
    await window.sees_change("+    a = 3")
    await window.press("Alt+q")
    await window.answer("why", "too much")

    await expect(window.panels).to_have_count(0)
    await window.sees_text(OLD)
    [rejected] = await until(lambda: outcomes(observations))
    assert (rejected["kind"], rejected["reason"], rejected["instruction"]) == (
        "rejected",
        "too much",
        "no, triple",
    )
    assert rejected["refines"] == observations()[0]["suggestion"]
    assert file.read_text() == OLD


async def test_several_roots_an_untitled_file_and_a_notebook_cell(
    launch, model, write, project, observations
):
    write("one/AGENTS.md", "Rule of one.")
    write("two/AGENTS.md", "Rule of two.")
    write("two/a.py", "a = 1\n")
    cell = {
        "cell_type": "code",
        "source": ["c = 1"],
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    write(
        "two/n.ipynb",
        json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 2}),
    )
    window = await launch(
        write("both.code-workspace", '{"folders": [{"path": "one"}, {"path": "two"}]}')
    )

    await window.open("a.py")
    model.will_write("a = 2")
    await window.ask("two")
    await window.sees_change("+a = 2")
    await window.press("Alt+y")
    await window.sees_text("a = 2\n")
    assert "Rule of two." in model.prompt

    await window.run("File: New Untitled Text File")
    await window.is_in("Untitled-1")
    model.will_write("b = 2")
    await window.ask("two")
    await window.sees_change("+b = 2")
    await window.press("Alt+y")
    await window.sees_text("b = 2\n")

    await window.press("Control+p")
    await window.pick("n.ipynb")
    await window.page.locator(".cell-editor-container .view-line").click()
    await window.sees_text("c = 1")
    model.will_write("c = 2")
    await window.press("Alt+i")
    await window.answer("What should change", "two")
    await window.sees_proposal("c = 2")
    await window.press("Alt+y")
    await expect(window.page.locator(".tab", has_text="proposal")).to_have_count(0)
    await window.sees_text("c = 2")
    await until(lambda: len(outcomes(lambda: observations(project / "two"))) == 2)
