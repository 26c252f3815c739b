import shutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tacit_ls.assistant.lessons.archive import export_lines, import_lines
from tacit_ls.errors import TacitError
from tacit_ls.memory import schema
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.workspace.git_config import normalise_remote
from tacit_ls.workspace.repository import Repository


@pytest.fixture
def record(home):
    def record(folder, **fields):
        with closing(Store(home / "memory.db")) as store:
            store.append(
                Repository(folder).checkout().keys, [Observation(kind="accepted", **fields)]
            )

    return record


def test_the_migrations_build_the_schema_privately_and_in_wal_mode(home):
    with closing(Store(home / "memory.db")) as store, store.transaction(writes=False) as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert {path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == {0}


def test_a_repository_keeps_its_memory_as_it_grows_moves_and_is_cloned(
    project, tmp_path, record, observations, git
):
    record(project)
    git("commit", "--allow-empty", "-m", "First")
    record(project)
    git("remote", "add", "origin", "https://me:token@Example.com/team/shop.git")
    record(project)
    git("worktree", "add", tmp_path / "worktree")
    for name, remote in [
        ("clone", "git@example.com:team/shop"),
        ("fork", "git@example.com:rival/shop"),
    ]:
        git("clone", project, tmp_path / name)
        git("remote", "set-url", "origin", remote, cwd=tmp_path / name)
    shutil.copytree(project, tmp_path / "moved")
    (project / "sub").mkdir()

    counts = {
        name: len(observations(tmp_path / name))
        for name in ("project/sub", "worktree", "clone", "moved", "fork")
    }

    assert counts == {"project/sub": 3, "worktree": 3, "clone": 3, "moved": 3, "fork": 0}


def test_a_remote_loses_its_protocol_and_its_credentials():
    spellings = [
        "ssh://git@host:2222/a/b.git",
        "git@host:a/b.git",
        "https://u:p%40@HOST/a/b/",
        "host:/a/b",
    ]

    assert set(map(normalise_remote, spellings)) == {"host/a/b"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_export_is_imported_whole_and_only_once(
    project, tmp_path, record, monkeypatch, encoding
):
    record(project, target="é\u2028\r\n", prompt=[{"role": "user", "content": "x"}])
    record(project, time="2001-01-01T00:00:00+02:00")
    exported = list(export_lines(project))
    content = "\r\n".join([*exported, "", exported[0]]).encode(encoding)
    monkeypatch.setenv("TACIT_HOME", str(tmp_path / "another"))

    assert import_lines(project, content) == (2, 1)
    assert import_lines(project, content) == (0, 3)
    assert list(export_lines(project)) == exported
    assert '"time": "2000-12-31T22:00:00Z"' in exported[0]


GOOD = '{"format": 1, "id": "a", "kind": "novel", "time": "2020-01-01T00:00:00Z", "mood": "password=\'hunter22\'"}'


def test_an_import_keeps_what_it_does_not_know_and_masks_secrets(project, observations):
    import_lines(project, GOOD.encode())

    assert [(each["kind"], each["details"]) for each in observations()] == [
        ("novel", {"mood": "password='__SECRET_1__'"})
    ]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("{", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"format": 1}', "no `id`"),
        (GOOD.replace("1,", "2,"), "format 2"),
        (GOOD.replace("2020", "x"), "`time`"),
        (GOOD.replace("2020", "0001").replace("Z", "+02:00"), "`time`"),
    ],
)
def test_one_bad_line_imports_nothing(project, observations, bad, reason):
    with pytest.raises(TacitError, match=f"Line 2 .*{reason}"):
        import_lines(project, f"{GOOD}\n{bad}\n".encode())
    assert observations() == []


def test_a_path_that_is_not_utf_8_is_stored_as_nearly_as_it_can_be(project, observations):
    import_lines(project, GOOD.replace('"mood"', '"path": "caf\\udce9.py", "mood"').encode())

    assert [each["path"] for each in observations()] == ["caf?.py"]
