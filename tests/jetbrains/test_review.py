"""From the popup at the caret to the diff viewer, against the real server."""

CART = 'MARK = "🛒"\n\n\ndef total(items):\n    return sum(items)  # 💶\n\n\nLAST = 1'
ROUNDED = "def total(items):\n    return round(sum(items))  # 💶"


def decisions(observations):
    return [each for each in observations() if each["kind"] in ("accepted", "rejected")]


def test_an_edit_is_refined_changed_by_hand_and_accepted_as_one_undo_step(ide, model, observations):
    ide.open("a cart+.py", CART.replace("\n", "\r\n"), selecting="sum(items)")
    model.will_write("    return round(sum(items))  # 💶")
    ide.ask("round it")
    assert ide.proposal() == CART.replace("sum(items)", "round(sum(items))")
    assert (ide.field("review", "Left"), ide.text(), ide.windows()) == (CART, CART, ["review"])

    model.will_write("import math\n\n    return math.floor(sum(items))  # 💶")
    ide.enter("review", "Refinement", "round down")
    ide.until(lambda: "floor" in ide.proposal())
    refined = ide.proposal()
    assert refined.startswith("import math\n")

    ide.fill("review", "Right", refined.replace("LAST = 1", "LAST = 2"))
    ide.click("review", "Accept")
    ide.until_shown("review", "can be changed here")
    ide.fill("review", "Right", refined.replace("floor", "ceil"))
    ide.enter("review", "Refinement", "once more")
    ide.until_shown("review", "That would lose your changes")
    ide.decide("Accept")

    assert ide.text() == refined.replace("floor", "ceil")
    assert [each["kind"] for each in decisions(observations)] == ["accepted"]
    ide.undo()
    assert ide.text() == CART


def test_typing_that_the_server_has_not_heard_of_is_never_overwritten(ide, model):
    ide.open("cart.py", CART)
    ide.hold_changes_back(True)
    ide.replace("MARK", "# one\n# two\nMARK")
    ide.select("sum(items)")
    model.will_write("    return round(sum(items))  # 💶")
    ide.ask()
    ide.hold_changes_back(False)
    assert ide.proposal() == f"# one\n# two\n{CART}".replace("sum(items)", "round(sum(items))")

    # A keystroke while the edit is on its way, which LSP4IJ would apply a line too high.
    ide.hold_changes_back(True)
    ide.replace_as_edit_comes("# one", "# zero\n# one")
    ide.click("review", "Accept")
    ide.until_shown("review", "the file changed just then")
    typed = f"# zero\n# one\n# two\n{CART}"
    assert ide.text() == typed

    ide.replace("sum(items)", "max(items)")
    ide.click("review", "Accept")
    ide.hold_changes_back(False)
    ide.until_shown("review", "accepting would overwrite")
    assert ide.text() == typed.replace("sum", "max")

    ide.replace("max(items)", "sum(items)")
    ide.decide("Accept")
    assert ide.text() == typed.replace("sum(items)", "round(sum(items))")


def test_a_user_who_went_back_to_typing_keeps_the_keyboard_and_escape_stops_the_model(
    ide, model, observations
):
    ide.open("cart.py", CART, selecting="sum(items)")
    model.will_pause_while_writing("    return 0")
    ide.ask()
    ide.until_shown("popup", "Writing")
    assert ide.status() == "Tacit: working…"
    ide.close("popup")
    assert model.hung_up.wait(10)

    gate = model.will_pause_while_writing("    return 0")
    ide.ask()
    ide.until_shown("popup", "Writing")
    ide.leave_popup()
    ide.replace("MARK", "# typed meanwhile\nMARK")
    gate.set()
    ide.until_notice("A suggestion waits in cart.py")
    assert ide.windows() == []

    ide.answer("Review")
    assert ide.proposal() == f"# typed meanwhile\n{CART}".replace("sum(items)  # 💶", "0")
    ide.close("review")
    ide.perform("SHOW_SUGGESTION")
    ide.fill("review", "Refinement", "not a total")
    ide.decide("Reject")
    assert [(each["kind"], each["reason"]) for each in decisions(observations)] == [
        ("rejected", "not a total")
    ]
    ide.perform("ACCEPT")
    ide.until_notice("No suggestion is waiting")


def test_alt_enter_leads_to_the_popup_the_review_or_the_chat(ide, model, look_at):
    ide.perform("EDIT")
    ide.until_notice("Open a file")

    ide.open("cart.py", CART.replace("sum(items)", "sum(itmes)"), selecting="itmes")
    ide.inspect("Unresolved reference 'itmes'", "PyUnresolvedReferences")
    model.will_write("    return sum(items)  # 💶")
    ide.perform("FIX")
    ide.decide("Accept")
    assert ide.text() == CART
    assert "Unresolved reference 'itmes' [PyUnresolvedReferences]" in model.prompt

    ide.select("def total(items):\n    return sum(items)")
    ide.choose("Edit with an instruction")
    model.will_reply(status=400, body={"error": {"message": "<html><b>Not today"}})
    ide.enter("popup", "Instruction", "round it")
    ide.until_shown("popup", "<html><b>Not today")
    look_at(ide, "popup", 110, widths=(480,))
    model.will_write(ROUNDED)
    ide.press_enter("popup", "Instruction")
    assert "round(sum" in ide.proposal()
    ide.decide("Reject")

    model.will_reply("It adds them up.")
    ide.choose("Explain")
    ide.until_shown("Chat", "/explain\ncart.py:4-5\nIt adds them up.")

    tests = "from cart import total\n\n\ndef test_total():\n    assert total([1]) == 1\n"
    model.will_write(tests)
    ide.choose("Write tests")
    assert (ide.proposal(), ide.field("review", "Left")) == (tests, "")
    ide.decide("Accept")
    assert (ide.uri().rpartition("/")[2], ide.text()) == ("test_cart.py", tests)


def test_lenses_lead_to_a_review_which_outlives_the_files_editor(ide, model, write):
    ordered = CART.replace("def total", "# tacit: round it\ndef total")
    ide.open("cart.py", ordered)
    model.will_write(ROUNDED)
    ide.click_lens("round it")
    rounded = CART.replace("sum(items)", "round(sum(items))")
    assert ide.proposal() == rounded

    ide.close_file()
    ide.decide("Accept")
    assert ide.text() == rounded

    # LSP4IJ sends a chat file's commands itself, and drops their answers.
    write("tax.py", "RATE = 2\r\n\r\n\r\ndef tax():\r\n    return 1\r\n")
    model.will_write("def tax():\n    free = 0\n    return free")
    ide.open("talk.tacit.md", "What would no tax look like in @tax.py ?\n")
    ide.click_lens("Send")
    ide.until(lambda: ide.has_lens("Apply"))
    ide.click_lens("Apply")
    ide.until_notice("A suggestion waits in tax.py")
    ide.answer("Review")
    ide.decide("Accept")
    assert ide.text() == "RATE = 2\n\n\ndef tax():\n    free = 0\n    return free\n"


def test_a_crash_ends_what_waits_but_keeps_what_the_user_wrote(ide, model):
    ide.open("cart.py", CART, selecting="sum(items)")
    model.will_write("    return 0")
    ide.ask()
    ide.fill("review", "Right", ide.proposal().replace("return 0", "return mine"))
    model.will_reply("First answer.")
    ide.say("first question")
    ide.until_shown("Chat", "[Retry]")
    model.will_pause_while_writing("a = 1")
    model.asked.clear()
    ide.say("second question")
    assert model.asked.wait(10)

    [server] = ide.process.children()
    server.kill()

    ide.until_status("stopped")
    ide.until_shown("review", "can no longer be accepted")
    assert "return mine" in ide.field("review", "Right")
    assert "[Accept]" not in ide.read("review")
    ide.click("Chat", "Restart")
    model.will_reply("Second answer.")
    ide.click("Chat", "Retry")
    ide.until_shown("Chat", "Second answer.")
    assert "First answer." in model.prompt
