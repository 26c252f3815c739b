"""A SQLite file that many processes share, and that any of them may find missing or damaged."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

import sqlalchemy as sql
from filelock import FileLock
from pydantic import ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_file, why_unwritable
from tacit_ls.memory import damage
from tacit_ls.memory.damage import PATIENCE_SECONDS

_FAILURES = (sql.exc.DBAPIError, sql.exc.TimeoutError, sqlite3.Error, OSError, ValueError)

_IMPATIENCE_SECONDS = 1
_locked_out: set[Path] = set()
"""Files that this process has waited for in vain, and has not written since."""

Stamp = tuple[int, int, int] | None


class DatabaseFile:
    """Opens on first use, and again after a failure. Any thread may call it."""

    def __init__(
        self,
        file: Path,
        prepare: Callable[[sql.Engine], None],
        damaged: Callable[[], TacitError],
        kept: Path,
        *,
        is_a_cache: bool = False,
    ) -> None:
        """`prepare` runs in one process at a time. A WAL without its file is moved to `kept`.

        A damaged file is left alone, or if it `is_a_cache`, set aside.
        """
        self.file, self.kept, self._is_a_cache = file, kept, is_a_cache
        self._prepare, self._damaged = prepare, damaged
        self._opening = threading.RLock()
        self._guard: sqlite3.Connection | None = None
        """While this is open, no other connection writes the WAL into the file as it closes."""
        self._checked: Stamp = None
        """The file as it was when it was last found sound."""
        self._refused: tuple[Stamp, Stamp] | None = None
        """The file and its WAL as they were when found damaged."""
        self._inspection: damage.Inspection | None = None
        self._is_suspect = False
        """Once damage was seen, every page is checked before it is used, whatever its size."""

    def exists(self) -> bool:
        return _stamp(self.file) is not None

    def stamp(self) -> tuple[Stamp, Stamp]:
        """Differs once any process has changed it."""
        return _stamp(self.file), _stamp(f"{self.file}-wal")

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[sql.Connection]:
        with self._watched():
            try:
                engine = self.open()
            except _FAILURES as error:
                if writes or damage.is_damage(error) or damage.is_busy(error):
                    raise
                with self._reading_despite(error) as connection:
                    yield connection
            else:
                with engine.execution_options(writes=writes).begin() as connection:
                    if writes:
                        _locked_out.discard(self.file)
                    yield connection

    def open(self, *, in_full: bool = False) -> sql.Engine:
        """Checks the file whenever it has changed, which Tacit does only at a checkpoint.

        A large one is inspected once, in the background, unless the caller can wait for it
        to be checked `in_full`.
        """
        with self._opening:
            if self._inspection and self._inspection.has_found_damage:
                self._end_inspection()
            if self._checked and self._checked == _stamp(self.file):
                return self._engine
            if self._refused == self.stamp():
                raise damage.Damaged("it is as it was")
            in_full = in_full or self._is_suspect
            with self._lock():
                if not self.file.exists():
                    self._create()
                stamp = _stamp(self.file)
                self._let_go(damage.open_checked(self.file, in_full=in_full))
                self._prepare(self._engine)
            self._checked, self._is_suspect = stamp, False
            # A cache loses nothing by being written, and is made again when damage is met.
            is_unchecked = not (in_full or self._is_a_cache) and damage.is_large(self.file)
            if is_unchecked and self._inspection is None:
                self._inspection = damage.Inspection(self.file)
            return self._engine

    def scrub(self) -> None:
        """Leave no trace of deleted rows, in the file or in its WAL."""
        with self._watched(), closing(self.open().raw_connection()) as connection:
            cursor, deadline = connection.cursor(), time.monotonic() + PATIENCE_SECONDS
            cursor.execute(_patience_for(self.file))
            cursor.execute("VACUUM")
            # In short tries, since each keeps writers waiting for as long as it waits for readers.
            cursor.execute("PRAGMA busy_timeout = 100")
            try:
                while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    time.sleep(0.1)
            finally:
                cursor.execute(_patience_for(self.file))

    def close(self) -> None:
        with self._opening:
            self._end_inspection()
            if self._guard is None:
                return
            with suppress(*_FAILURES):
                if self._checked != _stamp(self.file):
                    damage.open_checked(self.file, in_full=self._is_suspect).close()
                self._guard.close()  # It is sound, so the last one out may fold the WAL into it.
            self._let_go()

    @cached_property
    def _engine(self) -> sql.Engine:
        url = sql.URL.create("sqlite", database=str(self.file))
        # Parameters hold the user's code, so they stay out of error messages.
        engine = sql.create_engine(
            url, connect_args={"timeout": PATIENCE_SECONDS}, hide_parameters=True
        )
        sql.event.listen(engine, "do_connect", partial(_only_if_there, self.file))
        sql.event.listen(engine, "connect", partial(_configure, self._is_a_cache))
        sql.event.listen(engine, "begin", partial(_begin, self.file))
        return engine

    def _create(self) -> None:
        """It takes its name only once it is a database, so an empty file is never our own."""
        file = self.file.resolve()
        if damage.has_a_wal(file):
            damage.set_aside(file, self.kept)
        draft = file.with_suffix(".new")
        for each in (draft, *map(Path, (f"{draft}-journal", f"{file}-wal", f"{file}-shm"))):
            each.unlink(missing_ok=True)
        make_private_file(draft)  # SQLite gives its WAL the database's mode.
        with closing(sqlite3.connect(draft)) as connection:
            # Fetched, or a failure to commit would go unseen.
            connection.execute("PRAGMA journal_mode = WAL").fetchall()
        draft.replace(file)

    def _end_inspection(self) -> None:
        if inspection := self._inspection:
            inspection.close()
            self._inspection = None
            if inspection.has_found_damage:
                self._checked, self._is_suspect = None, True

    def _let_go(self, next_guard: sqlite3.Connection | None = None) -> None:
        """Closes the connections, and writes nothing."""
        self._engine.dispose()
        if self._guard:
            self._guard.close()
        self._guard, self._checked = next_guard, None

    @contextmanager
    def _reading_despite(self, failure: Exception) -> Iterator[sql.Connection]:
        """On a full or read-only disk, what was recorded earlier can still be read."""

        def connect() -> sqlite3.Connection:
            return damage.open_read_only(self.file, is_frozen=not damage.has_a_wal(self.file))

        try:
            engine = sql.create_engine("sqlite://", creator=connect, poolclass=sql.NullPool)
            with engine.connect() as connection:
                yield connection
        except _FAILURES:
            raise failure from None

    @contextmanager
    def _watched(self) -> Iterator[None]:
        inode = damage.inode_of(self.file)
        try:
            yield
        except _FAILURES as error:
            if damage.is_damage(error) or isinstance(error, ValidationError):
                raise self._found_damaged(inode) from error
            if isinstance(error, ValueError):
                raise
            self._checked = None
            if damage.is_busy(error):
                _locked_out.add(self.file)
            raise _unavailable(self.file, error) from error

    def _found_damaged(self, inode: int | None) -> TacitError:
        with self._opening:
            self._end_inspection()
            self._let_go()
            self._is_suspect = True
            try:
                if self._is_a_cache:
                    with self._lock():
                        damage.give_up_cache(self.file, inode)
                elif inode == damage.inode_of(self.file):
                    self._refused = self.stamp()
            except OSError as error:
                return _unavailable(self.file, error)
        return self._damaged()

    def _lock(self) -> FileLock:
        make_private_file(lock := self.file.with_suffix(".lock"))
        return FileLock(lock, timeout=PATIENCE_SECONDS, mode=0o600)


def _unavailable(file: Path, error: BaseException) -> TacitError:
    if damage.is_busy(error) or isinstance(error, sql.exc.TimeoutError):
        return TacitError(
            "store_busy",
            f"Another program has kept {file} to itself for {PATIENCE_SECONDS} seconds. "
            "Close that program, or let it finish.",
        )
    # SQLite says "disk I/O error" for many faults, which a trial write gets the system to name.
    reason = (
        getattr(error, "strerror", None)
        or why_unwritable(file.parent)
        or getattr(error, "orig", error)
    )
    return TacitError(
        "store_unavailable",
        f"The memory at {file} cannot be written: {reason}. Check that the disk has room and "
        "the folder is writable, or set TACIT_HOME to one that is.",
    )


def _stamp(file: Path | str) -> Stamp:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _only_if_there(file: Path, *_: object) -> None:
    """Or SQLite would leave an empty file in place of one that has just been moved."""
    file.stat()


def _configure(is_a_cache: bool, connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # `_begin` starts transactions, so they cover DDL too.
    connection.execute("PRAGMA journal_mode = WAL")  # A backup that was copied into place has none.
    connection.execute(f"PRAGMA synchronous = {'NORMAL' if is_a_cache else 'FULL'}")
    # A Mac's plain fsync stops at the drive's cache.
    connection.execute(f"PRAGMA fullfsync = {int(not is_a_cache)}")


def _begin(file: Path, connection: sql.Connection) -> None:
    # A reader that later wants to write is refused without waiting, so writers say so first.
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql(_patience_for(file))
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN")


def _patience_for(file: Path) -> str:
    """A lock that outlasted one whole wait is no window's, and would hold up each later step."""
    seconds = _IMPATIENCE_SECONDS if file in _locked_out else PATIENCE_SECONDS
    return f"PRAGMA busy_timeout = {round(seconds * 1000)}"
