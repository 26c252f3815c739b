"""Copying the store, and bringing a copy back, while editors have it open."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_folder
from tacit_ls.memory.damage import is_damage, is_damaged, open_read_only, set_aside
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.schema import observations, repository_keys
from tacit_ls.memory.store import Store
from tacit_ls.memory.upgrading import copy_database


def back_up(store: Store, file: Path) -> int:
    """Returns how many Observations the copy has."""
    if file.exists():
        raise TacitError("bad_backup", f"{file} exists already. Name a new file.")
    with store.transaction(writes=False) as connection:
        count = connection.scalar(sql.select(sql.func.count()).select_from(observations))
        try:
            copy_database(connection.connection.driver_connection, file)  # type: ignore[arg-type]
        except (OSError, sqlite3.Error) as error:
            if is_damage(error):
                raise
            reason = getattr(error, "strerror", error)
            message = f"{file} cannot be written: {reason}. Check the folder and the disk's room."
            raise TacitError("bad_backup", message) from error
    return count or 0


def restore(store: Store, file: Path, aside: Path) -> tuple[Path, int]:
    """Returns where all that the store held is now, and how many Observations it has."""
    make_private_folder(store.file.parent)
    # The backup may be an older release's, so a copy of it is migrated.
    with (
        tempfile.TemporaryDirectory(dir=store.file.parent) as folder,
        closing(Store(_checked_copy(file, Path(folder, "backup.db")))) as backup,
        backup.transaction(writes=False) as source,
    ):
        if not is_damaged(store.file):
            try:
                return aside, _replace(store, source, aside)
            except TacitError as error:
                if error.code != "store_damaged":
                    raise
        return set_aside(store.file, store.backups), _replace(store, source, None)


def _replace(store: Store, source: sql.Connection, aside: Path | None) -> int:
    with store.transaction(writes=True) as target:
        if aside:  # With writers held off, so that nothing falls between the two.
            back_up(store, aside)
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
        with closing(open_read_only(file)) as source:
            source.execute("SELECT 1 FROM observations, alembic_version LIMIT 1")
            copy_database(source, copy)
        # Every row is read now, so that a bad one is not taken for the store's.
        with closing(Store(copy)) as backup, backup.transaction(writes=False) as connection:
            for row in connection.execute(observations.select()).mappings():
                Observation.model_validate(dict(row))
    except (sqlite3.Error, UnicodeDecodeError, TacitError) as error:
        if isinstance(error, TacitError) and error.code != "store_damaged":
            raise
        reason = "it is damaged" if isinstance(error, TacitError) else error
        raise TacitError(
            "bad_backup",
            f"{file} cannot be restored: {reason}. Nothing was changed. Name a file that "
            "`tacit memory backup` wrote; an export goes to `tacit memory import`.",
        ) from error
    return copy
