"""The stores that releases have made, and a next release that changes the schema."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

RELEASES = sorted((Path(__file__).parents[1] / "faults/stores").iterdir())

_MIGRATION = """\
import sqlalchemy as sql
from alembic import op

revision, down_revision = {new!r}, {old!r}


def upgrade():
    op.add_column("observations", sql.Column("novelty", sql.Text))
    {then}
"""


def add_a_migration(module, tmp_path, monkeypatch, then=""):
    """To those beside `module`. Returns its revision."""
    old = module.MIGRATIONS.revision
    new = f"{int(old) + 1:04}"
    folder = shutil.copytree(Path(module.__file__).with_name("migrations"), tmp_path / "next")
    (folder / "versions/next.py").write_text(_MIGRATION.format(new=new, old=old, then=then))
    monkeypatch.setattr(
        module, "MIGRATIONS", replace(module.MIGRATIONS, location=str(folder), revision=new)
    )
    return new


def revision_of(file, table="alembic_version"):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(f"SELECT version_num FROM {table}").fetchone()[0]
