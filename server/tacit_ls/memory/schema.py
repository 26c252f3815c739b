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
    *(sql.Column(name, sql.Text, nullable=False) for name in ("kind", "time", "repository")),
    *(
        sql.Column(name, sql.Text)
        for name in ("branch", "commit", "trace", "suggestion", "refines")
    ),
    *(sql.Column(name, sql.Text) for name in ("source", "intent", "model", "path", "language")),
    sql.Column("line", sql.Integer),
    sql.Column("prompt", sql.JSON(none_as_null=True)),
    *(sql.Column(name, sql.Text) for name in ("instruction", "before", "target", "after")),
    *(sql.Column(name, sql.Text) for name in ("model_text", "shown_text", "final_text", "reason")),
    sql.Column("details", sql.JSON, nullable=False),
    sql.Index("observations_by_repository", "repository", "time"),
    sql.Index("observations_by_suggestion", "suggestion"),
    sqlite_autoincrement=True,
)
