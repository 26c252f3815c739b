import pytest
from playwright.async_api import expect

from tests.team.conftest import new_node, node  # noqa: F401

pytestmark = pytest.mark.timeout(600)


async def act_on(window, row, button, confirmation):
    text = await row.locator(".label-name").inner_text()
    await row.hover()
    await row.get_by_role("button", name=button).click()
    confirm = window.page.get_by_role("button", name=confirmation, exact=True)
    # VS Code passes no row with a click that falls into a refresh of the view, and Tacit then asks.
    asked = window.picker.get_by_text("which lesson?")
    await expect(confirm.or_(asked).locator("visible=true")).to_be_visible()
    if not await confirm.is_visible():
        await window.pick(text)
    await confirm.click()


async def test_two_corrections_then_a_marked_suggestion_that_can_do_without(
    launch,
    model,
    write,
    git,
    monkeypatch,
    node,  # noqa: F811
):
    git("remote", "add", "origin", "git@git.example.com:acme/shop.git")
    monkeypatch.setenv("TACIT_MODEL_URL", node.url)
    monkeypatch.setenv("TACIT_API_KEY", node.key(scopes=["models", "lessons"]))
    for name in "abc":
        write(f"{name}.py", "pass\n")
    window = await launch()
    view = window.page.locator(".pane", has=window.page.get_by_role("heading", name="Lessons"))
    await window.run("Tacit: Show Lessons")
    await expect(view).to_contain_text("Correct a suggestion twice")

    for name in "ab":
        await window.open(f"{name}.py")
        model.will_write(f"print({name})")
        await window.ask("report")
        await window.sees_change(f"+print({name})")
        await window.press("Alt+y")
        await expect(window.panels).to_have_count(0)
        await window.sees_text(f"print({name})\n")
        await window.press("Control+Home")
        await window.press("Control+Shift+ArrowRight")
        await window.page.keyboard.type("log.info", delay=50)  # Saved half typed, by auto-save.
    await window.sees_toast("Learned from 2 corrections")
    rule = view.get_by_role("treeitem").filter(has_text="print($A) -> log.info($A)")
    await rule.click()
    await expect(view).to_contain_text("print(a) -> log.info(a)")

    await window.open("c.py")
    model.will_write("print(c)")
    await window.ask("report")
    await window.sees_change("+log.info(c)")
    await window.sees_panel("follows your lesson print($A) -> log.info($A)")
    await window.page.locator(".codelens-decoration a", has_text="Without the Lesson").click()
    await window.pick("Never")
    await window.sees_change("+print(c)")
    await expect(rule).to_contain_text("muted")

    await window.run("Tacit: Add a Note")
    await window.answer("model know", "Amounts are in cents.")
    note = view.get_by_role("treeitem").filter(has_text="Amounts are in cents.")
    await act_on(window, note, "Propose Lesson to the Team", "Send")
    await expect(await window.sees_toast("the team has it as")).to_contain_text("proposed")
    await act_on(window, note, "Forget Lesson", "Forget")
    await expect(note).to_have_count(0)
