"""The team's store as one file that restores on either database: JSON Lines, gzipped."""

import gzip
import json
import tempfile
import zlib
from collections.abc import Iterable
from itertools import groupby, islice
from os import fsync
from pathlib import Path

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.memory.team import audit, recall, schema
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.erasing import leave_no_trace
from tacit_ls.memory.team.ledger import hold_lessons
from tacit_ls.memory.team.meanings import drop_strays

_FORMAT = "tacit team backup"
_END = ["end", {}]
_PAGE = 1000
_UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    ValueError,
    LookupError,
    TypeError,
    sql.exc.StatementError,
)
# `facts` holds the secret that signs tokens, and the other two are derived.
_TABLES = {
    name: table
    for name, table in schema.metadata.tables.items()
    if table not in (schema.facts, schema.recall, schema.word_counts)
}


def back_up(database: Database, file: Path) -> int:
    """As of one moment, while nodes go on writing. Returns how many rows."""
    if file.exists():
        raise TacitError("bad_backup", f"{file} exists already. Name a new file.")
    try:
        descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=".tacit-")
        try:
            with open(descriptor, "wb") as draft:  # noqa: PTH123 - a descriptor
                with gzip.GzipFile("", "wb", 6, draft) as packed:
                    count = _write(database, packed)
                draft.flush()
                fsync(descriptor)
            Path(name).replace(file)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise TacitError("bad_backup", f"{file} cannot be written: {error.strerror}.") from error
    with database.transaction(writes=True) as connection:
        audit.record(connection, None, "store.backed_up", "")
    return count


def restore(database: Database, file: Path) -> int:
    """In place of all that the store holds, or else nothing changes."""
    with database.transaction(writes=True) as connection:
        hold_lessons(connection, is_alone=True)
        if database.is_postgres:
            connection.exec_driver_sql(f"LOCK TABLE {', '.join(_TABLES)} IN EXCLUSIVE MODE")
        try:
            with gzip.open(file, "rb") as lines:
                _require_ours(json.loads(lines.readline()))
                count = _load(connection, map(json.loads, lines))
        except sql.exc.OperationalError:
            raise
        except _UNREADABLE as error:
            reason = getattr(error, "strerror", None) or "it is damaged, or no backup"
            raise TacitError(
                "bad_backup",
                f"{file} cannot be restored: {reason}. Nothing was changed. "
                "Name a file that `tacit team backup` wrote.",
            ) from None
        recall.rebuild(database, connection)
        drop_strays(connection)
        audit.record(connection, None, "store.restored", "")
    leave_no_trace(database)
    return count


def _write(database: Database, file: gzip.GzipFile) -> int:
    def write(value: object) -> None:
        try:
            file.write(json.dumps(value).encode() + b"\n")
        except OSError as error:  # Or the transaction would blame the database.
            raise TacitError("bad_backup", f"The backup failed: {error.strerror}.") from error

    count = 0
    write([_FORMAT, schema.REVISION])
    with database.transaction(writes=False) as connection:
        if database.is_postgres:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for name, table in _TABLES.items():
            rows = connection.execute(table.select().execution_options(yield_per=_PAGE))
            for row in rows.mappings():
                write([name, dict(row)])
                count += 1
    write(_END)
    return count


def _require_ours(header: list[str]) -> None:
    name, revision = header
    if name != _FORMAT:
        raise ValueError(name)
    if revision > schema.REVISION:
        raise TacitError("bad_backup", "A later release made this backup. Upgrade Tacit first.")


def _load(connection: sql.Connection, lines: Iterable[tuple[str, dict[str, object]]]) -> int:
    for table in _TABLES.values():
        connection.execute(table.delete())
    count, name = 0, ""
    for name, group in groupby(lines, lambda each: each[0]):
        while name != _END[0] and (rows := [row for _, row in islice(group, _PAGE)]):
            connection.execute(_TABLES[name].insert(), rows)
            count += len(rows)
    if name != _END[0]:
        raise EOFError
    return count
