import pytest
from playwright.async_api import expect

from tests.vscode.window import until

pytestmark = pytest.mark.timeout(600)

CART = "def total(prices):\n    return sum(prices)\n"
TEST = """import unittest

from cart import total


class Total(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([10]), 10)
"""
TAXED = "from tax import RATE\n\n\ndef total(prices):\n    return sum(prices) * RATE\n"
LONG = "echo " + " ".join(f"word{number}" for number in range(60)) + " '<b>the end</b>'"


def will_add_tax(model):
    model.will_call("edit_file", path="test_total.py", old="[10]), 10", new="[10]), 12")
    model.will_call("run_command", command="python3 -m unittest")
    model.will_call("write_file", path="tax.py", content="RATE = 1.2\n")
    model.will_call("edit_file", path="cart.py", old=CART, new=TAXED)
    model.will_call("run_command", command="python3 -m unittest")
    model.will_reply("Totals now include tax, and the test passes.")


async def test_the_agent_works_in_the_chat_and_then_as_a_task(launch, model, write, git, project):
    write(".gitignore", "__pycache__/\n")
    write("cart.py", CART)
    write("test_total.py", TEST)
    write("old.txt", "no longer needed\n")
    write("notes.txt", "to be moved\n")
    git("add", ".")
    git("commit", "-m", "Start")
    window = await launch(settings={"files.autoSave": "off"})

    await three_files_go_from_chat_through_approval_to_review(window, model, project)
    await a_task_asks_and_is_reviewed_beside_another_suggestion(window, model, project)


async def three_files_go_from_chat_through_approval_to_review(window, model, project):
    chat, approval = window.chat, window.chat.get_by_role("group", name="Approval")
    will_add_tax(model)
    await window.run("Tacit: Open Chat")
    await chat.get_by_label("Message").fill("/ag")
    await chat.get_by_role("option", name="/agent").click()
    await expect(chat.get_by_label("Message")).to_have_value("/agent ")
    await window.page.keyboard.insert_text("Add 20% tax to totals")
    await window.press("Enter")

    await expect(approval).to_contain_text("python3 -m unittest")
    await expect(window.status).to_contain_text("needs your answer")
    await expect(chat.get_by_label("Message")).to_be_focused()
    await window.picture("approval")
    await approval.get_by_role("button", name="Allow always").click()

    await expect(chat.get_by_role("button", name="Roll Back")).to_be_visible()
    await expect(chat.locator(".files li")).to_have_count(3)
    runs = chat.locator(".step", has_text="run_command")
    await runs.first.locator("summary").click()
    await expect(runs.first.get_by_text("FAILED (failures=1)")).to_be_visible()
    await expect(runs.last).to_contain_text("OK")
    assert (project / "cart.py").read_text() == CART
    assert not (project / "tax.py").exists()
    await window.picture("steps")
    await runs.first.locator("summary").click()

    await chat.get_by_role("button", name="Review").click()
    await window.sees_panel("+from tax import RATE")
    await window.sees_lens("Next File")
    await window.picture("agent")
    await window.press("Alt+y")
    await window.sees_proposal("RATE = 1.2")
    await chat.get_by_role("button", name="Accept All").click()

    await expect(chat.locator(".files .outcome")).to_have_text(["accepted"] * 3)
    await until(lambda: "[10]), 12" in (project / "test_total.py").read_text())
    await until(lambda: (project / "cart.py").read_text() == TAXED)
    await until(lambda: (project / "tax.py").read_text() == "RATE = 1.2\n")
    await window.is_back_in_a_file()


async def a_task_asks_and_is_reviewed_beside_another_suggestion(window, model, project):
    approval = window.chat.get_by_role("group", name="Approval")
    tasks = window.page.locator(".pane", has=window.page.get_by_role("heading", name="Tasks"))
    model.will_call("run_command", command=LONG)
    model.will_call("edit_file", path="cart.py", old="from tax", new='"""Carts."""\nfrom tax')
    model.will_call("move_file", path="notes.txt", to="docs/notes.txt")
    model.will_call("delete_file", path="old.txt")
    model.will_reply("Tidied.")
    await window.run("Tacit: Start Task")
    await window.answer("the task do", "Tidy up")

    await expect(tasks).to_contain_text("needs input")
    await window.status.filter(has_text="needs your answer").click()
    await expect(window.chat.get_by_label("Message")).to_be_focused()
    await expect(approval).to_contain_text(LONG)
    await window.picture("task-question")
    await approval.get_by_role("button", name="Deny").click()
    await expect(tasks).to_contain_text("to review")
    await window.picture("task")

    await window.open("cart.py", 5)
    model.will_write("def total(prices):\n    return round(sum(prices) * RATE)")
    await window.ask("round it")
    await window.sees_change("round(")
    await window.run("Tacit: Review Task")
    await window.pick("Tidy up")
    await window.sees_proposal("Carts.")
    await window.press("Alt+y")
    await window.sees_comparison("Tacit moves it to docs/notes.txt", "to be moved")
    await window.press("Alt+y")
    await window.sees_comparison("Tacit deletes it", "no longer needed")
    await window.picture("deletion")
    await window.press("Alt+y")
    await expect(tasks).to_contain_text("finished")
    await until(lambda: not (project / "old.txt").exists())
    assert (project / "docs/notes.txt").read_text() == "to be moved\n"

    await window.is_back_in_a_file()
    await window.open("cart.py")
    await window.sees_change("round(")
    await window.press("Alt+y")
    rounded = TAXED.replace("sum(prices) * RATE", "round(sum(prices) * RATE)")
    await window.sees_text(f'"""Carts."""\n{rounded}')
