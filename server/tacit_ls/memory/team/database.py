"""Opening the team's database, which any number of nodes may do for the first time at once."""

import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite

from tacit_ls.errors import TacitError
from tacit_ls.logs import log_failure
from tacit_ls.memory.damage import is_damage
from tacit_ls.memory.database import DatabaseFile
from tacit_ls.memory.team.schema import REVISION, facts
from tacit_ls.memory.upgrading import Migrations

Result = TypeVar("Result")

MIGRATIONS = Migrations("tacit_ls.memory.team:migrations", "team_version", REVISION)

_MIGRATION_LOCK = 0x7AC17
# So that a database which is down costs one request its timeout, and not each of them.
_REST_SECONDS = 1
_OUTAGES = (
    sql.exc.OperationalError,
    sql.exc.InterfaceError,
    sql.exc.TimeoutError,
    sqlite3.Error,
    OSError,
)
_POSTGRES = {
    "connect_timeout": 3,
    "tcp_user_timeout": 10_000,
    "keepalives_idle": 10,
    # A node that dies in a transaction must not keep its locks.
    "options": "-c idle_in_transaction_session_timeout=60000",
}


class Database:
    def __init__(self, url: str | None, file: Path) -> None:
        """Without a `url` it is SQLite, in `file`. Nothing is opened yet."""
        self._url = _parsed(url) if url else sql.URL.create("sqlite", database=str(file))
        self.is_postgres = self._url.get_backend_name() == "postgresql"
        self.file = None if self.is_postgres else _file_at(Path(self._url.database or ""))
        self._engine: sql.Engine | None = None
        self._for_look_ups: dict[str, sql.Engine] = {}
        self._opening = threading.Lock()
        self._down_until = 0.0

    @property
    def engine(self) -> sql.Engine:
        with self._opening:
            self._engine = self._engine or self._open()
            return self._engine

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sql.Connection]:
        """What it wrote is durable when the block ends."""
        with self._watched(), self.engine.execution_options(writes=writes).begin() as connection:
            yield connection

    def look_up(self, read: Callable[[sql.Connection], Result], setup: str) -> Result:
        """For what a model's request waits on. `read` may be called twice.

        On PostgreSQL a ping, BEGIN, SET and COMMIT take longer than a small query. So this has no
        transaction, and connections of its own, on which `setup` has run once.
        """
        if not self.is_postgres:
            with self.transaction(writes=False) as connection:
                return read(connection)
        with self._watched():
            engine = self._for_look_ups.get(setup) or self._open_for_look_ups(setup)
            try:
                with engine.connect() as connection:
                    return read(connection)
            except sql.exc.DBAPIError as error:
                if not error.connection_invalidated:
                    raise
            with engine.connect() as connection:  # The database has restarted, or hung up.
                return read(connection)

    def insert(self, table: sql.Table) -> postgresql.Insert | sqlite.Insert:
        """One that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    def secret(self) -> str:
        """Random, and the same for every node."""
        made = self.insert(facts).values(name="secret", value=secrets.token_hex(32))
        with self.transaction(writes=True) as connection:
            connection.execute(made.on_conflict_do_nothing())
            return str(connection.scalar(sql.select(facts.c.value).where(facts.c.name == "secret")))

    def check(self) -> None:
        with self.transaction(writes=False) as connection:
            connection.execute(sql.select(facts.c.name).limit(1))

    def close(self) -> None:
        if self.file:
            self.file.close()
        for engine in filter(None, (self._engine, *self._for_look_ups.values())):
            engine.dispose()

    @contextmanager
    def _watched(self) -> Iterator[None]:
        if time.monotonic() < self._down_until:
            raise is_down()
        try:
            yield
        except (sql.exc.DataError, UnicodeEncodeError, OverflowError):
            message = "That holds a character or a number that cannot be stored. Leave it out."
            raise TacitError("bad_request", message) from None
        except (sql.exc.DatabaseError, *_OUTAGES) as error:
            if self.file and is_damage(error):
                raise _damaged(self.file.file) from error
            if not isinstance(error, _OUTAGES):
                raise
            log_failure("database.failed", error)
            self._down_until = time.monotonic() + _REST_SECONDS
            raise is_down() from error

    def _open(self) -> sql.Engine:
        if self.file:
            return self.file.open(in_full=True)
        engine = self._postgres(pool_pre_ping=True, pool_size=10)
        with engine.begin() as connection:
            connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            if MIGRATIONS.are_due(connection):
                MIGRATIONS.run(connection)
        return engine

    def _open_for_look_ups(self, setup: str) -> sql.Engine:
        self.engine  # noqa: B018 - it makes the tables
        engine = self._postgres(isolation_level="AUTOCOMMIT", pool_size=4, max_overflow=0)
        sql.event.listen(engine, "connect", lambda raw, _: raw.execute(setup).close())
        return self._for_look_ups.setdefault(setup, engine)

    def _postgres(self, **options: Any) -> sql.Engine:
        ours = {name: each for name, each in _POSTGRES.items() if name not in self._url.query}
        return sql.create_engine(
            self._url, connect_args=ours, hide_parameters=True, pool_timeout=10, **options
        )


def _parsed(text: str) -> sql.URL:
    try:
        url = sql.make_url(text.strip())
    except (sql.exc.ArgumentError, ValueError):
        url = sql.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    message = "TACIT_DATABASE_URL must look like postgresql://user:password@host/name."
    raise TacitError("bad_settings", message)


def is_down() -> TacitError:
    message = "The team server's database does not answer. Check it, and TACIT_DATABASE_URL."
    return TacitError("database_down", message)


def _file_at(file: Path) -> DatabaseFile:
    backups = file.with_name(f"{file.stem}-backups")
    upgrade = partial(MIGRATIONS.upgrade_file, backups=backups)
    return DatabaseFile(file, upgrade, partial(_damaged, file), backups)


def _damaged(file: Path) -> TacitError:
    # Without its folder, since a caller with no key may be told this.
    message = (
        f"The team server's database, {file.name}, is damaged, and is kept as it is. Stop the "
        "server, move the file aside, and bring back a backup with `tacit team restore FILE`."
    )
    return TacitError("database_down", message)
