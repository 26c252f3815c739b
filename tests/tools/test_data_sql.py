import sqlite3
from contextlib import closing

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.tools import sql
from tacit_ls.tools.data import query_sql

NAME = "my shop#1.db"
SHOP = """
    CREATE TABLE users (name, password, photo);
    INSERT INTO users VALUES ('Al', 'tr0ub4dor&3', x'00ff'), ('Bo', NULL, NULL);
    CREATE VIEW logins AS SELECT password AS word FROM users;
    CREATE VIRTUAL TABLE notes USING fts5(text);
    INSERT INTO notes VALUES ('red apple');
"""
COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)"


@pytest.fixture
def shop(project):
    with closing(sqlite3.connect(project / NAME)) as database:
        database.executescript(SHOP)
        yield database


@pytest.fixture
def ask(kit):
    async def ask(query, path=NAME):
        try:
            return await query_sql.run(kit, {"path": path, "query": query})
        except TacitError as error:
            return f"{error.code}: {error.message}"

    return ask


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("SELECT name, photo FROM users;", "name,photo\nAl,(2 bytes)\nBo,NULL\nRows: 2."),
        ("SELECT text FROM notes WHERE notes MATCH 'apple'", "text\nred apple\nRows: 1."),
        ("SELECT sum(value) AS n FROM json_each('[1, 2]')", "n\n3\nRows: 1."),
        ("SELECT name FROM pragma_table_info('logins')", "name\nword\nRows: 1."),
        ("PRAGMA user_version", "user_version\n0\nRows: 1."),
    ],
)
async def test_a_database_is_queried(shop, ask, query, shown):
    assert await ask(query) == shown


async def test_a_wrong_name_is_answered_with_the_right_ones(shop, ask):
    assert "users(name, password, photo)" in await ask("SELECT * FROM user")


@pytest.mark.parametrize("path", [NAME, "t.csv"])
@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM {table}",
        "WITH x AS (SELECT 1) UPDATE {table} SET name = 1 RETURNING name",
        "CREATE TEMP TABLE t (a)",
        "ATTACH '{project}/new.db' AS new",
        "VACUUM INTO '{project}/new.db'",
        "PRAGMA journal_mode = WAL",
        "PRAGMA user_version = 3",
        "PRAGMA query_only = OFF",
        "SELECT load_extension('{project}/none')",
    ],
)
async def test_only_reading_is_allowed(shop, ask, project, write, path, query):
    write("t.csv", "name,age\nAl,3\n")
    before, table = contents(project), "users" if path == NAME else "data"

    assert (await ask(query.format(project=project, table=table), path)).startswith("read_only")
    assert contents(project) == before


async def test_a_database_with_a_log_is_read_whole_and_gains_no_files(shop, ask, project):
    shop.executescript("PRAGMA journal_mode = WAL; INSERT INTO users (name) VALUES ('Cy')")

    for _ in ("in use", "closed"):
        before = contents(project)
        assert await ask("SELECT count(*) AS n FROM users") == "n\n3\nRows: 1."
        assert contents(project) == before
        shop.close()


@pytest.mark.parametrize(
    "query", ["SELECT lower(password) AS x FROM users", "SELECT * FROM logins"]
)
async def test_a_password_cannot_be_read_under_another_name(shop, ask, query):
    shown = await ask(query)

    assert "tr0ub" not in shown
    assert "password holds secrets" in shown


async def test_rows_values_and_time_are_bounded(shop, ask, monkeypatch):
    assert (await ask(f"{COUNTING} SELECT n FROM c")).count("\n") == 201
    assert "There are more" in await ask(f"{COUNTING} SELECT n FROM c")
    assert "There are more" in await ask(f"{COUNTING} SELECT hex(zeroblob(700)) FROM c LIMIT 2")
    assert "more" not in await ask(f"{COUNTING} SELECT n FROM c LIMIT 200")
    assert "too big" in await ask("SELECT randomblob(900000000)")
    monkeypatch.setattr(sql, "SECONDS", 0.05)
    assert (await ask(f"{COUNTING} SELECT max(n) FROM c")).startswith("too_slow")


async def test_a_staged_csv_file_is_a_table_whose_numbers_are_numbers(kit, ask):
    kit.stage.write("sales.csv", 'zip,"the ""sum"""\n01234,9\n01234,10.5\n99999,\n')

    shown = await ask('SELECT zip, max("the ""sum""") AS top FROM sales GROUP BY 1', "sales.csv")

    assert shown.startswith("zip,top\n01234,10.5\n99999,NULL\nRows: 2.")


async def test_numbers_that_sql_would_misread_come_with_a_warning(ask, write):
    write("data.csv", "item;price\ntea;1,5\njam;2\n")

    assert "price is text, as it holds '1,5'" in await ask(
        "SELECT sum(price) FROM data", "data.csv"
    )
    assert await ask("SELECT min(item) AS a FROM data", "data.csv") == "a\njam\nRows: 1."


async def test_so_do_local_dates_and_a_row_of_totals(ask, write):
    write("t.csv", "item,day,n\ntea ,31.01.2024,1\nTotal,,1\n")

    shown = await ask("SELECT day FROM data WHERE item = 'tea'", "t.csv")

    assert shown.startswith("day\n31.01.2024\n")
    assert "sort as text" in shown
    assert "may be the sum of the others" in shown


async def test_other_files_are_refused_with_the_reason(ask, write):
    write("broken.db", b"SQLite format 3\0" + b"x" * 200)

    assert (await ask("SELECT 1", "broken.db")).startswith("unreadable")
    assert (await ask("SELECT 1", "none.db")).startswith("no_such_file")
    assert (await ask("SELECT 1", "../other.db")).startswith("outside_workspace")
