import pytest
from playwright.async_api import expect

from tests.support.completing import can_fill
from tests.vscode.window import until

pytestmark = pytest.mark.timeout(600)

BODY = "\n    result = 0\n    for item in items:\n        result += item.price\n    return result"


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


async def test_ghost_text_its_switches_and_the_next_edit(launch, model, write, observations):
    can_fill(model)
    writes(
        model,
        ("total(", "items):"),
        ("(items):", f"{BODY}\n\n\ndef other():\n    pass\n"),
        ("x = ", "42"),
    )
    write("cart.py", "")
    write("a.py", "")
    write("c.py", "old(1)\nold(2)\nx = 3\nold(4)\n")
    write("d.py", "y = old(5)\n")
    window = await launch()

    await ghost_text_is_taken_with_tab_and_doubles_no_bracket(window, observations)
    await the_switches_turn_them_off_for_all_for_a_language_and_until_asked(window, model)
    await one_key_goes_to_each_place_and_makes_the_change(window, model)


async def ghost_text_is_taken_with_tab_and_doubles_no_bracket(window, observations):
    await window.open("cart.py")
    await expect(switch(window)).to_have_text("Completions")

    await window.page.keyboard.type("def total(")
    await window.presses_until(ghost(window), "Backspace", "(", wait_ms=2000)
    await expect(ghost(window)).to_have_text("items")
    await window.press("Tab")
    await window.sees_text("def total(items)")
    await window.page.keyboard.type("):")
    await expect(window.page.locator(".monaco-editor.focused")).to_contain_text("item.price")
    await window.picture("ghost")
    await window.press("Tab")

    await window.sees_text(f"def total(items):{BODY}")

    def taken():
        return [each["final_text"] for each in observations() if each["kind"] == "accepted"]

    await until(lambda: taken() == ["items", BODY])


async def the_switches_turn_them_off_for_all_for_a_language_and_until_asked(window, model):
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
    asked = len(model.requests)
    await window.page.keyboard.type("x = ")
    await window.sees_text("x =")
    await window.press("Alt+\\")
    await expect(ghost(window)).to_have_text("42")
    assert len(model.requests) == asked + 1
    await window.press("Escape")

    can_fill(model, "a-chat-model")
    await window.run("Tacit: Switch Between Automatic and Manual Completions")
    await expect(switch(window)).to_have_text("Completions off")
    await switch(window).click()
    await window.sees_toast("a-chat-model is not a model that can fill in")


async def one_key_goes_to_each_place_and_makes_the_change(window, model):
    asked = len(model.requests)
    await window.open("c.py")
    count = window.page.locator(".statusbar-item", has_text="more (Shift+Alt+N)")

    for key in ("Home", "ArrowDown"):
        await window.press(key)
        await window.press("Home")
        await window.page.keyboard.insert_text("very_")
    await expect(count).to_have_text("2 more (Shift+Alt+N)")
    await expect(window.page.locator(".squiggly-hint")).to_have_count(1)

    await window.press("Shift+Alt+n")
    await expect(window.page.locator(".statusbar-item", has_text="Ln 4, Col 1")).to_be_visible()
    await window.press("Shift+Alt+n")
    await window.sees_text("y = old(5)\n")
    await window.press("Shift+Alt+n")
    await window.sees_text("y = very_old(5)\n")
    await expect(count).to_be_hidden()
    await window.open("c.py")
    await window.sees_text("very_old(1)\nvery_old(2)\nx = 3\nvery_old(4)\n")
    assert len(model.requests) == asked
