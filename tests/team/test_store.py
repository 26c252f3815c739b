import contextlib
import gzip
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tacit_ls.errors import TacitError
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.team import erasing, recall, schema, uploads
from tacit_ls.memory.team.backups import back_up, restore
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.ledger import open_ledger
from tacit_ls.memory.team.meanings import Meanings
from tacit_ls.memory.team.people import People
from tacit_ls.memory.team.usage import Used, add_usage
from tacit_ls.team import voting
from tacit_ls.team.keys import NewKey, create_key
from tacit_ls.team.lesson import Share

SHOP = "git.example.com/acme/shop"


def join(database, name):
    """A member who has one of everything, each marked with their name."""
    key = create_key(People(database), NewKey(name=name), ["standard"], None)[1]
    evidence = [{"path": f"{name}.py"}]
    with open_ledger(database, writes=True) as ledger:
        for note in ("Amounts are in cents.", f"Only {name} says so."):
            shared = Share(repository=SHOP, lesson={"note": note}, evidence=evidence)
            lesson = ledger.get(voting.share(ledger, key.user, shared))
            if "cents" in note:
                voting.decide(ledger, key.user, lesson, "approve")
    uploads.keep(database, key.user, SHOP, [Observation(kind="rejected", reason=name)], ())
    add_usage(database, {(int(time.time()), key.user, "completions"): Used(requests=1)})
    return key


def rows(database, *without):
    with database.transaction(writes=False) as connection:
        return {
            name: sorted(map(repr, connection.execute(table.select())))
            for name, table in schema.metadata.tables.items()
            if name not in without
        }


def test_the_migrations_build_exactly_the_schema(database):
    def is_ours(name, kind, _):
        return kind != "table" or not name.startswith(("recall_words", "team_version"))

    with database.transaction(writes=False) as connection:
        options = {"include_name": is_ours, "version_table": "team_version"}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_nothing_is_left_of_an_erased_user(database, home):
    gone = join(database, "zebedee")
    join(database, "ann")

    erasing.erase(database, "zebedee", None)

    left = str(rows(database)).encode() + b"".join(
        each.read_bytes() for each in home.glob("team.db*")
    )
    assert not [each for each in ("zebedee", gone.user, gone.id) if each.encode() in left]
    assert b"Only ann says so." in left
    assert b"Amounts are in cents." in left
    with pytest.raises(TacitError, match="was erased"):
        uploads.keep(database, gone.user, SHOP, [], ())


def test_retention_takes_all_that_is_old_but_active_lessons(database):
    join(database, "ann")
    before = rows(database)
    assert erasing.expire(database, time.time() - 60) == 0
    assert rows(database) == before

    assert erasing.expire(database, time.time() + 60) == 1

    counts = {name: len(each) for name, each in rows(database).items()}
    wanted = {"usage": 0, "observations": 0, "audit": 1, "lessons": 1, "votes": 1, "keys": 1}
    assert wanted.items() <= counts.items()


def test_a_backup_restores_on_the_other_database(database, postgres, tmp_path):
    join(database, "ann")
    secret, file = database.secret(), tmp_path / "backup"
    back_up(database, file)
    url = None if database.is_postgres else postgres.new_database()

    with contextlib.closing(Database(url, tmp_path / "other.db")) as other:
        join(other, "bob")
        restore(other, file)

        derived = ("facts", "audit", "recall")
        assert rows(other, *derived) == rows(database, *derived)
        with other.transaction(writes=False) as connection:
            assert recall.by_words(connection, SHOP, "an amount", 5) == ["Amounts are in cents."]
    assert secret.encode() not in gzip.decompress(file.read_bytes())
    assert file.stat().st_mode & 0o077 == 0


def test_a_damaged_backup_changes_nothing(database, tmp_path):
    join(database, "ann")
    back_up(database, file := tmp_path / "backup")
    join(database, "bob")
    whole, before = file.read_bytes(), rows(database)
    lines = gzip.decompress(whole).splitlines(keepends=True)

    for content in (
        b"",
        b"hello",
        whole[:-20],
        gzip.compress(b"".join(lines[:-1])),
        gzip.compress(b"".join([*lines[:2], *lines[1:]])),
    ):
        file.write_bytes(content)
        with pytest.raises(TacitError, match="Nothing was changed"):
            restore(database, file)
        assert rows(database) == before


def test_a_rare_word_outranks_common_ones(database):
    texts = [f"Use the logger for job{at}." for at in range(400)] + ["Cache the invoices."]
    with database.transaction(writes=True) as connection:
        recall.add(database, connection, [(each, SHOP, each) for each in texts])
        found = recall.by_words(connection, SHOP, "use a logger for an invoice", 5)
        assert recall.by_words(connection, "other/one", "invoice", 5) == []
    assert (found[0], len(found)) == ("Cache the invoices.", 5)


def test_recall_outlives_its_connection(postgres, tmp_path):
    with contextlib.closing(Database(postgres.new_database(), tmp_path)) as database:
        join(database, "ann")
        found = recall.search(database, SHOP, "an amount", 5)
        with database.transaction(writes=False) as connection:
            connection.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )

        assert recall.search(database, SHOP, "an amount", 5) == found
    assert found == (["Amounts are in cents."], ["Amounts are in cents."])


def test_two_rare_words_together_outrank_two_common_ones(database):
    counts = {"invoice": 130, "refund": 140, "logger": 300, "queue": 310}
    texts = [f"{word} {at}" for word, count in counts.items() for at in range(count)]
    texts += [f"logger queue {at}" for at in range(200)] + ["Refund an invoice."]
    with database.transaction(writes=True) as connection:
        recall.add(database, connection, [(each, SHOP, each) for each in texts])

    assert recall.search(database, SHOP, " ".join(counts), 5)[0][0] == "Refund an invoice."


def test_without_the_right_to_add_pgvector_it_says_what_to_do(postgres, tmp_path, caplog):
    url = postgres.new_database()
    owners = Database(url, tmp_path)
    with contextlib.closing(owners), owners.transaction(writes=True) as connection:
        connection.exec_driver_sql("CREATE ROLE plain LOGIN IN ROLE pg_read_all_data")
    caplog.set_level("INFO", "tacit")
    with contextlib.closing(Database(url.replace("tacit@", "plain@"), tmp_path)) as database:
        assert not Meanings(database, "model", 2).prepare()
    assert "CREATE EXTENSION vector" in caplog.records[-1].fields["advice"]
