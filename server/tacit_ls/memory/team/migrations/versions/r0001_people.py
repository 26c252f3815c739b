"""Users, their keys, what they use, and the audit log."""

import sqlalchemy as sql
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "facts",
        sql.Column("name", sql.Text, primary_key=True),
        sql.Column("value", sql.Text, nullable=False),
    )
    op.create_table(
        "users",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("name", sql.Text, nullable=False, unique=True),
        sql.Column("created", sql.Double, nullable=False),
    )
    op.create_table(
        "keys",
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
        sql.Column("parent", sql.Text),
    )
    counts = ("requests", "errors", "cached", "prompt_tokens", "completion_tokens", "streams")
    op.create_table(
        "usage",
        sql.Column("hour", sql.BigInteger, primary_key=True),
        sql.Column("user", sql.Text, primary_key=True),
        sql.Column("route", sql.Text, primary_key=True),
        *(sql.Column(name, sql.BigInteger, nullable=False) for name in counts),
        sql.Column("seconds", sql.Double, nullable=False),
        sql.Column("first_token_seconds", sql.Double, nullable=False),
    )
    op.create_table(
        "audit",
        sql.Column("id", sql.Text, primary_key=True),
        sql.Column("time", sql.Double, nullable=False, index=True),
        sql.Column("user", sql.Text),
        sql.Column("action", sql.Text, nullable=False),
        sql.Column("subject", sql.Text, nullable=False),
    )
