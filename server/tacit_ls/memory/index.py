"""What is derived from one repository's Observations. It is a cache, and may be wiped at any time.

It holds entries, each found by its key, by its source, or by its marks, which are plain words.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.memory.damage import damaged_cache, damaged_folder
from tacit_ls.memory.database import DatabaseFile

# Part of the file's name, so that two releases never read each other's. Raise it with any change
# to these tables or to what learning puts in them.
_VERSION = 2
_TABLES = (
    "TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "TABLE entries (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL,"
    " key TEXT NOT NULL, source TEXT NOT NULL, time TEXT NOT NULL, body TEXT NOT NULL,"
    " vector BLOB)",
    "INDEX by_key ON entries (kind, key)",
    "INDEX by_source ON entries (source, kind)",
    "INDEX by_time ON entries (kind, time)",
    "INDEX without_vector ON entries (kind, number) WHERE vector IS NULL",
    "VIRTUAL TABLE marks USING fts5(words)",
)
_COLUMNS = "number, kind, key, source, time, body"


@dataclass(frozen=True)
class Entry:
    number: int
    kind: str
    key: str
    source: str
    time: str
    body: str


class Index:
    """Every method blocks, and any thread may call it."""

    def __init__(self, folder: Path, repository: str) -> None:
        self.file = folder / f"{_in_a_name(repository)}-{_VERSION}.db"
        self._database = _cache(self.file)

    @contextmanager
    def open(self, *, writes: bool = False) -> Iterator["Entries"]:
        """One process writes at a time, and readers never wait. After damage it is empty."""
        with self._database.transaction(writes=writes) as connection:
            yield Entries(connection)

    def close(self) -> None:
        self._database.close()


def wipe(folder: Path, repository: str) -> None:
    """Empty the files in place, whichever release made them: editors may have them open."""
    for file in folder.glob(f"{_in_a_name(repository)}-*.db"):
        try:
            with closing(_cache(file)) as database:
                with database.transaction(writes=True) as connection:
                    _empty(connection)
                database.scrub()
        except TacitError as error:
            if error.code != "cache_damaged":
                raise


def _in_a_name(repository: str) -> str:
    """An id may have been imported, and hold anything."""
    return quote(repository, safe="")


def _cache(file: Path) -> DatabaseFile:
    damaged = partial(damaged_cache, "cache of lessons", file.parent)
    return DatabaseFile(file, _create, damaged, damaged_folder(file.parent), is_a_cache=True)


def _create(engine: sql.Engine) -> None:
    if not sql.inspect(engine).get_table_names():
        with engine.execution_options(writes=True).begin() as connection:
            for table in _TABLES:
                connection.exec_driver_sql(f"CREATE {table}")


def _empty(connection: sql.Connection) -> None:
    tables = connection.exec_driver_sql(
        "SELECT name, sql FROM sqlite_master WHERE type = 'table'"
    ).all()
    searched = [name for name, definition in tables if "fts5" in definition]
    for name, _ in tables:
        if not name.startswith(("sqlite_", *(f"{each}_" for each in searched))):
            connection.exec_driver_sql(f'DELETE FROM "{name}"')
    for name in searched:  # FTS5 keeps deleted words until it is rebuilt.
        connection.exec_driver_sql(f'INSERT INTO "{name}" ("{name}") VALUES (\'rebuild\')')


class Entries:
    def __init__(self, connection: sql.Connection) -> None:
        self._connection = connection
        # SQLAlchemy's own work for each statement is a fifth of a recall.
        self._driver: Any = connection.connection.driver_connection

    def facts(self) -> dict[str, str]:
        return dict(self._run("SELECT name, value FROM facts"))

    def set_facts(self, **facts: str) -> None:
        for each in facts.items():
            self._run("INSERT OR REPLACE INTO facts VALUES (?, ?)", *each)

    def clear(self) -> None:
        _empty(self._connection)

    def add(
        self, kind: str, key: str, source: str, time: str, body: str, marks: Iterable[str] = ()
    ) -> None:
        row = "INSERT INTO entries (kind, key, source, time, body) VALUES (?, ?, ?, ?, ?)"
        number = self._run(row, kind, key, source, time, body).lastrowid
        if words := " ".join(sorted(marks)):
            self._run("INSERT INTO marks (rowid, words) VALUES (?, ?)", number, words)

    def drop(self, kind: str, source: str) -> list[str]:
        """Returns the marks that those entries had."""
        found = "SELECT number FROM entries WHERE source = ? AND kind = ?"
        marks: list[str] = []
        for number in self._column(found, source, kind):
            marks += "".join(
                self._column("SELECT words FROM marks WHERE rowid = ?", number)
            ).split()
            self._run("DELETE FROM marks WHERE rowid = ?", number)
            self._run("DELETE FROM entries WHERE number = ?", number)
        return marks

    def of_kind(self, kind: str, limit: int = -1) -> list[Entry]:
        """Newest first."""
        return self._select("kind = ? ORDER BY time DESC, key LIMIT ?", kind, limit)

    def with_key(self, kind: str, key: str) -> list[Entry]:
        return self._select("kind = ? AND key = ?", kind, key)

    def with_key_starting(self, kind: str, start: str) -> list[Entry]:
        return self._select("kind = ? AND key BETWEEN ? AND ?", kind, start, f"{start}\U0010ffff")

    def numbered(self, numbers: Sequence[int]) -> list[Entry]:
        return self._select(f"number IN ({', '.join('?' * len(numbers))})", *numbers)

    def marked(self, marks: Iterable[str], limit: int, *, newest: bool = True) -> list[Entry]:
        """Those with all of these marks, by their time."""
        found = "number IN (SELECT rowid FROM marks WHERE marks MATCH ?)"
        order = f"ORDER BY time {'DESC' if newest else 'ASC'}, key LIMIT ?"
        return self._select(f"{found} {order}", " ".join(marks), limit)

    def count(self, *marks: str) -> int:
        found = "SELECT count(*) FROM marks WHERE marks MATCH ?"
        return int(self._column(found, " ".join(marks))[0])

    def counts(self, marks: Sequence[str], limit: int) -> dict[str, int]:
        """For each mark that any entry has, how many do, up to `limit`."""
        each = "SELECT count(*) FROM (SELECT 1 FROM marks WHERE marks MATCH ? LIMIT ?)"
        values = [value for mark in marks for value in (mark, limit)]
        found = self._column(" UNION ALL ".join([each] * len(marks)), *values) if marks else ()
        return {mark: count for mark, count in zip(marks, found, strict=True) if count}

    def best(self, marks: Sequence[str], limit: int) -> list[int]:
        """The numbers of those with the most, and the rarest, of these marks."""
        found = "SELECT rowid FROM marks WHERE marks MATCH ? ORDER BY rank LIMIT ?"
        return self._column(found, " OR ".join(marks), limit) if marks else []

    def last_added(self, marks: Sequence[str], limit: int) -> list[int]:
        found = "SELECT rowid FROM marks WHERE marks MATCH ? ORDER BY rowid DESC LIMIT ?"
        return self._column(found, " ".join(marks), limit)

    def without_vectors(self, kind: str, limit: int) -> list[Entry]:
        return self._select("kind = ? AND vector IS NULL ORDER BY number DESC LIMIT ?", kind, limit)

    def set_vector(self, number: int, vector: bytes) -> None:
        self._run("UPDATE entries SET vector = ? WHERE number = ?", vector, number)

    def clear_vectors(self) -> None:
        self._run("UPDATE entries SET vector = NULL WHERE vector IS NOT NULL")

    def vectors(self, kind: str) -> list[tuple[int, bytes]]:
        found = "SELECT number, vector FROM entries WHERE kind = ? AND vector IS NOT NULL"
        return [(number, vector) for number, vector in self._run(found, kind)]

    def _select(self, where: str, *values: object) -> list[Entry]:
        return [
            Entry(*row)
            for row in self._run(f"SELECT {_COLUMNS} FROM entries WHERE {where}", *values)
        ]

    def _column(self, statement: str, *values: object) -> list[Any]:
        return [value for (value,) in self._run(statement, *values)]

    def _run(self, statement: str, *values: object) -> Any:
        return self._driver.execute(statement, values)
