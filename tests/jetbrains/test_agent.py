"""The agent's steps, questions and files, against the real server."""

CART = "def total(prices):\n    return sum(prices)\n"
TAXED = CART.replace("sum(prices)", "sum(prices) * 1.2")


def test_the_agents_files_are_reviewed_in_turn_and_a_tasks_waits_beside_them(
    ide, model, write, git, project, look_at
):
    write("cart.py", CART)
    write("notes.txt", "to be moved\n")
    write("old.py", "UNUSED = 1\n")
    git("add", ".")
    git("commit", "-m", "Start")
    model.will_call("edit_file", path="cart.py", old="sum(prices)", new="sum(prices) * 2")
    model.will_call("run_command", command="echo '<html><b>said' the command")
    model.will_call("move_file", path="notes.txt", to="docs/notes.txt")
    model.will_call("delete_file", path="old.py")
    model.will_reply("Totals now include tax.")
    ide.say("/agent Add tax to totals, and tidy up")

    ide.until_notice("echo '&lt;html&gt;")
    ide.until_shown("Chat", "… run_command echo")
    ide.answer("Allow once")
    ide.until_shown("Chat", "[Roll Back]")
    ide.click("Chat", "Show")
    ide.click("Chat", "Show")
    assert "<html><b>said the command" in ide.read("Chat")
    assert not ide.draws_html("Chat")
    look_at(ide, "Chat", 520, widths=(300,))

    model.will_call("edit_file", path="cart.py", old="* 2", new="* 1.2")
    model.will_reply("It is 20% now.")
    ide.say("The rate is 20%.")
    ide.until_shown("Chat", "It is 20% now.\n[Send]")
    ide.answer("Review")
    ide.until_notice("no longer waiting")

    ide.answer("Review")
    assert ide.proposal() == TAXED
    assert "File 1 of 3: change cart.py" in ide.read("review")
    ide.click("review", "Skip")
    ide.until_shown("review", "File 2 of 3: move notes.txt to docs/notes.txt")
    ide.click("review", "Move the File")
    ide.until_shown("review", "File 3 of 3: delete old.py")
    look_at(ide, "review", 300, widths=(640,))
    ide.click("review", "Delete the File")
    ide.until_shown("review", "File 1 of 3")
    assert (project / "docs/notes.txt").read_text() == "to be moved\n"
    assert not (project / "old.py").exists()

    ide.close("review")
    model.will_call("edit_file", path="cart.py", old="def total", new='"""Carts."""\ndef total')
    model.will_reply("Documented.")
    ide.say("/task Document the cart")
    ide.until_notice("A suggestion waits in cart.py")
    ide.answer("Review")
    ide.decide("Accept")
    ide.perform("SHOW_SUGGESTION")
    ide.decide("Accept")
    assert ide.text() == f'"""Carts."""\n{TAXED}'
