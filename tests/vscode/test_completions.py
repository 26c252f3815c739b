import pytest
from playwright.async_api import expect

from tests.support.completing import can_fill
from tests.vscode.window import until

pytestmark = pytest.mark.timeout(300)


def switch(window):
    return window.page.locator(".statusbar-item", has_text="Completions")


def ghost(window):
    return window.page.locator(".monaco-editor.focused .ghost-text-decoration").first


def writes(model, *endings):
    """Whichever of these fits what has been typed, however often it is asked."""

    def reply(prompt):
        typed = prompt.partition("<|fim_suffix|>")[0]
        return next((text for ending, text in endings if typed.endswith(ending)), "")

    for _ in range(100):
        model.will_reply(reply)


async def test_ghost_text_is_taken_with_tab_and_doubles_no_bracket(
    launch, model, write, observations, tmp_path
):
    write("cart.py", "")
    can_fill(model)
    body = (
        "\n    result = 0\n    for item in items:\n        result += item.price\n    return result"
    )
    writes(model, ("total(", "items):"), ("(items):", f"{body}\n\n\ndef other():\n    pass\n"))
    window = await launch()
    await window.open("cart.py")
    await expect(switch(window)).to_have_text("Completions")

    await window.page.keyboard.type("def total(")
    await expect(ghost(window)).to_have_text("items")
    await window.press("Tab")
    await window.sees_text("def total(items)")
    await window.page.keyboard.type("):")
    await expect(window.page.locator(".monaco-editor.focused")).to_contain_text("item.price")
    await window.page.screenshot(path=tmp_path / "ghost.png")
    await window.press("Tab")

    await window.sees_text(f"def total(items):{body}")
    await until(lambda: [each["final_text"] for each in observations()] == ["items", body])


async def test_the_switches_turn_them_off_for_all_for_a_language_and_until_asked(
    launch, model, write
):
    write("a.py", "")
    can_fill(model)
    writes(model, ("x = ", "42"))
    window = await launch()
    await window.open("a.py")

    await switch(window).click()
    await expect(switch(window)).to_have_text("Completions off")
    await switch(window).click()
    await expect(switch(window)).to_have_text("Completions")
    await window.run("Tacit: Turn Completions On or Off for This Language")
    await expect(switch(window)).to_have_text("Completions off for python")
    await switch(window).click()
    await expect(switch(window)).to_have_text("Completions")
    await window.run("Tacit: Switch Between Automatic and Manual Completions")
    await expect(switch(window)).to_have_text("Completions manual")

    await window.open("a.py")
    await window.page.keyboard.type("x = ")
    await window.sees_text("x =")
    await window.press("Alt+\\")
    await expect(ghost(window)).to_have_text("42")
    assert len(model.requests) == 1

    can_fill(model, "a-chat-model")
    await window.run("Tacit: Switch Between Automatic and Manual Completions")
    await expect(switch(window)).to_have_text("Completions off")
    await switch(window).click()
    await expect(window.toasts).to_contain_text("a-chat-model is not a model that can fill in")
