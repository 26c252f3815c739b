"""The tables as this release sees them. A test checks that the migrations build exactly these."""

import sqlalchemy as sql

REVISION = "0001"

metadata = sql.MetaData()

repository_keys = sql.Table(
    "repository_keys",
    metadata,
    sql.Column("key", sql.Text, primary_key=True),
    sql.Column("repository", sql.Text, nullable=False),
)

observations = sql.Table(
    "observations",
    metadata,
    # The order of arrival, which is what a cache's cursor follows. Numbers are never reused.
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
    sql.Column("prompt", sql.JSON(none_as_null=True)),
    sql.Column("instruction", sql.Text),
    sql.Column("before", sql.Text),
    sql.Column("target", sql.Text),
    sql.Column("after", sql.Text),
    sql.Column("model_text", sql.Text),
    sql.Column("shown_text", sql.Text),
    sql.Column("final_text", sql.Text),
    sql.Column("reason", sql.Text),
    sql.Column("details", sql.JSON, nullable=False),
    sql.Index("observations_by_repository", "repository", "time"),
    sql.Index("observations_by_suggestion", "suggestion"),
    sqlite_autoincrement=True,
)
