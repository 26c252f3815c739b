"""The team's store from one release to the next, and when it is damaged."""

import json
import shutil
import time
from contextlib import closing

import pytest
import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.memory.team import database as opening
from tacit_ls.memory.team import erasing
from tacit_ls.memory.team.backups import restore
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.people import People
from tests.support import damage
from tests.support.releases import RELEASES, add_a_migration, revision_of

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)


@pytest.fixture
def file(home):
    home.mkdir(exist_ok=True)
    return shutil.copy(RELEASES[-1] / "team.db", home / "team.db")


@each_release
async def test_every_releases_store_still_knows_its_keys_and_lessons(release, home, new_node):
    expected = json.loads((release / "expected.json").read_text())
    home.mkdir(exist_ok=True)
    shutil.copy(release / "team.db", home)

    client = (await new_node()).client(key=expected["key"])

    found = (await client.get("/v1/lessons", params={"state": "active"})).json()
    assert [each["id"] for each in found] == expected["team_lessons"]
    assert found[0]["votes"][0]["user"] == "ann"


@each_release
def test_every_releases_backup_restores(release, database):
    restore(database, release / "team.jsonl.gz")

    assert [each.name for each in People(database).keys()] == ["ann"]  # noqa: SIM118


@pytest.mark.parametrize(
    "delete",
    [
        lambda database: erasing.erase(database, "ann", None),
        lambda database: erasing.expire(database, time.time() + 60),
    ],
    ids=["erasing", "retention"],
)
def test_a_backup_precedes_a_migration_and_goes_with_a_deletion(
    delete, file, home, tmp_path, monkeypatch
):
    old, new = revision_of(file, "team_version"), add_a_migration(opening, tmp_path, monkeypatch)

    with closing(Database(None, file)) as database:
        erasing.expire(database, 0)
        [backup] = (home / "team-backups").iterdir()
        assert [revision_of(each, "team_version") for each in (backup, file)] == [old, new]
        assert b"ann" in backup.read_bytes()

        delete(database)

    assert not backup.exists()


def test_a_migration_that_fails_changes_nothing(
    database, database_url, home, tmp_path, monkeypatch
):
    database.check()
    add_a_migration(opening, tmp_path, monkeypatch, then="raise RuntimeError('half way')")

    with closing(Database(database_url, home / "team.db")) as later, pytest.raises(RuntimeError):
        later.check()

    with database.transaction(writes=False) as connection:
        columns = sql.inspect(connection).get_columns("observations")
    assert "novelty" not in [each["name"] for each in columns]


@pytest.mark.parametrize("harm", [damage.garbage, damage.empty, damage.one_page])
def test_a_damaged_store_is_named_and_kept(harm, file):
    harm(file)
    damaged = damage.bytes_of(file)

    with closing(Database(None, file)) as database, pytest.raises(TacitError, match="is damaged"):
        database.secret()

    assert damage.bytes_of(file) == damaged
