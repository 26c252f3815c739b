"""Bringing a store up to this release's schema, after keeping a copy of it."""

import errno
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql

from tacit_ls.home import make_private_file
from tacit_ls.memory.damage import check_pages, open_read_only


@dataclass(frozen=True)
class Migrations:
    location: str
    version_table: str
    revision: str
    """This release's. They count up from 0001."""

    def are_due(self, connection: sql.Connection) -> bool:
        found = self._found(connection)
        return found is None or found in (f"{each:04}" for each in range(1, int(self.revision)))

    def are_outdated(self, connection: sql.Connection) -> bool:
        """A later release's store has all that we need, because migrations only add."""
        return self._found(connection) != self.revision and not self.are_due(connection)

    def run(self, connection: sql.Connection) -> None:
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", self.location)
        command.upgrade(config, "head")

    def upgrade_file(self, engine: sql.Engine, backups: Path) -> None:
        """If the backup fails, nothing is migrated."""
        with engine.begin() as connection:  # As a reader, so that opening seldom waits.
            if not self.are_due(connection):
                return
        with engine.execution_options(writes=True).begin() as connection:
            if sql.inspect(connection).get_table_names():
                with closing(open_read_only(Path(engine.url.database or ""))) as source:
                    copy_database(source, backups / f"before-upgrade-to-{self.revision}.db")
            self.run(connection)

    def _found(self, connection: sql.Connection) -> str | None:
        if not sql.inspect(connection).has_table(self.version_table):
            return None
        found = connection.scalar(sql.text(f"SELECT max(version_num) FROM {self.version_table}"))
        return None if found is None else str(found)


def is_a_draft(file: Path) -> bool:
    """What `copy_database` is writing, or left behind when it was killed."""
    return file.match(".*.part")


def copy_database(
    source: sqlite3.Connection,
    file: Path,
    change: Callable[[sqlite3.Connection], None] = lambda _: None,
) -> None:
    """As of one moment. The copy takes its name only once it is whole and sound."""
    draft = file.with_name(f".{file.name}.part")
    try:
        draft.unlink(missing_ok=True)
        make_private_file(draft)
        [[size]] = source.execute(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )
        if size > shutil.disk_usage(draft).free:  # Or each try would fill the disk for a moment.
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        with closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # One file, with no WAL beside it.
            change(copy)
            check_pages(copy)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
