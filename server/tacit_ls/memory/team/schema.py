"""The tables as this release sees them. A test checks that the migrations build exactly these.

Times are seconds since the epoch, and `user` is always a user's id.
"""

import sqlalchemy as sql

REVISION = "0001"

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
    *(sql.Column(name, sql.Text, nullable=False) for name in ("label", "tier")),
    *(sql.Column(name, sql.JSON, nullable=False) for name in ("scopes", "repositories")),
    sql.Column("created", sql.Double, nullable=False),
    *(sql.Column(name, sql.Double) for name in ("expires", "revoked")),
    # The key with which a member made this one. They are revoked together.
    sql.Column("parent", sql.Text),
)

usage = sql.Table(
    "usage",
    metadata,
    sql.Column("hour", sql.BigInteger, primary_key=True),
    *(sql.Column(name, sql.Text, primary_key=True) for name in ("user", "route")),
    *(
        sql.Column(name, sql.BigInteger, nullable=False)
        for name in (
            "requests",
            "errors",
            "cached",
            "prompt_tokens",
            "completion_tokens",
            "streams",
        )
    ),
    *(sql.Column(name, sql.Double, nullable=False) for name in ("seconds", "first_token_seconds")),
)

audit = sql.Table(
    "audit",
    metadata,
    sql.Column("id", sql.Text, primary_key=True),
    sql.Column("time", sql.Double, nullable=False, index=True),
    # None for the command line, and for the server itself.
    sql.Column("user", sql.Text),
    *(sql.Column(name, sql.Text, nullable=False) for name in ("action", "subject")),
)
