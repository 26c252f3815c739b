"""What an editor gets once the gate has promoted an adapter."""

import pytest

from tacit_ls.assistant.arms import Arms, assign
from tacit_ls.home import Home
from tacit_ls.model.adapters import served_name


def answered(model):
    return model.requests[-1]["model"].partition("@")[0]


async def test_an_open_editor_follows_a_promotion_a_restart_and_a_rollback(
    editor, user, model, shelf, trained, observations
):
    await user.keeps("print(1)")
    assert answered(model) == "scripted"
    assert (await editor.command("tacit.status"))["adapter"] is None

    trained("ours", promoted=True)
    await user.keeps("print(2)")
    assert answered(model) == "ours"
    assert observations()[-1]["details"]["arm"] == "ours"
    status = await editor.command("tacit.status")
    assert status["adapter"] == {"name": "ours", "share": 1, "problem": None}

    model.adapters.clear()
    for message in ("What is a monad?", "/agent say hello"):
        model.will_reply("Hello.")
        await editor.chat(message)
        assert answered(model) == "ours"

    shelf.roll_back()
    await user.keeps("print(3)")
    assert answered(model) == "scripted"
    assert editor.messages() == []


async def test_the_base_answers_while_the_adapter_cannot_and_the_user_hears_once(
    editor, user, model, trained, observations
):
    trained("ours", promoted=True)
    model.has_lora_enabled = False
    for number in range(2):
        await user.keeps(f"print({number})")

    [notice] = editor.messages()
    assert "base model answers in place of ours" in notice
    assert "--enable-lora" in (await editor.command("tacit.status"))["adapter"]["problem"]
    assert {each["details"]["arm"] for each in observations()} == {"base"}

    model.has_lora_enabled = True
    await user.keeps("print(2)")
    assert answered(model) == "ours"

    model.base, model.adapters = "newer", {}
    await user.keeps("print(3)")
    assert answered(model) == "newer"
    assert "trained on scripted" in editor.messages()[1]


async def test_a_split_records_the_arm_that_answered_and_follow_ups_stay_on_it(
    editor, user, model, shelf, trained, observations
):
    trained("ours", promoted=True, share=0.5)
    split, arms = (
        shelf.read().split,
        {served_name(shelf.folder("ours")): "ours", "scripted": "base"},
    )
    editor.open("a.py", "$0x = 0$0\n")
    model.will_write("x = 1")
    suggestion = await editor.edit()
    for number in range(2, 8):
        model.will_write(f"x = {number}")
        suggestion = await editor.edit(refine=suggestion["id"])
    await editor.accept(suggestion)
    assert len({each["model"] for each in model.requests}) == 1

    model.requests.clear()
    for message in ["What is a monad?"] * 5 + ["/agent add a file"]:
        if message.startswith("/agent"):
            model.will_call("write_file", path="b.py", content="y = 1\n")
        model.will_reply("Done.")
        reply = await editor.chat(message, conversation="ours")
    await editor.accept(reply["suggestion"])
    assert len({each["model"] for each in model.requests}) == 1

    for seen in observations():
        assert (seen["details"]["arm"], seen["details"]["split"]) == (arms[seen["model"]], split.id)


@pytest.mark.parametrize("threads", [[None] * 2000, [f"chat {n}" for n in range(2000)]])
def test_each_arm_gets_about_its_share(shelf, trained, threads):
    trained("old", promoted=True)
    trained("new", promoted=True, share=0.2)
    contents = shelf.read()

    arms = [assign(contents, each)[0] for each in threads]

    assert {*arms} == {"old", "new"}
    assert 300 < arms.count("new") < 500  # More than five standard deviations either way.


def test_refining_what_came_before_a_split_does_not_count_in_it(shelf, trained):
    trained("ours", promoted=True, share=0.5)

    assert assign(shelf.read(), {"arm": "ours"}) == ("ours", None)


async def test_another_repositorys_adapter_is_looked_at_once_and_not_used(
    trained, tmp_path, monkeypatch
):
    trained("theirs", promoted=True)
    arms = Arms(Home.find(), tmp_path / "ours")
    assert await arms.promoted(None) is None

    monkeypatch.setattr("tacit_ls.assistant.arms.find_promoted", pytest.fail)

    assert await arms.promoted(None) is None
