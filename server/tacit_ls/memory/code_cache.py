"""What was read from source files, by their content, so that no checkout is parsed twice.

It holds names, line numbers and hashes, and no code. It is plain `sqlite3`, because the index is
ready before SQLAlchemy has been imported. Where it cannot be used, everything is read afresh.
"""

import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tacit_ls.home import make_private_file

# Raise it when a Record would come out differently.
_VERSION = 1
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS contents (digest BLOB PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    root BLOB, name BLOB, stamp TEXT NOT NULL, digest BLOB NOT NULL, PRIMARY KEY (root, name)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (
    model TEXT, digest BLOB, packed BLOB NOT NULL, PRIMARY KEY (model, digest)
);
"""
_SPARE_CONTENTS = 20_000

Row = tuple[str, str, bytes, bytes]
"""A file's name, its stamp, the digest of its content, and its packed Record."""


class CodeCache:
    def __init__(self, folder: Path, root: Path) -> None:
        self.folder = folder
        self._file = folder / f"{_VERSION}-{sys.implementation.cache_tag}.db"
        self._root = _raw(str(root))

    def rows(self) -> list[Row]:
        query = "SELECT name, stamp, digest, record FROM files JOIN contents USING (digest)"
        with self._open() as database:
            found = database.execute(f"{query} WHERE root = ?", (self._root,))
            return [(name.decode("utf-8", "surrogatepass"), *rest) for name, *rest in found]
        return []

    def records(self, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._open() as database:
            query = f"SELECT * FROM contents WHERE digest IN ({','.join('?' * len(digests))})"
            return dict(database.execute(query, digests))
        return {}

    def keep(self, rows: Sequence[Row]) -> None:
        with self._open() as database:
            database.executemany(
                "INSERT OR IGNORE INTO contents VALUES (?, ?)", [row[2:] for row in rows]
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
            for table in ("contents", "vectors") if spare > _SPARE_CONTENTS else ():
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
            try:
                with database:
                    yield database
            except sqlite3.DatabaseError as error:
                self._discard_if_damaged(error)

    def _connect(self) -> sqlite3.Connection:
        for _ in range(2):  # A second window may be making the file just now.
            try:
                make_private_file(self._file)
                database = sqlite3.connect(self._file, timeout=5)
                database.executescript(_TABLES)
                return database
            except (OSError, sqlite3.DatabaseError) as error:
                self._discard_if_damaged(error)
        return sqlite3.connect(":memory:")

    def _discard_if_damaged(self, error: Exception) -> None:
        if type(error) is sqlite3.DatabaseError:
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self._file}{ending}").unlink()


def _raw(name: str) -> bytes:
    """A file's name need not be UTF-8."""
    return name.encode("utf-8", "surrogatepass")
