"""The tables as this release sees them. A test checks that the migrations build exactly these.

Times are seconds since the epoch, and `user` is always a user's id.
"""

import sqlalchemy as sql
from sqlalchemy.dialects.postgresql import TSVECTOR

REVISION = "0002"

metadata = sql.MetaData()

facts = sql.Table(
    "facts",
    metadata,
    sql.Column("name", sql.Text, primary_key=True),
    sql.Column("value", sql.Text, nullable=False),
)

users = sql.Table(
    "users",
    metadata,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("name", sql.Text, nullable=False, unique=True),
    sql.Column("created", sql.Double, nullable=False),
)

keys = sql.Table(
    "keys",
    metadata,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("digest", sql.Text, nullable=False, unique=True),
    sql.Column("user", sql.Text, nullable=False, index=True),
    sql.Column("label", sql.Text, nullable=False),
    sql.Column("tier", sql.Text, nullable=False),
    sql.Column("scopes", sql.JSON, nullable=False),
    sql.Column("repositories", sql.JSON, nullable=False),
    sql.Column("created", sql.Double, nullable=False),
    sql.Column("expires", sql.Double),
    sql.Column("revoked", sql.Double),
    # The key with which a member made this one. They are revoked together.
    sql.Column("parent", sql.Text),
)

usage = sql.Table(
    "usage",
    metadata,
    sql.Column("hour", sql.BigInteger, primary_key=True),
    sql.Column("user", sql.Text, primary_key=True),
    sql.Column("route", sql.Text, primary_key=True),
    sql.Column("requests", sql.BigInteger, nullable=False),
    sql.Column("errors", sql.BigInteger, nullable=False),
    sql.Column("cached", sql.BigInteger, nullable=False),
    sql.Column("prompt_tokens", sql.BigInteger, nullable=False),
    sql.Column("completion_tokens", sql.BigInteger, nullable=False),
    sql.Column("streams", sql.BigInteger, nullable=False),
    sql.Column("seconds", sql.Double, nullable=False),
    sql.Column("first_token_seconds", sql.Double, nullable=False),
)

audit = sql.Table(
    "audit",
    metadata,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("time", sql.Double, nullable=False, index=True),
    # None for the command line, and for the server itself.
    sql.Column("user", sql.Text),
    sql.Column("action", sql.Text, nullable=False),
    sql.Column("subject", sql.Text, nullable=False),
)

# A row's content never changes, so a decision is about exactly what was shown.
lessons = sql.Table(
    "lessons",
    metadata,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("repository", sql.Text, nullable=False),
    sql.Column("state", sql.Text, nullable=False),
    sql.Column("text", sql.Text, nullable=False),
    sql.Column("content", sql.JSON, nullable=False),
    # Marks that its variants share, and that all rules for the same code share.
    sql.Column("habit", sql.Text, nullable=False, index=True),
    sql.Column("pattern", sql.Text, nullable=False, index=True),
    sql.Column("created", sql.Double, nullable=False),
    sql.Column("changed", sql.Double, nullable=False),
    sql.Column("decided_by", sql.Text),
    sql.Column("replaces", sql.Text),
    sql.Column("replaced_by", sql.Text),
    sql.Index("ix_lessons_shelf", "repository", "state", "changed"),
)

votes = sql.Table(
    "votes",
    metadata,
    sql.Column("lesson", sql.Text, primary_key=True),
    sql.Column("user", sql.Text, primary_key=True),
    sql.Column("time", sql.Double, nullable=False),
    sql.Column("evidence", sql.JSON, nullable=False),
)

# Each is here both ways round.
conflicts = sql.Table(
    "conflicts",
    metadata,
    sql.Column("lesson", sql.Text, primary_key=True),
    sql.Column("other", sql.Text, primary_key=True),
    sql.Column("reason", sql.Text, nullable=False),
)

observations = sql.Table(
    "observations",
    metadata,
    sql.Column("user", sql.Text, primary_key=True),
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("repository", sql.Text, nullable=False),
    sql.Column("time", sql.Double, nullable=False, index=True),
    # None where it does not count towards acceptance.
    sql.Column("suggestion", sql.Text),
    sql.Column("outcome", sql.Text, nullable=False),
    sql.Column("body", sql.JSON, nullable=False),
)

# These two are derived from the active lessons. SQLite also has `recall_words`, for FTS5.
recall = sql.Table(
    "recall",
    metadata,
    sql.Column("number", sql.Integer, primary_key=True),
    sql.Column("lesson", sql.Text, nullable=False, unique=True),
    sql.Column("repository", sql.Text, nullable=False),
    sql.Column("text", sql.Text, nullable=False),
    sql.Column("words", sql.Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
    sql.Index("ix_recall_latest", "repository", "number"),
    sql.Index("ix_recall_words", "words", postgresql_using="gin"),
)

word_counts = sql.Table(
    "word_counts",
    metadata,
    sql.Column("word", sql.Text, primary_key=True),
    sql.Column("lessons", sql.Integer, nullable=False),
)
