"""Observations, and the keys by which a repository is recognised."""

import sqlalchemy as sql
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "repository_keys",
        sql.Column("key", sql.Text, primary_key=True),
        sql.Column("repository", sql.Text, nullable=False),
    )
    op.create_table(
        "observations",
        sql.Column("sequence", sql.Integer, primary_key=True),
        sql.Column("id", sql.Text, nullable=False, unique=True),
        sql.Column("kind", sql.Text, nullable=False),
        sql.Column("time", sql.Text, nullable=False),
        sql.Column("repository", sql.Text, nullable=False),
        sql.Column("branch", sql.Text),
        sql.Column("commit", sql.Text),
        sql.Column("trace", sql.Text),
        sql.Column("suggestion", sql.Text),
        sql.Column("refines", sql.Text),
        sql.Column("source", sql.Text),
        sql.Column("intent", sql.Text),
        sql.Column("model", sql.Text),
        sql.Column("path", sql.Text),
        sql.Column("language", sql.Text),
        sql.Column("line", sql.Integer),
        sql.Column("prompt", sql.JSON),
        sql.Column("instruction", sql.Text),
        sql.Column("before", sql.Text),
        sql.Column("target", sql.Text),
        sql.Column("after", sql.Text),
        sql.Column("model_text", sql.Text),
        sql.Column("shown_text", sql.Text),
        sql.Column("final_text", sql.Text),
        sql.Column("reason", sql.Text),
        sql.Column("details", sql.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("observations_by_repository", "observations", ["repository", "time"])
    op.create_index("observations_by_suggestion", "observations", ["suggestion"])
