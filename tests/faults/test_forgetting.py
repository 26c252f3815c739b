"""Forgetting leaves no trace in `backups/`, and loses nothing else there."""

import errno
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tacit_ls.assistant.lessons import archive, forgetting
from tacit_ls.assistant.lessons.forgetting import Selection
from tacit_ls.errors import TacitError
from tacit_ls.home import Home, write_private
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.privacy.mask import Mask
from tests.support.history import logging_edits, worked


@pytest.fixture
def backup(home, project):
    worked(project, *logging_edits(range(2)))
    with closing(Store(home / "memory.db")) as store:
        store.append(["path:elsewhere"], [Observation(kind="accepted", target="okapi item_0")])
    return archive.back_up_store(None)[0]


@pytest.fixture
def damaged(backup):
    file = backup.with_name("damaged-memory.db")
    file.write_bytes(b"\xff\x00 a Quokka \x00")
    return file


@pytest.fixture
def note(project):
    with closing(archive.open_lessons(project)) as lessons:
        return lessons.add(Mask(), note="Never feed the zebracorn.").id


def forget(project, text):
    with closing(archive.open_lessons(project)) as lessons:
        return lessons.forget_observations(Selection(text))


@pytest.mark.parametrize(
    "later",
    ["", "ALTER TABLE observations ADD novelty; UPDATE alembic_version SET version_num = '0099'"],
)
def test_a_backup_loses_only_what_is_forgotten(later, backup, project, observations):
    with closing(sqlite3.connect(backup)) as database:
        database.executescript(later)
    made = backup.stat().st_mtime_ns

    forget(project, "item_1")
    left = observations()

    assert b"item_1" not in backup.read_bytes()
    assert ([*backup.parent.iterdir()], backup.stat().st_mtime_ns) == ([backup], made)
    assert archive.restore_store(backup)[1] == len(left) + 1
    assert observations() == left != []


def test_another_repository_keeps_the_same_text(backup, project):
    forget(project, "item_0")

    assert backup.read_bytes().count(b"item_0") == 1
    assert b"okapi item_0" in backup.read_bytes()


def test_what_only_a_backup_holds_is_forgotten_too(backup, project, home, tacit):
    worked(project, *logging_edits([7]))
    archive.restore_store(backup)
    archive.back_up_store(None)  # Its free pages may hold what the restoring deleted.

    done = tacit("memory", "forget", "item_7", "-y")

    assert "found only in backups" in done.stdout
    assert [b"item_7" in each.read_bytes() for each in backup.parent.iterdir()] == [False] * 3


def test_forgetting_nothing_deletes_nothing(backup, damaged, project):
    write_private(run := Home.find().runs_folder / "run.jsonl", "{}")
    before = {each: each.read_bytes() for each in (backup, damaged, run)}

    forget(project, "nothingmatches")

    assert {each: each.read_bytes() for each in before} == before


@pytest.mark.parametrize("text", ["item_1", "QUOKKA"])
def test_a_damaged_store_that_may_hold_it_is_named_and_deleted(text, backup, damaged, tacit):
    asked = tacit("memory", "forget", text, typing="n\n")
    assert f"This also deletes {damaged}" in asked.stderr
    assert damaged.exists()

    assert f"Deleted {damaged}" in tacit("memory", "forget", text, "-y").stderr
    assert [*backup.parent.iterdir()] == [backup]


def test_forgetting_a_lesson_asks_on_a_terminal_but_not_in_a_script(note, damaged, project, tacit):
    ours, theirs = pytest.importorskip("pty").openpty()
    os.write(ours, b"n\n")
    command = [sys.executable, "-m", "tacit_ls", "lessons", "forget", note]
    asked = subprocess.run(command, cwd=project, stdin=theirs, capture_output=True, text=True)
    os.close(ours)
    os.close(theirs)
    assert f"This also deletes {damaged}" in asked.stderr
    assert damaged.exists()

    done = tacit("lessons", "forget", note)

    assert (done.returncode, f"Deleted {damaged}" in done.stderr) == (0, True)


async def test_an_editor_is_told_what_was_deleted(note, backup, damaged, editor):
    await editor.lessons("forget", id=note)

    assert any(f"Deleted {damaged}" in each for each in editor.messages())
    assert b"zebracorn" not in backup.read_bytes()


def test_any_later_forget_finishes_one_that_failed(note, backup, project, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, closing(archive.open_lessons(project)) as lessons:
        patch.setattr(forgetting, "prune", full)
        with pytest.raises(TacitError, match=r"run this again.*No space left"):
            lessons.forget(note)
    assert b"zebracorn" in backup.read_bytes()

    forget(project, "nothingmatches")

    assert b"zebracorn" not in backup.read_bytes()
    assert not Home.find().forgetting_file.exists()
