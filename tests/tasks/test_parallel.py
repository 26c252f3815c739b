import json

import pytest

from tests.support.editor import VS_CODE, Refused


@pytest.fixture
def committed(git, write):
    write("a.py", "a = 1\n\nb = 1\n")
    write(".gitignore", "node_modules\n")
    write("node_modules/x", "lent\n")
    write(".git/hooks/post-checkout", "#!/bin/sh\ntouch ../hooked\n").chmod(0o755)
    git("add", ".")
    git("commit", "-m", "First")


@pytest.fixture
def start(new_editor, model):
    def start(**settings):
        options = {"review": "client", "questions": "client", "settings": settings}
        return new_editor().start(VS_CODE, initializationOptions=options)

    return start


async def until_they_are(editor, *states):
    while True:
        seen = len(editor.sent("tacit/tasksChanged"))
        tasks = (await editor.command("tacit.tasks"))["tasks"]
        if tuple(each["state"] for each in tasks) == states:
            return tasks
        await editor.until(lambda seen=seen: len(editor.sent("tacit/tasksChanged")) > seen)


async def test_tasks_work_apart_and_each_ends_as_a_suggestion(
    start, model, committed, git, tacit, home, project
):
    editor = await start()
    editor.open("a.py", "a = 1\n\nb = 1  # typed\n")
    model.will_call("edit_file", path="a.py", old="a = 1", new="a = 2")
    model.will_call("run_command", command="cat a.py node_modules/x")
    await editor.chat("/task set a")
    await until_they_are(editor, "needs input")
    model.will_call("edit_file", path="a.py", old="b = 1", new="b = 2")
    model.will_reply("Set b.")
    await editor.command("tacit.tasks", action="start", message="set b")

    await until_they_are(editor, "needs input", "finished")
    assert len(git("worktree", "list").split("\n")) == 2
    assert [each["state"] for each in json.loads(tacit("tasks", "--json").stdout)] == [
        "needs input",
        "finished",
    ]
    model.will_reply("Set a.")
    await editor.command(
        "tacit.answer", id=editor.sent("tacit/question")[0]["id"], choice="Allow once"
    )
    tasks = await until_they_are(editor, "finished", "finished")

    assert model.results[-1].startswith("a = 2\n\nb = 1  # typed\nlent\n")
    for each in tasks:
        await editor.accept(each["suggestion"])
        await editor.command("tacit.tasks", action="dismiss", id=each["id"])
    assert editor.text == "a = 2\n\nb = 2  # typed\n"
    assert not [
        *(home / "cache/tasks").iterdir(),
        *project.glob(".git/worktrees/*"),
        *home.rglob("hooked"),
    ]


async def test_a_task_waits_its_turn_and_one_that_is_stopped_or_fails_cleans_up(
    start, model, committed, git
):
    editor = await start(parallel_tasks=1)
    model.will_call("run_command", command="true")
    for message in ("first", "second"):
        await editor.command("tacit.tasks", action="start", message=message)
    first, _ = await until_they_are(editor, "needs input", "idle")

    await editor.command("tacit.tasks", action="cancel", id=first["id"])

    stopped, failed = await until_they_are(editor, "error", "error")
    assert (stopped["detail"], editor.sent("tacit/question")[-1]["choices"]) == (
        "You stopped it.",
        [],
    )
    assert "scripted no reply" in failed["detail"]
    assert len(git("worktree", "list").split("\n")) == 1


async def test_what_a_killed_editor_left_is_cleared_away(start, model, committed, git, tacit):
    editor = await start()
    model.will_call("run_command", command="true")
    await editor.chat("/task wait")
    await until_they_are(editor, "needs input")

    editor.process.kill()
    await editor.process.wait()

    assert "error        wait" in tacit("tasks").stdout
    assert not tacit("tasks").stdout
    assert len(git("worktree", "list").split("\n")) == 1


async def test_without_git_a_task_says_what_to_do(editor):
    with pytest.raises(Refused, match="use /agent"):
        await editor.chat("/task anything")


def test_a_task_runs_from_the_terminal(tacit, model, committed, project):
    model.will_call("run_command", command="echo 'c = 1' > c.py")
    model.will_reply("Made it.")

    done = tacit("tasks", "run", "make c", typing="y\ny\n")

    assert done.returncode == 0
    assert (project / "c.py").read_text() == "c = 1\n"
