"""Stores of earlier releases, which are in `stores/`, and of later ones."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tacit_ls.assistant.health import checkup
from tacit_ls.assistant.lessons import archive
from tacit_ls.assistant.lessons.forgetting import Selection
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.memory import store
from tacit_ls.workspace.repository import Repository
from tests.support.history import logging_edits, worked
from tests.support.releases import RELEASES, add_a_migration, revision_of


@pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)
async def test_every_releases_store_opens_whole_and_its_lessons_act(
    release, home, git, write, observations, user
):
    expected = json.loads((release / "expected.json").read_text())
    exported = [json.loads(line) for line in (release / "export.jsonl").read_text().splitlines()]
    git("remote", "add", "origin", expected["remote"])
    write(".tacit/lessons.toml", (release / "lessons.toml").read_bytes())
    home.mkdir(exist_ok=True)
    shutil.copy(release / "memory.db", home)

    for then, now in zip(exported, observations(), strict=True):
        assert then.items() <= now.items()
    found = await user.editor.lessons()
    for lesson in expected["lessons"]:
        assert any(lesson.items() <= each.items() for each in found), lesson
    assert await user.gets("print(user)") == "log.info(user)"
    assert await user.gets("print(user)", name="scripts/run.py") == "print(user)"


def test_a_backup_precedes_a_migration_and_stays_at_its_revision_through_forgetting(
    home, project, observations, monkeypatch, tmp_path
):
    worked(project, *logging_edits(range(2)))
    before, old = observations(), store.MIGRATIONS.revision
    assert not (home / "backups").exists()
    new = add_a_migration(store, tmp_path, monkeypatch)

    assert observations() == before

    [backup] = (home / "backups").iterdir()
    assert (revision_of(backup), revision_of(home / "memory.db")) == (old, new)
    assert backup.stat().st_mode & 0o077 == 0
    assert archive.restore_store(backup)[1] == len(before)
    with closing(archive.open_lessons(project)) as lessons:
        lessons.forget_observations(Selection("item_1"))
    assert not [each for each in home.rglob("*.db*") if b"item_1" in each.read_bytes()]
    assert revision_of(backup) == old
    assert archive.restore_store(backup)[1] == len(before) // 2


def test_without_a_backup_nothing_is_migrated(home, project, monkeypatch, tmp_path):
    worked(project, *logging_edits([1]))
    before = (home / "memory.db").read_bytes()
    add_a_migration(store, tmp_path, monkeypatch)
    (home / "backups").write_text("in the way")

    with pytest.raises(TacitError, match="cannot be written"):
        worked(project, *logging_edits([2]))

    assert (home / "memory.db").read_bytes() == before


@pytest.mark.parametrize("revision", ["0099", "0000a1b2c3"])
async def test_a_later_releases_store_is_used_as_it_is_and_the_user_hears_once(
    revision, home, project, user, observations
):
    worked(project, *logging_edits([1]))
    with closing(sqlite3.connect(home / "memory.db")) as database:
        database.executescript(
            "ALTER TABLE observations ADD novelty; UPDATE observations SET kind = 'novel';"
            f"UPDATE alembic_version SET version_num = '{revision}'"
        )

    for number in range(2):
        await user.editor.reject(await user.ask(f"send({number})"))

    [told] = user.editor.messages()
    assert "newer version" in told
    assert [each["kind"] for each in observations()] == ["novel"] * 3 + [
        "suggested",
        "rejected",
    ] * 2
    assert revision_of(home / "memory.db") == revision
    assert [*checkup.examine_memory(Home.find(), Repository(project))][-1].text in told
