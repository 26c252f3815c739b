import json

import pytest

from tacit_ls.agent.reply.read import Expectation, read_reply
from tacit_ls.training.request import Request
from tests.support.history import logging_edits, worked

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def answers(rows, name="messages"):
    return [row[name][-1]["content"].split("\n", 1)[1].removesuffix("```").strip() for row in rows]


async def test_each_format_has_what_was_kept_and_counts_the_rest(user, editor, model, export):
    await user.corrects("print(items)", "log.info(items)", imports="from app import log")
    sent = model.requests[-1]["messages"]
    await user.keeps("count(items)")
    await editor.reject(await user.ask("explode(items)"))
    await user.ask("unseen(items)")
    await editor.lessons()

    rows = export("sft")
    assert answers(rows) == ["from app import log\n\n    log.info(items)", "count(items)"]
    assert rows[0]["messages"][:-1] == sent
    assert "1 rejected" in export.said
    assert "1 neither accepted nor rejected" in export.said

    [pair] = export("dpo")
    assert pair["prompt"] == sent
    assert "log.info(items)" in pair["chosen"][0]["content"]
    assert answers([pair], "rejected") == ["print(items)"]

    rows = export("kto")
    assert answers(rows, "completion")[1:] == ["count(items)", "explode(items)"]
    assert [row["label"] for row in rows] == [True, True, False]


async def test_the_answer_is_the_last_word_on_a_place(user, editor, model, export):
    await user.corrects("first(items)", "second(items)")
    editor.replace("second", "third")
    editor.save()

    await user.keeps("regretted(items)")
    editor.replace("regretted(items)", "pass")
    editor.save()

    plain = await user.ask("plain(items)")
    model.will_write("    refined(items)")
    await editor.accept(await editor.edit("be more refined", refine=plain["id"]))
    editor.save()

    await editor.reject(await user.ask("theirs(items, user)"))
    editor.replace("pass", "mine(items, user)")
    editor.save()

    await editor.reject(await user.ask("unwanted(items)"))
    editor.replace("pass", "# for later\n    pass")
    editor.save()

    await user.keeps("deleted(items)", template="def task(items):\n    LINE\n    return 1\n")
    editor.replace("    deleted(items)\n", "")
    editor.save()
    await editor.lessons()

    rows = export("sft")
    assert "1 deleted afterwards" in export.said
    assert answers(rows) == ["third(items)", "refined(items)", "mine(items, user)"]
    assert rows[1]["messages"][-2]["content"].endswith("report progress")
    rejected = [row for row in export("kto") if not row["label"]]
    assert answers(rejected, "completion") == [
        "regretted(items)",
        "theirs(items, user)",
        "unwanted(items)",
    ]


async def test_a_correction_that_reaches_a_neighbour_widens_the_request(user, editor, export):
    template = "def task(items):\n    total = 0\n    LINE\n    return total\n"
    await editor.accept(await user.ask("total = len(items)", template=template))
    editor.replace("total = 0\n    total = len(items)", "count = 0\n    total = count + len(items)")
    editor.save()
    await editor.lessons()

    [row] = export("sft")
    assert "change:\n```python\n    total = 0\n    pass\n```" in row["messages"][-2]["content"]
    assert answers([row]) == ["count = 0\n    total = count + len(items)"]


async def test_a_repair_is_not_taught_and_nor_is_a_secret(user, editor, model, export, write):
    editor.open("a.py", f'TOKEN = "{KEY}"\n$0x = 1$0\n')
    model.will_reply("I would rather not.")
    model.will_write("x = 2")
    await editor.accept(await editor.edit("make x two"))
    await user.corrects("connect(items)", f'connect(items, "{KEY}")')
    await user.keeps("hidden(items)", "billing.py")
    await editor.lessons()
    write(".tacitignore", "billing.py\n")

    [row] = export("sft")
    assert [each["role"] for each in row["messages"]] == ["system", "user", "assistant"]
    assert KEY not in json.dumps(row)
    assert "1 wrote a secret" in export.said
    assert "1 from files that are private now" in export.said


async def test_a_task_is_tool_calls_with_the_correction_put_into_them(editor, model, write, export):
    write("shop.py", "def buy(item):\n    pass\n")
    editor.open("shop.py", "def buy(item):\n    pass\n")
    model.will_call("read_file", path="shop.py")
    model.will_call("edit_file", path="shop.py", old="pass", new="print(item)")
    model.will_reply("It reports now.")
    await editor.accept((await editor.chat("/agent report each purchase"))["suggestion"])
    editor.replace("print", "log.info")
    editor.save()
    model.will_call("write_file", path="junk.py", content="x = 1\n")
    model.will_reply("Done.")
    await editor.reject((await editor.chat("/agent add some junk"))["suggestion"])
    await editor.lessons()

    [row] = export("sft")
    roles = [each["role"] for each in row["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "tool", "assistant"]
    assert row["messages"][4]["tool_calls"][0]["function"] == {
        "name": "edit_file",
        "arguments": {"path": "shop.py", "old": "pass", "new": "log.info(item)"},
    }
    assert "print(item)" not in json.dumps(row)
    assert "edit_file" in [each["function"]["name"] for each in row["tools"]]
    assert "1 rejected" in export.said


def test_the_latest_rows_are_held_out_and_repeat_nothing_earlier(project, tacit, tmp_path):
    edits = logging_edits(range(10))
    worked(project, *edits, edits[0], ("wip", "x = 1\n", "x = 2\n", "import os\nos.abort()\n"))
    out = tmp_path / "rows"

    done = tacit("train", "export", "--out", out, "--min-quality", "0.5")

    assert done.stdout == ""
    assert "8 to train on, and 2 held out" in done.stderr
    held_out = [json.loads(line) for line in (out / "test.jsonl").read_text().splitlines()]
    assert [each.split("(")[0] for each in answers(held_out)] == ["def step_8", "def step_9"]
    account = json.loads((out / ".export.json").read_text())
    assert account["dropped"] == {"duplicate": 1, "low_quality": 1}
    assert [each["quality"] for each in account["test"]] == [1, 1]

    other = tacit("train", "export", "--format", "dpo", "--out", out)
    assert other.returncode == 1
    assert "would overwrite" in other.stderr


def test_an_export_that_is_added_back_is_still_held_out(project, export, write, tacit, tmp_path):
    worked(project, *logging_edits(range(10)))
    rows = export("sft")
    rows[-1]["messages"][-1]["content"] = "Tidied by hand."
    own = write("own.jsonl", "\n".join(map(json.dumps, rows)))

    assert len(export("sft", "--add", own)) == 11
    tacit("train", "export", "--no-history", "--add", own, "--out", tmp_path / "rows")
    trained = (tmp_path / "rows" / "train.jsonl").read_text()
    assert [n for n in range(10) if f"report item {n}" in trained] == [*range(8)]


def test_a_task_that_was_rolled_back_or_quotes_a_private_file_is_left_out(
    model, write, tacit, export
):
    write("plan.py", "PLAN = 'merger'\n")
    for name in ("a.py", "b.py"):
        model.will_call("grep", pattern="PLAN" if name == "a.py" else "nothing")
        model.will_call("write_file", path=name, content="x = 1\n")
        model.will_reply("Done.")
    tacit("chat", typing="/agent write the first\ny\n/agent write the second\ny\n/rollback\ny\n")

    [row] = export("sft")
    assert "merger" in json.dumps(row)
    assert "1 rejected" in export.said
    write(".tacitignore", "plan.py\n")
    assert export("sft") == []


def test_commits_that_changed_one_place_are_edits(git, write, export):
    def commit(subject, **files):
        for name, text in files.items():
            write(f"{name}.py", text)
        git("add", ".")
        git("commit", "-m", subject)

    rest = "\n\ndef other():\n    return 0\n"
    commit("Start", a="def half(n):\n    return n / 2" + rest, b="B = 1\n")
    commit("Round the half down", a="def half(n):\n    return n // 2" + rest)
    commit("Change this and that", a="A = 2\n", b="B = 2\n")
    commit("wip", b="B = 3\n")
    commit("Make it four instead", b="B = 4\n")
    git("revert", "--no-edit", "HEAD")
    commit("Start a longer sum", b="B = (3 +\n")

    assert export("sft") == []
    [row] = export("sft", "--from-git")
    assert row["messages"][-2]["content"].endswith("Instruction: Round the half down")
    assert answers([row]) == ["def half(n):\n    return n // 2"]
    assert "1 were commits that changed more than one place" in export.said
    assert "3 were commits that revert, were reverted" in export.said
    assert "1 below the least quality" in export.said


def test_a_users_own_rows_are_added_without_their_secrets(write, export, tacit):
    rows = [
        {"prompt": f"Use {KEY}, café", "completion": "Done."},
        {"prompt": "Pick", "chosen": "a", "rejected": "b"},
    ]
    text = "\r\n\r\n".join(json.dumps(each, ensure_ascii=False) for each in rows)
    file = write("own.jsonl", text.encode("utf-16"))

    [row] = export("sft", "--add", file)
    assert [each["content"] for each in row["messages"]] == ["Use __SECRET_1__, café", "Done."]
    assert export("dpo", "--add", file)[0]["chosen"] == [{"role": "assistant", "content": "a"}]

    write("own.jsonl", text + '\n{"messages": [{"role": "user", "content": "and?"}]}')
    done = tacit("train", "export", "--add", file)
    assert (done.returncode, done.stdout) == (1, "")
    assert "Line 4" in done.stderr
    assert "does not end with the assistant's message" in done.stderr


def test_a_new_secret_never_takes_a_placeholder_that_its_row_already_has(write, export):
    row = {"prompt": f"Use {KEY}.", "completion": "I used __SECRET_1__, which was another."}

    assert export("sft", "--add", write("own.jsonl", json.dumps(row))) == []
    assert "1 wrote a secret" in export.said


@pytest.mark.parametrize("changed", [[5], [5, 6], [5, 7], [0, 150, 299], [299]])
def test_a_long_target_is_answered_in_patches_that_the_reader_takes(project, export, changed):
    old = [f"x{n} = 1" if n % 2 else "tick()" for n in range(300)]
    new = [f"{line}; tock()" if n in changed else line for n, line in enumerate(old)]
    worked(project, ("add the tocks", *("\n".join(each) + "\n" for each in (old, new, new))))

    [row] = export("sft")

    reply = row["messages"][-1]["content"]
    task = Request("", "a.py", "python", (), tuple(old), ()).task
    assert reply.startswith("<<<<<<< SEARCH")
    assert list(read_reply(reply, Expectation(task.source, task.target)).lines) == new


def test_surroundings_that_were_cut_inside_a_string_are_trimmed():
    above = ("the end of a docstring.", '"""', "LIMIT = 3")
    task = Request("", "a.py", "python", above, ("x = 1",), ("y = 2", "z = [", "    1,")).task

    assert task.source.lines == ["LIMIT = 3", "x = 1", "y = 2"]
    assert task.target.span.of(task.source.lines) == ["x = 1"]
