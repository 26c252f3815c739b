"""What was read from source files, by their content, so that no checkout is parsed twice.

It holds names, line numbers and hashes, and no code. It is plain `sqlite3`, because the index is
ready before SQLAlchemy has been imported. Where it cannot be used, everything is read afresh.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_file
from tacit_ls.memory.damage import Damaged, damaged_cache, give_up_cache, inode_of, is_damage

# Raise it when a Record would come out differently.
_VERSION = 3
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS contents (digest BLOB PRIMARY KEY, record BLOB NOT NULL, crc INTEGER);
CREATE TABLE IF NOT EXISTS files (
    root BLOB, name BLOB, stamp TEXT NOT NULL, digest BLOB NOT NULL, PRIMARY KEY (root, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (
    model TEXT, digest BLOB, packed BLOB NOT NULL, PRIMARY KEY (model, digest)
);
"""
_SPARE_CONTENTS = 20_000


class Row(NamedTuple):
    name: str
    stamp: str
    digest: bytes
    """Of the file's content."""
    packed: bytes
    """Its Record."""


class CodeCache:
    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder
        self._file = folder / f"{_VERSION}-{sys.implementation.cache_tag}.db"
        self._root = _raw(str(root))
        self._untold: list[TacitError] = []
        self._tell: Callable[[TacitError], None] = self._untold.append

    def report_to(self, tell: Callable[[TacitError], None]) -> None:
        """Of damage, also that found so far: indexing starts before there is anyone to tell."""
        self._tell = tell
        while self._untold:
            tell(self._untold.pop())

    def rows(self) -> list[Row]:
        columns = "CAST(name AS BLOB), stamp, digest, record, crc"
        query = f"SELECT {columns} FROM files JOIN contents USING (digest) WHERE root = ?"
        with self._open() as database:
            return [
                Row(name.decode("utf-8", "surrogatepass"), stamp, digest, _sound(record, crc))
                for name, stamp, digest, record, crc in database.execute(query, (self._root,))
            ]
        return []

    def records(self, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._open() as database:
            query = f"SELECT * FROM contents WHERE digest IN ({','.join('?' * len(digests))})"
            return {digest: _sound(*rest) for digest, *rest in database.execute(query, digests)}
        return {}

    def keep(self, rows: Sequence[Row]) -> None:
        with self._open() as database:
            database.executemany(
                "INSERT OR IGNORE INTO contents VALUES (?, ?, ?)",
                [(digest, record, crc32(record)) for _, _, digest, record in rows],
            )
            database.executemany(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)",
                [(self._root, _raw(name), stamp, digest) for name, stamp, digest, _ in rows],
            )

    def drop(self, names: Iterable[str]) -> None:
        """Their contents stay for a while, since a checkout may bring them back."""
        with self._open() as database:
            keys = [(self._root, _raw(name)) for name in names]
            database.executemany("DELETE FROM files WHERE root = ? AND name = ?", keys)

    def tidy(self) -> None:
        unused = "FROM {} WHERE digest NOT IN (SELECT digest FROM files)"
        with self._open() as database:
            for (root,) in database.execute("SELECT DISTINCT root FROM files").fetchall():
                if not Path(root.decode("utf-8", "surrogatepass")).is_dir():
                    database.execute("DELETE FROM files WHERE root = ?", (root,))
            [[spare]] = database.execute(f"SELECT count(*) {unused.format('contents')}")
            if spare > _SPARE_CONTENTS:
                for table in ("contents", "vectors"):
                    database.execute(f"DELETE {unused.format(table)}")

    def vectors(self, model: str) -> dict[bytes, bytes]:
        ours = "digest IN (SELECT digest FROM files WHERE root = ?)"
        with self._open() as database:
            query = f"SELECT digest, packed FROM vectors WHERE model = ? AND {ours}"
            return dict(database.execute(query, (model, self._root)))
        return {}

    def keep_vectors(self, model: str, packed: dict[bytes, bytes]) -> None:
        with self._open() as database:
            rows = [(model, *each) for each in packed.items()]
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        """A failure ends the block, and the caller goes on without."""
        with closing(self._connect()) as database:
            inode = inode_of(self._file)
            try:
                with database:
                    yield database
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                self._give_up_if_damaged(error, inode)

    def _connect(self) -> sqlite3.Connection:
        for _ in range(2):  # A second window may be making the file just now.
            inode = inode_of(self._file)
            try:
                make_private_file(self._file)
                return _with_tables(sqlite3.connect(self._file, timeout=5))
            except (OSError, sqlite3.DatabaseError, UnicodeDecodeError) as error:
                self._give_up_if_damaged(error, inode)
        return _with_tables(sqlite3.connect(":memory:"))

    def _give_up_if_damaged(self, error: Exception, inode: int | None) -> None:
        if is_damage(error):
            with suppress(OSError):
                give_up_cache(self._file, inode)
                self._tell(damaged_cache("index of your code", self.folder))


def _with_tables(database: sqlite3.Connection) -> sqlite3.Connection:
    try:
        database.executescript(_TABLES)
    except BaseException:
        database.close()
        raise
    return database


def _sound(record: object, crc: object) -> bytes:
    """SQLite does not notice damage within a value, and `marshal` may crash on it."""
    if not isinstance(record, bytes) or crc32(record) != crc:
        raise Damaged("a record is damaged")
    return record


def _raw(name: str) -> bytes:
    """A file's name need not be UTF-8."""
    return name.encode("utf-8", "surrogatepass")
