"""Opening the SQLite file, which several windows may do for the first time at once."""

import sqlite3
from pathlib import Path

import sqlalchemy as sql
from filelock import FileLock

from tacit_ls.home import make_private_file
from tacit_ls.memory.schema import REVISION

_PATIENCE_SECONDS = 30


def open_database(file: Path) -> sql.Engine:
    url = sql.URL.create("sqlite", database=str(file))
    # Parameters hold the user's code, so they stay out of error messages.
    engine = sql.create_engine(
        url, connect_args={"timeout": _PATIENCE_SECONDS}, hide_parameters=True
    )
    sql.event.listen(engine, "connect", _configure)
    sql.event.listen(engine, "begin", _begin)
    lock = file.with_suffix(".lock")
    make_private_file(lock)
    # Switching to WAL fails at once, without waiting, if another process is doing the same.
    with FileLock(lock, timeout=_PATIENCE_SECONDS, mode=0o600):
        make_private_file(file)  # SQLite gives its WAL the database's mode.
        with engine.execution_options(writes=True).begin() as connection:
            _migrate(connection)
    return engine


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `_begin` starts transactions, so they cover DDL too.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


def _begin(connection: sql.Connection) -> None:
    # A reader that later wants to write is refused without waiting, so writers say so first.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _migrate(connection: sql.Connection) -> None:
    if sql.inspect(connection).has_table("alembic_version"):
        found = connection.scalar(sql.text("SELECT version_num FROM alembic_version"))
        # A later release's store has all that we need, because migrations only add.
        if found and found >= REVISION:
            return
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "tacit_ls.memory:migrations")
    command.upgrade(config, "head")
