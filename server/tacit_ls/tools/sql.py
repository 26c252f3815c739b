"""One read-only query, on a SQLite file or a CSV file. It leaves nothing in the workspace."""

import re
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tacit_ls.errors import TacitError
from tacit_ls.text.uris import without_host
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tables import (
    SAMPLE_ROWS,
    Table,
    as_lines,
    holds_secrets,
    may_hold_secrets,
    read_table,
)

SECONDS = 5.0
_MOST_ROWS = 200
_LONGEST_QUERY = 10_000
_LARGEST_VALUE = 1_000_000
_LARGEST_COPY = 500_000_000

_PRAGMAS_OF_A_NAME = re.compile(r"table_(?:x?info|list)|index_(?:x?info|list)|foreign_key_list")
_PRAGMAS_ALONE = re.compile(r"(?:user|schema|data)_version|page_(?:count|size)|encoding")
# A code such as 007, or an id too long for 64 bits, stays text.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,17})(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_LIKE_A_NUMBER = re.compile(r"\W{0,3}\d[\d.,'\s]*(?:[eE][-+]?\d+)?[^\w:/]{0,3}")
_LOCAL_DATE = re.compile(r"\d\d?[-./ ](?:\d\d?|[A-Za-z]{3,9})[-./ ]\d{2,4}\b")

Schema = dict[str, list[str]]


def answer(kit: Kit, name: str, query: str) -> str:
    if len(query) > _LONGEST_QUERY:
        raise TacitError("bad_query", f"The query is over {_LONGEST_QUERY} characters. Shorten it.")
    try:
        with _opened(kit, name) as (database, notes):
            return _answer(kit, database, query, notes)
    except (sqlite3.Error, OSError) as error:
        message = f"{name} cannot be read as a database: {error}. Check the file."
        raise TacitError("unreadable", message) from None


def _answer(kit: Kit, database: sqlite3.Connection, query: str, notes: dict[str, str]) -> str:
    """`notes` go by the column whose use calls for them, or "" for always."""
    deadline = time.monotonic() + SECONDS
    database.set_progress_handler(lambda: time.monotonic() > deadline, 100)
    database.text_factory = lambda raw: raw.decode(errors="replace")
    database.executescript("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")
    schema = _schema(database)
    secret, said = _secret_columns(database, schema), [notes.get("", "")]

    def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
        if action != sqlite3.SQLITE_READ:
            return sqlite3.SQLITE_OK if _only_reads(action, first, second) else sqlite3.SQLITE_DENY
        if (first, second) in secret:
            said.append(f"{second} holds secrets, so it reads as NULL.")
            return sqlite3.SQLITE_IGNORE
        said.append(notes.get(second or "", ""))
        return sqlite3.SQLITE_OK

    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LARGEST_VALUE)
    database.set_authorizer(authorize)
    try:
        cursor = database.execute(query)
        if cursor.description is None:
            raise TacitError("bad_query", f"Give a SELECT. {_outline(schema)}")
        lines, has_more = _first_rows(kit, cursor)
    except (sqlite3.Error, ValueError, MemoryError) as error:
        raise _failure(error, schema) from None
    more = "There are more: use LIMIT and OFFSET, or count(*)." if has_more else ""
    return "\n".join(
        [*lines, f"Rows: {len(lines) - 1}. {more}".strip(), *filter(None, dict.fromkeys(said))]
    )


def _first_rows(kit: Kit, cursor: sqlite3.Cursor) -> tuple[list[str], bool]:
    """The header and the rows that fit, and whether there are more."""
    fetched = 0

    def rows() -> Iterator[Sequence[object]]:
        """One at a time, since each may hold megabytes."""
        nonlocal fetched
        for row in islice(cursor, _MOST_ROWS):
            fetched += 1
            yield row

    lines = as_lines(kit, [each[0] for each in cursor.description], rows())
    return lines, fetched > len(lines) - 1 or cursor.fetchone() is not None


def _only_reads(action: int, first: str | None, second: str | None) -> bool:
    """VACUUM INTO is refused as the ATTACH that it makes."""
    match action:
        case sqlite3.SQLITE_FUNCTION:
            return second not in ("load_extension", "fts3_tokenizer")
        case sqlite3.SQLITE_PRAGMA:
            name = (first or "").lower()
            is_alone = second is None and _PRAGMAS_ALONE.fullmatch(name)
            return bool(is_alone or _PRAGMAS_OF_A_NAME.fullmatch(name))
        case sqlite3.SQLITE_UPDATE:  # Asked when `json_each` is first used, and never carried out.
            return first == "sqlite_master"
    return action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)


def _failure(error: Exception, schema: Schema) -> TacitError:
    if str(error) == "interrupted":
        return TacitError("too_slow", f"The query ran for over {SECONDS:g} seconds. Narrow it.")
    if re.search(r"not authorized|authorization denied|readonly", str(error)):
        return TacitError("read_only", "This tool only reads. Give one SELECT.")
    return TacitError(
        "bad_query", f"The query failed: {str(error).rstrip('.')}. {_outline(schema)}"
    )


def _outline(schema: Schema) -> str:
    tables = (f"{table}({', '.join(columns)})" for table, columns in schema.items())
    return f"Tables: {'; '.join(tables) or 'none'}."


def _schema(database: sqlite3.Connection) -> Schema:
    schema: Schema = {}
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"
    for (table,) in database.execute(listing).fetchall():
        with suppress(sqlite3.OperationalError):  # It may need an extension.
            columns = database.execute("SELECT name FROM pragma_table_xinfo(?)", [table])
            schema[table] = [name for (name,) in columns]
    return schema


def _secret_columns(database: sqlite3.Connection, schema: Schema) -> set[tuple[str, str]]:
    """Masking the result would be too late: `SELECT password AS x` leaves nothing to go by."""

    def is_secret(table: str, column: str) -> bool:
        sample = f"SELECT {_quoted(column)} AS v FROM {_quoted(table)} WHERE v <> '' LIMIT ?"
        with suppress(sqlite3.Error):
            return holds_secrets(column, (v for (v,) in database.execute(sample, [SAMPLE_ROWS])))
        return True

    pairs = ((table, column) for table, columns in schema.items() for column in columns)
    return {each for each in pairs if may_hold_secrets(each[1]) and is_secret(*each)}


@contextmanager
def _opened(kit: Kit, name: str) -> Iterator[tuple[sqlite3.Connection, dict[str, str]]]:
    path, header = kit.stage.workspace.root / name, b""
    if name not in kit.stage.touched and path.is_file():
        with path.open("rb") as file:
            header = file.read(20)
    if not header.startswith(b"SQLite format 3\0"):
        with closing(sqlite3.connect(":memory:")) as database:
            yield database, _load(database, name, read_table(kit, name))
        return
    log = kit.stage.workspace.root / kit.stage.name(f"{name}-wal")
    with TemporaryDirectory(prefix="tacit-sql-") as scratch:
        # Even a reader makes -wal and -shm files beside a database that uses them. As immutable it
        # makes none, but misses the rows that are still in the log.
        if log.is_file():
            address = without_host(_copy(name, path, log, Path(scratch)))
        else:
            uses_a_log = header[19:] == b"\x02"
            address = f"{without_host(path)}?mode=ro&immutable={int(uses_a_log)}"
        with closing(sqlite3.connect(address, uri=True, timeout=1)) as database:
            yield database, {}


def _copy(name: str, path: Path, log: Path, folder: Path) -> Path:
    if path.stat().st_size + log.stat().st_size > _LARGEST_COPY:
        message = f"{name} is in use and too large to copy. Ask the user to close its program."
        raise TacitError("too_large", message)
    shutil.copyfile(path, folder / "copy")
    shutil.copyfile(log, folder / "copy-wal")
    return folder / "copy"


def _load(database: sqlite3.Connection, name: str, table: Table) -> dict[str, str]:
    notes, columns = {"": "\n".join(table.notes)}, []
    for at, column in enumerate(table.columns):
        values = [value for row in table.rows if at < len(row) and (value := row[at].strip())]
        odd = next((each for each in values if not _NUMBER.fullmatch(each)), None)
        columns.append(f"{_quoted(column)} {'TEXT' if odd else 'NUMERIC'}")
        sample = values[:SAMPLE_ROWS]
        if odd and sum(bool(_LIKE_A_NUMBER.fullmatch(each)) for each in sample) * 2 >= len(sample):
            notes[column] = (
                f"{column} is text, as it holds {odd[:40]!r}. "
                "To add or compare it as numbers, use replace() and CAST."
            )
        if odd and _LOCAL_DATE.match(odd):
            notes[column] = f"{column} holds dates such as {odd[:40]!r}, which sort as text."
    width = len(columns)
    database.execute(f"CREATE TABLE data ({', '.join(columns)})")
    database.executemany(
        f"INSERT INTO data VALUES ({', '.join('?' * width)})",
        (
            [each.strip() or None for each in row] + [None] * (width - len(row))
            for row in table.rows
        ),
    )
    with suppress(sqlite3.OperationalError):  # The file may be called data.csv.
        database.execute(f"CREATE VIEW {_quoted(PurePosixPath(name).stem)} AS SELECT * FROM data")
    database.commit()
    return notes


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
