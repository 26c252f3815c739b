"""Taking Observations out of the files in `backups/`. Each keeps the schema revision it has."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import sqlalchemy as sql

from tacit_ls.memory.damage import check_pages, has_a_wal, open_read_only
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import recognise
from tacit_ls.memory.upgrading import copy_database, is_a_draft


class Unreadable(Exception):
    """The file is no sound backup, so rows cannot be taken out of it."""


def files_in(folder: Path) -> list[Path]:
    """What a link leads to is not in the folder."""
    return sorted(each for each in folder.rglob("*") if each.is_file() and not each.is_symlink())


def read_backup(file: Path, keys: Sequence[str]) -> Iterator[Observation]:
    """One repository's Observations. It writes nothing, in the file or beside it."""
    if is_a_draft(file) or has_a_wal(file):
        raise Unreadable
    connect = partial(open_read_only, file, is_frozen=True)
    engine = sql.create_engine("sqlite://", creator=connect, poolclass=sql.NullPool)
    try:
        with closing(connect()) as reader:
            check_pages(reader)
        with engine.connect() as connection:
            table = sql.Table("observations", sql.MetaData(), autoload_with=connection)
            ours = table.select().where(table.c.repository == recognise(connection, keys))
            for row in connection.execute(ours).mappings():
                yield Observation.model_validate(dict(row))
    except (sql.exc.SQLAlchemyError, sqlite3.Error, ValueError, AttributeError) as error:
        raise Unreadable from error


def prune(file: Path, ids: Collection[str]) -> None:
    """Puts a copy without a trace of them in its place, so a failure leaves the backup whole."""

    def delete(copy: sqlite3.Connection) -> None:
        with copy:
            copy.executemany("DELETE FROM observations WHERE id = ?", ((id,) for id in ids))
        copy.execute("VACUUM")

    made = file.stat()
    with closing(open_read_only(file, is_frozen=True)) as source:
        copy_database(source, file, delete)
    os.utime(file, ns=(made.st_atime_ns, made.st_mtime_ns))  # Users pick a backup by its date.


def visibly_holds(file: Path, text: str) -> bool:
    """In any letter case, as it stands or as a JSON column spells it."""
    with suppress(OSError):
        content = file.read_bytes().decode(errors="replace").casefold()
        return any(each.casefold() in content for each in (text, json.dumps(text)[1:-1]))
    return False
