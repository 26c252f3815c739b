"""These run on every system. Where one cannot be had, its rule is tried on its kind of path."""

import asyncio
import os
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from filelock import FileLock, Timeout

from tacit_ls.errors import TacitError
from tacit_ls.privacy.files import is_secret_name
from tacit_ls.text.document import Document
from tacit_ls.text.uris import identity, without_host, written_path
from tacit_ls.tools.approvals import is_covered
from tacit_ls.workspace import programs
from tacit_ls.workspace.files import write_file
from tacit_ls.workspace.programs import changed_by_cmd, find_program, quoted
from tacit_ls.workspace.removal import remove
from tacit_ls.workspace.sandbox.process import run_outside
from tacit_ls.workspace.spelling import ignores_case, is_on_another_drive, is_possible
from tests.tools.conftest import new_kit, use  # noqa: F401

PYTHON = quoted(sys.executable)
# A child holds a lock for as long as it lives, and its parent ends as soon as it does hold it.
LEAVES_A_CHILD = """
import subprocess, sys
holding = "import filelock, sys, threading; lock = filelock.FileLock(sys.argv[1]); lock.acquire(); print(flush=True); threading.Event().wait(60)"
subprocess.Popen([sys.executable, "-c", holding, sys.argv[1]], stdout=subprocess.PIPE).stdout.readline()
"""


@pytest.fixture
def kit(new_kit):  # noqa: F811
    return new_kit(sandbox="none")


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("file:///c%3A/My%20Code/caf%C3%A9.py", r"C:\My Code\café.py"),
        ("file:///C:/src/a.py", r"C:\src\a.py"),
        ("file:/C:/src/a.py", r"C:\src\a.py"),
        ("file://C:/src/a.py", r"C:\src\a.py"),
        ("file://LOCALHOST/C:/src/a.py", r"C:\src\a.py"),
        ("file:///c%3A", "C:\\"),
        ("file://server/share/a.py", r"\\server\share\a.py"),
        ("file:////server/share/a.py", r"\\server\share\a.py"),
        ("file://wsl%24/Ubuntu/a.py", r"\\wsl$\Ubuntu\a.py"),
    ],
)
def test_each_editors_uri_for_a_windows_file_is_read(uri, path):
    path = PureWindowsPath(path)
    assert PureWindowsPath(written_path(uri, has_drives=True)) == path
    assert PureWindowsPath(written_path(path.as_uri(), has_drives=True)) == path


def test_on_a_mac_an_accent_is_the_same_composed_or_not(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert identity("file:///p/caf%C3%A9.py") == identity("file:///p/cafe%CC%81.py")


def test_sqlite_is_given_a_share_in_the_form_that_it_takes(write):
    assert without_host(PureWindowsPath(r"\\nas\home\a.db")) == "file:////nas/home/a.db"
    with closing(sqlite3.connect(without_host(file := write("a #1.db", "")), uri=True)) as db:
        db.execute("CREATE TABLE made (x)")
    assert file.stat().st_size


def test_no_other_name_for_a_private_file_is_public():
    aliases = (".ENV", ".env.", "id.pem ", "id.pem. .", ".env::$DATA", "c:/p/.netrc:hidden")
    folders = (".GIT", ".git.", ".git ", "GIT~1", ".git::$INDEX_ALLOCATION", ".ſsh")
    assert all(map(is_secret_name, (*aliases, *(f"p/{each}/config" for each in folders))))
    assert is_secret_name("notes:old.pem")
    assert not any(map(is_secret_name, ("../git/a.py", "c:/p/.github/a.yml", ".env.example")))


def test_names_that_windows_would_not_make_a_file_of_are_known():
    odd = ("NUL", "src/con.py", "Com1.tar.gz", "a.py:stream", "a.py.", "a /b.py", "what?.md")
    assert not any(is_possible(PureWindowsPath("C:/p", each)) for each in odd)
    assert all(is_possible(PurePosixPath("/p", each)) for each in odd)
    plain = ("console.py", "../p/.github/a.yml", "com10", "a b/c.d.e", "auxiliary/nul_check.c")
    assert all(is_possible(PureWindowsPath("C:/p", each)) for each in plain)


def test_a_share_that_a_model_names_is_not_looked_for():
    root = PureWindowsPath("c:/project")
    assert is_on_another_drive(root / "//host/share/a.py", root)
    assert not is_on_another_drive(root / "C:/Project/a.py", root)


def test_the_disk_is_asked_whether_it_ignores_case(project):
    assert ignores_case(project) == project.with_name("PROJECT").exists()


async def test_where_case_is_ignored_the_agent_cannot_miss_typing_or_write_a_file_twice(
    new_kit,  # noqa: F811
    use,  # noqa: F811
    write,
    monkeypatch,
):
    monkeypatch.setattr("tacit_ls.workspace.stage.ignores_case", lambda _: True)
    kit = new_kit()
    kit.stage.workspace.buffers.open(Document(write("src/Café.py", "saved\n").as_uri(), "typed\n"))

    assert "typed" in await use("read_file", kit, path="SRC/cafe\u0301.py")
    await use("write_file", kit, path="Src/New/a.py", content="first\n")
    await use("write_file", kit, path="src/new/A.py", content="second\n")

    assert {name: each.text for name, each in kit.stage.changes.items()} == {
        "src/New/a.py": "second\n"
    }


def test_a_program_is_never_taken_from_the_current_folder(project, write, monkeypatch):
    for name in ("git", "git.exe", "git.bat"):
        write(name, "").chmod(0o755)
    monkeypatch.chdir(project)

    assert find_program("git", os.pathsep.join(["", ".", str(project.parent)])) is None
    assert find_program("git", str(project))


def test_on_windows_a_script_is_found_and_its_arguments_stay_text(project, write, monkeypatch):
    monkeypatch.setattr(programs, "IS_WINDOWS", True)
    for name in ("npm", "npm.cmd"):  # The first is for bash.
        write(name, "").chmod(0o755)

    npm = find_program("npm", str(project))

    assert npm == str(project / "npm.cmd")
    assert changed_by_cmd(npm, ["run", "a b", "x&marker"]) == "x&marker"
    assert changed_by_cmd("git.exe", ["x&marker"]) is None
    assert [quoted("tests/a.py::b"), quoted("R&D/a b.py")] == ["tests/a.py::b", '"R&D/a b.py"']


def test_an_approval_covers_nothing_that_this_shell_would_expand():
    assert not is_covered(
        "npm test %TOKEN%" if os.name == "nt" else "npm test $TOKEN", ["npm test"]
    )


async def test_a_command_keeps_its_quotes_and_accents_and_its_writes_are_staged(
    kit,
    use,  # noqa: F811
    write,
):
    write("a b.txt", "café")
    write("node_modules/left/index.js", "").chmod(0o444)
    code = (
        "print(t := open('a b.txt', 'rb').read().decode()); open('out.txt', 'wb').write(t.encode())"
    )

    said = await use("run_command", command=f'{PYTHON} -c "{code}"')
    await kit.sandbox.close()

    assert said.startswith("café\nExit code 0.")
    assert {name: each.text for name, each in kit.stage.changes.items()} == {"out.txt": "café"}
    assert kit.stage.exists("node_modules/left/index.js")


async def test_a_commands_children_end_with_it_even_after_it_has_exited(project):
    lock = project / "held.lock"

    finished = await run_outside([sys.executable, "-c", LEAVES_A_CHILD, str(lock)], project, 60)

    assert finished.code == 0, finished.output
    with FileLock(lock, timeout=20):
        pass


async def test_a_command_ends_when_tacit_is_killed(project):
    lock = project / "held.lock"
    starting = f"""
import asyncio, os, pathlib, sys
from tacit_ls.workspace.sandbox.process import Process
async def main():
    code = {LEAVES_A_CHILD + "print('held', flush=True); import threading; threading.Event().wait(60)"!r}
    process = await Process.start([sys.executable, "-c", code, {str(lock)!r}], pathlib.Path(), os.environ)
    while "held" not in process.output and not await process.has_ended(0.02):
        pass
    print(process.output.strip(), flush=True)
    await process.has_ended(60)
asyncio.run(main())
"""
    tacit = await asyncio.create_subprocess_exec(sys.executable, "-c", starting, stdout=-1)
    assert (await tacit.stdout.readline()).strip() == b"held"
    with pytest.raises(Timeout):
        FileLock(lock).acquire(blocking=False)

    tacit.kill()
    await tacit.wait()

    with FileLock(lock, timeout=20):
        pass


async def test_a_program_that_is_missing_is_named(project):
    try:
        said = (await run_outside(["no-such-program"], project, 60)).output
    except TacitError as error:
        said = error.message
    assert "no-such-program" in said


def test_read_only_files_do_not_keep_a_scratch_folder(project, write):
    for name in ("alone.txt", "folder/inner/a.txt"):
        write(name, "").chmod(0o444)

    remove(project / "alone.txt")
    remove(project / "folder")

    assert not [*project.iterdir()]


def test_a_file_is_written_though_another_program_is_reading_it(write):
    reader = (file := write("a.py", "old\n")).open("rb")
    threading.Timer(0.03, reader.close).start()

    write_file(file, "new\n")

    assert file.read_bytes() == b"new\n"


def test_words_reach_a_command_as_typed_and_leave_it_as_utf_8(tacit, write):
    write("a.py", "")
    note = "Write 日本語 for $PATH, %PATH% and $$"

    assert tacit("lessons", "add", note).returncode == 0

    assert note in tacit("lessons").stdout
