"""Copying the store, and bringing a copy back, while editors have it open."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_file, make_private_folder
from tacit_ls.memory.schema import observations, repository_keys
from tacit_ls.memory.store import Store


def back_up(store: Store, file: Path) -> int:
    """Returns how many Observations the copy has."""
    if file.exists():
        raise TacitError("bad_backup", f"{file} exists already. Name a new file.")
    with store.transaction(writes=False) as connection:
        count = connection.scalar(sql.select(sql.func.count()).select_from(observations))
        try:
            make_private_file(file)
            with closing(sqlite3.connect(file)) as copy:
                connection.connection.driver_connection.backup(copy)  # type: ignore[union-attr]
                copy.execute("PRAGMA journal_mode = DELETE")  # One file, with no WAL beside it.
        except (OSError, sqlite3.Error) as error:
            if file.is_file():
                file.unlink()
            message = f"{file} cannot be written: {error}. Check the folder and the disk's room."
            raise TacitError("bad_backup", message) from error
    return count or 0


def restore(store: Store, file: Path, aside: Path) -> int:
    """In one transaction, after copying the store to `aside`. Returns how many it now has."""
    make_private_folder(store.file.parent)
    # The backup may be an older release's, so a copy of it is migrated.
    with (
        tempfile.TemporaryDirectory(dir=store.file.parent) as folder,
        closing(Store(_checked_copy(file, Path(folder, "backup.db")))) as backup,
        backup.transaction(writes=False) as source,
        store.transaction(writes=True) as target,
    ):
        back_up(store, aside)  # With writers held off, so that nothing falls between the two.
        target.execute(observations.delete())
        for key in source.execute(repository_keys.select()).mappings():
            target.execute(repository_keys.insert().prefix_with("OR REPLACE"), dict(key))
        rows, count = source.execute(observations.select().order_by(observations.c.sequence)), 0
        for page in rows.mappings().partitions(500):
            # New numbers, so that every cursor into the old rows is seen to be stale.
            target.execute(observations.insert(), [{**row, "sequence": None} for row in page])
            count += len(page)
        return count


def _checked_copy(file: Path, copy: Path) -> Path:
    try:
        with (
            closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.execute("SELECT 1 FROM observations, alembic_version LIMIT 1")
            if source.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")
            source.backup(target)
    except sqlite3.Error as error:
        raise TacitError(
            "bad_backup",
            f"{file} cannot be restored: {error}. Nothing was changed. Name a file that "
            "`tacit memory backup` wrote; an export goes to `tacit memory import`.",
        ) from error
    return copy
