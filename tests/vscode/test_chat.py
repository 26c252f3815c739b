import pytest
from playwright.async_api import expect

from tests.support.model_server import prompt_of
from tests.vscode.window import until

pytestmark = pytest.mark.timeout(600)

OLD, NEW = "def f():\n    return 1\n", "def f():\n    return 2\n"


async def test_a_reply_a_commit_message_and_a_history(launch, model, write, observations, git):
    write("a.py", OLD)
    git("add", ".")
    write("a.json", '{"password": "Tr0ub4dor" "b": 2}\n')
    write("other.py", "from_the_other_file = 1\n")
    window = await launch()

    await a_reply_is_only_text_and_its_code_goes_through_the_review(window, model, observations)
    await the_button_in_source_control_writes_the_commit_message(window, model)
    await stop_retry_mentions_and_a_history_that_outlasts_the_window(window, model)


async def a_reply_is_only_text_and_its_code_goes_through_the_review(window, model, observations):
    await window.open("a.py", 2)
    chat = window.chat
    tricks = f'<img src="{model.url}/a" onerror="document.body.remove()"> ![b]({model.url}/b) [c](command:tacit.restart)'
    model.will_reply(f"It gives **one**. {tricks}\n\n```python\n{NEW}```")

    await window.press("Shift+Alt+k")
    await expect(chat.get_by_label("Message")).to_be_focused()
    await window.page.keyboard.type("/exp")
    await expect(chat.get_by_role("option", name="/explain")).to_be_visible()
    await window.press("Tab")
    await window.press("Enter")

    await expect(chat.locator("strong")).to_have_text("one")
    await expect(chat.locator(".hljs-keyword").first).to_have_text("def")
    await expect(chat.locator(".reply")).to_contain_text("<img src=")
    await expect(chat.locator("img, a[href^=command]")).to_have_count(0)
    assert not {"/a", "/b"} & {*model.paths}
    assert OLD in model.prompt

    await chat.get_by_role("button", name="Apply").click()
    await window.sees_change("+    return 2")
    await window.is_in("a.py")
    await window.press("Alt+y")
    await window.sees_text(NEW)
    [accepted] = await until(
        lambda: [each for each in observations() if each["kind"] == "accepted"]
    )
    assert accepted["source"] == "lsp/apply"
    # Auto-save soon adds that it survived.
    assert [each["kind"] for each in observations()][:2] == ["suggested", "accepted"]

    await chat.get_by_role("button", name="Copy").click()
    assert await until(window.copied) == NEW
    await chat.get_by_role("button", name="New File").click()
    await expect(window.page.locator(".tab")).to_have_count(2)
    await window.is_in("Untitled-1")
    await window.sees_text(NEW)
    await window.go("Control+End", 3)
    await chat.get_by_role("button", name="Insert").click()
    await window.is_at(4)
    await window.page.locator(".editor-instance .view-line").first.click()
    await window.sees_text(NEW + NEW.rstrip())
    await window.run("View: Revert and Close Editor")
    await window.is_in("a.py")


async def the_button_in_source_control_writes_the_commit_message(window, model):
    model.will_reply("Add f")

    await window.press("Control+Shift+g")
    await window.page.locator(".scm-view .resource", has_text="a.py").first.hover()
    await window.page.get_by_role("button", name="Write Commit Message").click()

    await expect(window.page.locator(".scm-editor .view-line")).to_have_text("Add f")
    assert "+def f():" in model.prompt


async def stop_retry_mentions_and_a_history_that_outlasts_the_window(window, model):
    chat = window.chat
    await window.open("a.json")
    await expect(window.page.locator(".squiggly-error").first).to_be_visible()
    await window.run("Terminal: Create New Terminal")
    await expect(window.page.locator(".terminal.xterm.focus")).to_contain_text("project")
    await window.enter("echo from_the_$((1+1))_terminal")
    await expect(window.page.locator(".terminal.xterm")).to_contain_text("from_the_2_terminal")
    await window.run("Terminal: Select All")
    await window.run("Tacit: New Chat")
    await expect(chat.locator(".turn")).to_have_count(0)
    await expect(chat.get_by_label("Message")).to_be_focused()

    model.asked.clear()
    model.will_pause_while_writing("never finished")
    await window.say("What about @file @problems @terminal @other.py?")
    await until(model.asked.is_set)
    await chat.get_by_role("button", name="Stop").click()
    await until(model.hung_up.is_set)
    model.will_reply("It holds `__SECRET_1__`.")
    await chat.get_by_role("button", name="Retry").click()
    await expect(chat.locator(".reply")).to_have_text("It holds Tr0ub4dor.")
    assert all(
        part in model.prompt
        for part in ("line 1: Expected comma", "from_the_2_terminal", "from_the_other_file")
    )

    await window.run("Tacit: New Chat")
    await expect(chat.locator(".turn")).to_have_count(0)
    async with window.page.expect_navigation():
        await window.run("Developer: Reload Window")
    await window.has_started()
    await window.run("Tacit: Chat History")
    await window.pick("What about")
    await expect(chat.locator(".reply")).to_have_text("It holds __SECRET_0__.")
    model.will_reply("Yes.")
    await window.say("Really?")
    await expect(chat.locator(".reply").last).to_have_text("Yes.")
    assert "It holds" in model.prompt
    assert not any("Tr0ub4dor" in prompt_of(each) for each in model.requests)
