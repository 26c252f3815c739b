"""Chat and Lessons, against the real server."""

CART = "def total(items):\n    return sum(items)\n\n\ndef count(items):\n    return len(items)\n"
SAFER = "def total(items):\n    return sum(item.price for item in items if item.price is not None)"
REPLY = f"""## Missing prices
`total` fails on an item **without a price**. You could:

- skip such items, as below
- refuse them in `shop/catalogue/importing/validation/rules_for_prices.py`

```python
{SAFER}
```
"""
HOSTILE = '<html><img src="file:///nowhere.png"><b>bold</b> ![x](file:///nowhere.png)'


def test_a_reply_streams_and_its_code_is_copied_or_applied_through_a_review(ide, model, look_at):
    ide.open("cart.py", CART, selecting="return sum(items)")
    model.will_reply(REPLY)
    ide.say("What can go wrong here?")
    ide.until_shown("Chat", "[Retry]")

    assert "Missing prices\ntotal fails on an item without a price." in ide.read("Chat")
    assert "• skip such items" in ide.read("Chat")
    look_at(ide, "Chat", 520)
    ide.click("Chat", "Copy")
    assert ide.clipboard() == SAFER
    ide.select("len(items)")
    ide.click("Chat", "Apply")
    ide.decide("Accept")
    assert ide.text() == CART.replace("def total(items):\n    return sum(items)", SAFER)

    model.will_write("    return len([*items])")
    ide.select("len(items)")
    ide.say("/edit allow any iterable")
    ide.until_notice("A suggestion waits in cart.py")
    ide.perform("ACCEPT")
    ide.until(lambda: "len([*items])" in ide.text())


def test_a_stopped_reply_keeps_its_words_in_order_and_half_a_block_cannot_be_applied(ide, model):
    words = " ".join(map(str, range(600)))
    pieces = [f"{word} " for word in words.split()] + ["\n```\ndef half(\n"]
    model.will_reply(events=[{"choices": [{"delta": {"content": each}}]} for each in pieces])
    ide.perform("CHAT")
    ide.use_theme("dark")
    ide.say("Count.")
    ide.until_shown("Chat", "[Retry]")
    ide.until(lambda: ide.is_scrolled_to_the_end("Chat"))
    assert f"{words}\ndef half(\n[Copy]" in ide.read("Chat")

    ide.click("Chat", "New Chat")
    model.will_pause_while_writing("a = 1")
    model.asked.clear()
    ide.say("Write something.")
    assert model.asked.wait(10)
    ide.click("Chat", "Stop")
    assert model.hung_up.wait(10)
    assert "Stopped." in ide.read("Chat")
    assert "Count." not in ide.read("Chat") + model.prompt


def test_words_from_the_model_the_user_or_a_repository_stay_text(new_ide, model, write, git):
    write(".tacit/lessons.toml", f"[[lesson]]\nnote = '{HOSTILE}'\n")
    model.cards = [{"id": "<html><b>odd", "max_model_len": 8000}]
    ide = new_ide()
    ide.until_status("<html><b>odd")
    ide.open("<html><b>.py", CART, selecting="sum(items)")
    model.will_reply(f"{HOSTILE}\n```\n{HOSTILE}\n```")
    ide.say(f"{HOSTILE} What is in @file?")
    ide.until_shown("Chat", "[Retry]")
    ide.perform("LESSONS")
    ide.until_shown("Lessons", HOSTILE)

    assert ide.read("Chat").count(HOSTILE) == 3
    assert not ide.draws_html("Chat")
    assert not ide.draws_html("Lessons")
    assert "<" not in ide.until_notice("&lt;img").replace("<br>", "")
    ide.answer("Allow")
    ide.until_shown("Lessons", "active note")


def test_a_habit_corrected_twice_is_a_lesson_that_can_be_read_muted_and_forgotten(
    ide, model, look_at
):
    def ask(name, value):
        ide.open(name, f"def report({value}):\n    pass\n", selecting="pass")
        model.will_write(f"    print({value})")
        ide.ask("report progress")
        return ide.proposal()

    ide.perform("LESSONS")
    ide.until_shown("Lessons", "No lessons yet")
    for name, value in [("orders.py", "order"), ("users.py", "user")]:
        ask(name, value)
        ide.decide("Accept")
        ide.replace("print", "log.info")
        ide.save()
    ide.until_shown(
        "Lessons", "print($A) -> log.info($A)\nactive python rewrite from 2 corrections"
    )

    assert "log.info(job)" in ask("jobs.py", "job")
    assert "Line 2 follows your lesson" in ide.read("review")
    look_at(ide, "review", 340, widths=(700,))
    ide.click("review", "Not This Time")
    ide.until(lambda: "print(job)" in ide.proposal())

    ide.click("Lessons", "Evidence")
    assert "- print(order)\n+ log.info(order)" in ide.read("Lessons")
    ide.enter("Lessons", "Note", "We use pytest, never unittest.")
    ide.until_shown("Lessons", "active note")
    look_at(ide, "Lessons", 520)
    ide.click("Lessons", "Mute")
    ide.until_shown("Lessons", "muted python rewrite")
    ide.click("Lessons", "Forget…")
    ide.click("Lessons", "Forget")
    ide.until(lambda: "log.info" not in ide.read("Lessons"))
    assert "We use pytest" in ide.read("Lessons")
