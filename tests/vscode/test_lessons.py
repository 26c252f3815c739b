import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.timeout(400)


async def test_two_corrections_then_a_marked_suggestion_that_can_do_without(launch, model, write):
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
    await expect(window.toasts).to_contain_text("Learned from 2 corrections")
    rule = view.get_by_role("treeitem").filter(has_text="print($A) -> log.info($A)")
    await rule.click()
    await expect(view).to_contain_text("print(a) -> log.info(a)")

    await window.open("c.py")
    model.will_write("print(c)")
    await window.ask("report")
    await window.sees_change("+log.info(c)")
    await expect(window.panels).to_contain_text("follows your lesson print($A) -> log.info($A)")
    await window.page.locator(".codelens-decoration a", has_text="Without the Lesson").click()
    await window.pick("Never")
    await window.sees_change("+print(c)")
    await expect(rule).to_contain_text("muted")

    await window.run("Tacit: Add a Note")
    await window.answer("model know", "Amounts are in cents.")
    note = view.get_by_role("treeitem").filter(has_text="Amounts are in cents.")
    await note.hover()
    await note.get_by_role("button", name="Forget Lesson").click()
    confirm = window.page.get_by_role("button", name="Forget", exact=True)
    # VS Code passes no row with a click that falls into a refresh of the view, and Tacit then asks.
    await expect(confirm.or_(window.picker.get_by_text("forget which lesson?"))).to_be_visible()
    if not await confirm.is_visible():
        await window.pick("Amounts are in cents.")
    await confirm.click()
    await expect(note).to_have_count(0)
