"""Opening the SQLite file, which several windows may do for the first time at once."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import sqlalchemy as sql
from filelock import FileLock

from tacit_ls.home import make_private_file
from tacit_ls.memory.schema import REVISION

_PATIENCE_SECONDS = 30


def open_database(
    file: Path,
    prepare: Callable[[sql.Connection], None],
    *,
    is_ready: Callable[[sql.Connection], bool],
    is_durable: bool = True,
) -> sql.Engine:
    """`prepare` runs unless the file `is_ready`, so opening seldom waits for a writer."""
    url = sql.URL.create("sqlite", database=str(file))
    # Parameters hold the user's code, so they stay out of error messages.
    engine = sql.create_engine(
        url, connect_args={"timeout": _PATIENCE_SECONDS}, hide_parameters=True
    )
    sql.event.listen(engine, "connect", partial(_configure, is_durable))
    sql.event.listen(engine, "begin", _begin)
    lock = file.with_suffix(".lock")
    make_private_file(lock)
    # Switching to WAL fails at once, without waiting, if another process is doing the same.
    with FileLock(lock, timeout=_PATIENCE_SECONDS, mode=0o600):
        make_private_file(file)  # SQLite gives its WAL the database's mode.
        with engine.begin() as connection:
            if is_ready(connection):
                return engine
        with engine.execution_options(writes=True).begin() as connection:
            prepare(connection)
    return engine


def open_store(file: Path) -> sql.Engine:
    return open_database(file, _migrate, is_ready=_is_migrated)


def scrub(engine: sql.Engine) -> None:
    """Leave no trace of deleted rows, in the file or in its WAL."""
    with closing(engine.raw_connection()) as connection:
        cursor = connection.cursor()
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        if (result := cursor.fetchone()) and result[0]:
            raise sqlite3.OperationalError("the database is locked by a reader")


def _configure(is_durable: bool, connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `_begin` starts transactions, so they cover DDL too.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")


def _begin(connection: sql.Connection) -> None:
    # A reader that later wants to write is refused without waiting, so writers say so first.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _is_migrated(connection: sql.Connection) -> bool:
    if not sql.inspect(connection).has_table("alembic_version"):
        return False
    # A later release's store has all that we need, because migrations only add.
    found = connection.scalar(sql.text("SELECT version_num FROM alembic_version"))
    return bool(found and found >= REVISION)


def _migrate(connection: sql.Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "tacit_ls.memory:migrations")
    command.upgrade(config, "head")
