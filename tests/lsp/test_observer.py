"""What counts as a correction."""

import pytest

from tests.support.editor import Refused


@pytest.fixture
def afterlife(editor, observations):
    async def afterlife():
        await editor.lessons()  # It answers after every save before it is recorded.
        later = [each for each in observations() if each["kind"] in ("corrected", "survived")]
        return [(each["kind"], each["final_text"].strip()) for each in later]

    return afterlife


async def accepted(user, text="print(items)"):
    await user.editor.accept(await user.ask(text))


async def test_text_is_followed_through_typing_around_it_and_in_it(user, editor, afterlife):
    await accepted(user)
    editor.type(0, 0, "import os\n\n\n")
    editor.type(len(editor.text), len(editor.text), "    return 1\n")
    editor.save()
    editor.save()
    editor.replace("    print(items)\n", "")
    editor.replace("    return", "    log.info(items)\n    return")
    editor.close()

    assert await afterlife() == [
        ("survived", "print(items)"),
        ("corrected", "log.info(items)\n    return 1"),
    ]


async def test_auto_saves_of_one_place_are_one_piece_of_evidence_and_only_if_they_parse(
    user, editor, afterlife
):
    await accepted(user)
    for old, new in [
        ("print(", "log.("),
        ("log.(", "log.inf("),
        ("log.inf(", "log.info("),
        ("items)\n", "user)\n"),
        ("user)\n", "(\n"),
    ]:
        editor.replace(old, new)
        editor.save()

    assert [text for _, text in await afterlife()] == [
        "log.inf(items)",
        "log.info(items)",
        "log.info(user)",
    ]
    assert await user.gets("print(user)") == "print(user)"


async def test_a_formatter_is_no_corrector(user, editor, afterlife):
    await accepted(user, "send('a',[1,2])")
    editor.reload(
        editor.text.replace("send('a',[1,2])", 'send(\n        "a",\n        [1, 2],\n    )')
    )
    editor.save()

    assert [kind for kind, _ in await afterlife()] == ["survived"]


@pytest.mark.parametrize("then", ["closes", "types and saves", "saves"])
async def test_nor_is_a_branch_switch(user, editor, afterlife, git, project, then):
    await user.keeps("print(items)")
    git("add", ".")
    git("commit", "-m", "ours")
    git("checkout", "-b", "theirs")
    theirs = editor.text.replace("print", "log.info")
    (project / "file1.py").write_text(theirs)
    editor.reload(theirs)
    if then == "types and saves":
        editor.type(0, 0, "# hello\n")
    editor.close() if then == "closes" else editor.save()

    assert await afterlife() == [("survived", "print(items)")]


async def test_nor_is_another_suggestion_or_an_edit_to_the_users_own_lines(
    user, editor, model, afterlife
):
    editor.open("a.py", "def f($0):\n    print(1)\n")
    model.will_write("def f():\n    print(1)\n    print(2)")
    await editor.accept(await editor.edit())
    editor.replace("print(1)", "log.info(1)")
    editor.save()
    editor.select("print(2)")
    model.will_write("    log.info(2)")
    await editor.accept(await editor.edit())
    editor.save()

    assert [kind for kind, _ in await afterlife()] == ["survived", "survived"]


async def test_an_undo_takes_back_a_correction(user, editor, observations):
    await user.teaches_logging()
    editor.replace("log.info(user.name)", "pass")
    editor.save()

    assert await user.rewrites() == []
    assert observations()[-1]["details"]["undone"]


async def test_a_refine_an_edited_proposal_and_what_replaces_a_rejection_are_corrections(
    user, editor, model
):
    first = await user.ask("print(items)")
    model.will_write("    log.info(items)")
    await editor.accept(await editor.edit("use the logger", refine=first["id"]))
    editor.save()
    await editor.accept(await user.ask("print(user)"), text="    log.info(user)\n")
    editor.save()
    assert await user.gets("print(1)") == "log.info(1)"

    for name in ("items", "user"):
        await editor.reject(await user.ask(f"return {name} == None"))
        editor.replace("pass", f"return {name} is None")
        editor.save()
    assert await user.gets("return config == None") == "return config is None"


async def test_a_rejected_edit_is_not_offered_again_for_the_same_request(user, editor, model):
    await editor.reject(await user.ask("print(items)"), reason="too noisy")
    model.will_write("    print(items)")
    model.will_write("    print(items)")
    with pytest.raises(Refused) as refused:
        await editor.edit("Report  progress")
    assert refused.value.code == "rejected_before"
    assert "too noisy" in model.prompt

    model.will_write("    print(items)")
    model.will_write("    print(len(items))")
    assert "len" in (await editor.edit("report progress"))["target"]["newText"]
    model.will_write("    print(items)")
    assert await editor.edit("print the items")


async def test_a_paused_tacit_learns_nothing_and_keeps_what_it_knew(user, editor, home, afterlife):
    await user.teaches_logging()
    (home / "config.toml").write_text("learn = false\n")
    await user.corrects("return user == None", "return user is None")
    await user.corrects("return items == None", "return items is None")

    assert len(await afterlife()) == 2
    assert await user.gets("print(config == None)") == "log.info(config == None)"


@pytest.mark.parametrize("how", ["one by one", "as the whole text"])
async def test_two_places_corrected_and_saved_in_one_moment(user, editor, model, how):
    editor.open("a.py", "X = 1\ndef f():\n    one\n\ndef g():\n    two\n")
    for name in ("one", "two"):
        editor.select(name)
        model.will_write(f"    print({name})")
        await editor.accept(await editor.edit())
    editor.save()
    if how == "one by one":
        for old, new in [("print", "log.info"), ("print", "log.info"), ("1", "5")]:
            editor.replace(old, new)
    else:
        editor.reload(editor.text.replace("print", "log.info"))
    (editor.root / "a.py").write_text(editor.text)
    editor.save()

    assert await user.gets("print(1)") == "log.info(1)"


async def test_what_was_forgotten_is_followed_no_further(user, editor, tacit, afterlife):
    await user.corrects("old(1)", "new(1)")
    await editor.lessons()
    tacit("memory", "forget", "--yes")
    editor.replace("(1)", "(2)")
    editor.save()

    assert await afterlife() == []
