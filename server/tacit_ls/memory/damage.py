"""Recognising a damaged SQLite file, and keeping it as it is. Plain `sqlite3`, for a fast start."""

import json
import re
import sqlite3
import threading
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_folder
from tacit_ls.text.uris import without_host

PATIENCE_SECONDS = 30

# Reading every page of a larger file would keep a request waiting, so an Inspection does that.
_MOST_CHECKED_BYTES = 32_000_000
_WAL_STARTS = (b"", b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83", bytes(4))
# A damaged header, table definition or text comes as a plain error, with no code of its own.
_SIGNS = re.compile(r"no such (table|column)|has no column|file format|vtable|Could not decode")
_MOST_CACHES_KEPT = 3


class Damaged(sqlite3.DatabaseError):
    """What SQLite itself would pass over."""


class Inspection:
    """Reads every page of a file that is too large to check as it is opened, in a thread."""

    def __init__(self, file: Path) -> None:
        self.has_found_damage = False
        self._reader = open_read_only(file)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    def close(self) -> None:
        """Stops it, and lets go of the file."""
        while self._thread.is_alive():  # An interruption before the check has begun is lost.
            self._reader.interrupt()
            self._thread.join(0.01)
        self._reader.close()

    def _run(self) -> None:
        try:
            check_pages(self._reader)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            self.has_found_damage = is_damage(error)


def is_damage(error: BaseException) -> bool:
    error = getattr(error, "orig", error)
    if isinstance(error, sqlite3.OperationalError) and _SIGNS.search(str(error)):
        return True
    is_unreadable = isinstance(error, Damaged | json.JSONDecodeError | UnicodeDecodeError)
    return is_unreadable or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_busy(error: BaseException) -> bool:
    error = getattr(error, "orig", error)
    return isinstance(error, TimeoutError) or _code(error) == sqlite3.SQLITE_BUSY


def open_checked(file: Path, *, in_full: bool = False) -> sqlite3.Connection:
    """Read-only, since closing any other connection would write the WAL into the file."""
    # SQLite would start afresh in an empty file, and write over a WAL that it cannot read.
    if not file.stat().st_size:
        raise Damaged("it is empty")
    with suppress(FileNotFoundError), wal_of(file).open("rb") as wal:
        if wal.read(4) not in _WAL_STARTS:
            raise Damaged("its WAL is unreadable")
    reader = open_read_only(file)
    try:
        reader.execute("SELECT count(*) FROM sqlite_master").fetchall()
        if in_full or not is_large(file):
            check_pages(reader)
    except BaseException:
        reader.close()
        raise
    return reader


def is_large(file: Path) -> bool:
    return file.stat().st_size > _MOST_CHECKED_BYTES


def open_read_only(file: Path, *, is_frozen: bool = False) -> sqlite3.Connection:
    """One that `is_frozen` needs no file beside it, and does not see what a WAL holds."""
    address = f"{without_host(file.absolute())}?mode=ro&immutable={int(is_frozen)}"
    return sqlite3.connect(address, timeout=PATIENCE_SECONDS, uri=True, check_same_thread=False)


def check_pages(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise Damaged("some of its pages are damaged")


def is_damaged(file: Path) -> bool:
    """It reads every page. A file that cannot be opened is not known to be."""
    try:
        with closing(open_checked(file, in_full=True)):
            return False
    except (OSError, sqlite3.Error, UnicodeDecodeError) as error:
        return is_damage(error)


def wal_of(file: Path) -> Path:
    return Path(f"{file.resolve()}-wal")


def has_a_wal(file: Path) -> bool:
    with suppress(FileNotFoundError):
        return wal_of(file).stat().st_size > 0
    return False


def set_aside(file: Path, folder: Path) -> Path:
    """Moves whatever there is of a database into `folder`, and returns its new name."""
    kept = folder / f"damaged-{datetime.now():%Y%m%d-%H%M%S-%f}-{file.name}"
    make_private_folder(folder)
    file = file.resolve()
    Path(f"{file}-shm").unlink(missing_ok=True)
    for ending in ("-wal", ""):  # The WAL first, or it could be taken for the next database's.
        with suppress(FileNotFoundError):
            Path(f"{file}{ending}").rename(f"{kept}{ending}")
    return kept


def damaged_folder(caches: Path) -> Path:
    return caches / "damaged"


def inode_of(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_ino
    return None


def give_up_cache(file: Path, inode: int | None) -> None:
    """So that it is made again. Another window may have done that since `inode` was found."""
    if inode is None or inode != inode_of(file):
        return
    kept = set_aside(file, damaged_folder(file.parent))
    for old in sorted(kept.parent.glob("*.db"))[:-_MOST_CACHES_KEPT]:
        for each in (old, wal_of(old)):
            each.unlink(missing_ok=True)


def damaged_cache(what: str, caches: Path) -> TacitError:
    return TacitError(
        "cache_damaged",
        f"The {what} was damaged, so it is made again. Nothing is lost, and you need do "
        f"nothing. The damaged file is kept in {damaged_folder(caches)}.",
    )


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
