"""A disk that is full, or a home that cannot be written."""

import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from tacit_ls.assistant.lessons.archive import open_lessons
from tests.support.completing import can_fill
from tests.support.damage import goes_on_working
from tests.support.history import logging_edits, worked
from tests.support.user import User

resource = pytest.importorskip("resource")
TACIT = (sys.executable, "-m", "tacit_ls")


def leave_room(pid, size):
    """Past it no file of that process can be written, as if the disk were full."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a running process")
@pytest.mark.parametrize("is_fresh", [True, False])
async def test_on_a_full_disk_editing_goes_on_and_with_room_recording_resumes(
    is_fresh, user, editor, model, observations
):
    can_fill(model)
    if not is_fresh:
        await user.teaches_logging()
    earlier = len(editor.messages())
    leave_room(editor.process.pid, 0)

    await goes_on_working(user)
    assert await user.gets("print(config)") == ("print(config)" if is_fresh else "log.info(config)")

    [told] = editor.messages()[earlier:]
    assert "File too large. Check that the disk has room" in told  # The system's words.
    leave_room(editor.process.pid, resource.RLIM_INFINITY)
    kept = await user.keeps("send(config)")
    kinds = [each["kind"] for each in observations() if each["suggestion"] == kept["id"]]
    assert kinds[:2] == ["suggested", "accepted"]
    assert editor.messages()[earlier:] == [told]


async def test_a_home_that_cannot_be_made_stops_no_editing(
    new_editor, model, tacit, write, monkeypatch
):
    can_fill(model)
    monkeypatch.setenv("TACIT_HOME", str(write("../taken", "a file") / "home"))
    user = User(await new_editor().start(), model)

    await goes_on_working(user)

    [told] = user.editor.messages()
    assert "set TACIT_HOME" in told
    assert "Nothing can be recorded" in tacit("doctor").stdout
    for words in ("memory export", "memory restore old.db", "lessons add Hello"):
        done = tacit(*words.split())
        assert (done.returncode, done.stderr.count("\n"), done.stderr[:6]) == (1, 1, "error:")


@pytest.mark.skipif(not shutil.which("bwrap"), reason="root can write all but a read-only mount")
def test_in_a_read_only_home_what_was_learned_still_acts(home, project, model, write):
    worked(project, *logging_edits(range(3)))
    with closing(open_lessons(project)) as lessons:
        lessons.all()
    file = write("a.py", "def task(items):\n    pass\n")
    model.will_write("    print(items)")
    mounts = ("bwrap", "--dev-bind", "/", "/", "--ro-bind", home, home)

    command = [*mounts, *TACIT, "edit", "a.py:2", "report", "--yes"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)

    assert (done.returncode, file.read_text()) == (0, "def task(items):\n    log.info(items)\n")
    assert done.stderr.count("memory.db cannot be written") == 1
    assert "Traceback" not in done.stderr


def test_a_full_disk_never_cuts_a_source_file_short(project, model, write):
    file = write("a.py", before := "a = 1\n" + "# and more\n" * 500)
    model.will_write("a = 2")

    done = subprocess.run(
        ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *TACIT, "edit", "a.py:1", "two", "--yes"],
        cwd=project,
        capture_output=True,
        text=True,
    )

    assert (done.returncode, file.read_text(), [*project.iterdir()]) == (1, before, [file])
    assert "a.py cannot be written" in done.stderr
    assert "Traceback" not in done.stderr
