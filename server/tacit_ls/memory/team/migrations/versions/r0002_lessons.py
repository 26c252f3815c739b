"""The team's lessons, their votes and conflicts, their index, and uploaded observations."""

import sqlalchemy as sql
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0002"
down_revision = "0001"

_FULL_TEXT = (
    "CREATE VIRTUAL TABLE recall_words USING fts5(words, content=recall, content_rowid=number)",
    """CREATE TRIGGER recall_added AFTER INSERT ON recall BEGIN
    INSERT INTO recall_words (rowid, words) VALUES (new.number, new.words); END""",
    """CREATE TRIGGER recall_removed AFTER DELETE ON recall BEGIN
    INSERT INTO recall_words (recall_words, rowid, words) VALUES ('delete', old.number, old.words);
    END""",
)


def upgrade() -> None:
    op.create_table(
        "lessons",
        sql.Column("id", sql.Text, primary_key=True),
        *(sql.Column(name, sql.Text, nullable=False) for name in ("repository", "state", "text")),
        sql.Column("content", sql.JSON, nullable=False),
        *(sql.Column(name, sql.Text, nullable=False, index=True) for name in ("habit", "pattern")),
        *(sql.Column(name, sql.Double, nullable=False) for name in ("created", "changed")),
        *(sql.Column(name, sql.Text) for name in ("decided_by", "replaces", "replaced_by")),
    )
    op.create_index("ix_lessons_shelf", "lessons", ["repository", "state", "changed"])
    op.create_table(
        "votes",
        *(sql.Column(name, sql.Text, primary_key=True) for name in ("lesson", "user")),
        sql.Column("time", sql.Double, nullable=False),
        sql.Column("evidence", sql.JSON, nullable=False),
    )
    op.create_table(
        "conflicts",
        *(sql.Column(name, sql.Text, primary_key=True) for name in ("lesson", "other")),
        sql.Column("reason", sql.Text, nullable=False),
    )
    op.create_table(
        "observations",
        *(sql.Column(name, sql.Text, primary_key=True) for name in ("user", "id")),
        sql.Column("repository", sql.Text, nullable=False),
        sql.Column("time", sql.Double, nullable=False, index=True),
        sql.Column("suggestion", sql.Text),
        sql.Column("outcome", sql.Text, nullable=False),
        sql.Column("body", sql.JSON, nullable=False),
    )
    op.create_table(
        "recall",
        sql.Column("number", sql.Integer, primary_key=True),
        sql.Column("lesson", sql.Text, nullable=False, unique=True),
        *(sql.Column(name, sql.Text, nullable=False) for name in ("repository", "text")),
        sql.Column("words", sql.Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
    )
    op.create_index("ix_recall_latest", "recall", ["repository", "number"])
    # Every search reads all of GIN's list of pending entries, and lessons are seldom written.
    op.create_index(
        "ix_recall_words",
        "recall",
        ["words"],
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
    )
    op.create_table(
        "word_counts",
        sql.Column("word", sql.Text, primary_key=True),
        sql.Column("lessons", sql.Integer, nullable=False),
    )
    if op.get_bind().dialect.name == "sqlite":
        for statement in _FULL_TEXT:
            op.execute(statement)
