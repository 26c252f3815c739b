"""Deleting for good: what has grown too old, and all that is one user's."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.memory.team import audit, schema
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.ledger import hold_lessons
from tacit_ls.memory.team.meanings import drop_strays
from tacit_ls.memory.team.schema import conflicts, keys, lessons, observations, usage, users, votes

# Retention runs at a node's start, which must not take the backup that its upgrade has just made.
_BACKUP_SECONDS = 7 * 24 * 3600


def expire(database: Database, before: float) -> int:
    """Returns how many proposals went. One that still gains votes stays."""
    log = schema.audit
    has_a_new_vote = sql.exists().where(votes.c.lesson == lessons.c.id, votes.c.time >= before)
    with database.transaction(writes=True) as connection:
        hold_lessons(connection, is_alone=True)
        for table, column in ((usage, "hour"), (log, "time"), (observations, "time")):
            connection.execute(table.delete().where(table.c[column] < int(before)))
        is_stale = (lessons.c.state == "proposed") & (lessons.c.changed < before) & ~has_a_new_vote
        stale = _delete_lessons(connection, is_stale)
        for id in stale:
            audit.record(connection, None, "lesson.expired", id)
    if database.file:
        _delete_older(database.file.kept, max(before, time.time() - _BACKUP_SECONDS))
    return len(stale)


def erase(database: Database, name: str, by: str | None) -> None:
    """An active lesson is the team's, and stays. Any other that only they shared goes."""
    log = schema.audit
    with database.transaction(writes=True) as connection:
        hold_lessons(connection, is_alone=True)
        removing = users.delete().where(users.c.name == name.strip().lower()).returning(users.c.id)
        if (user := connection.scalar(removing)) is None:
            raise TacitError("not_found", "There is no such user. `tacit keys list` names them.")
        their_keys = sql.select(keys.c.id).where(keys.c.user == user)
        connection.execute(log.update().where(log.c.subject.in_(their_keys)).values(subject=""))
        for table in (keys, usage, votes, observations):
            connection.execute(table.delete().where(table.c.user == user))
        connection.execute(log.update().where(log.c.user == user).values(user=None))
        decided = lessons.update().where(lessons.c.decided_by == user)
        connection.execute(decided.values(decided_by=None))
        has_a_vote = sql.exists().where(votes.c.lesson == lessons.c.id)
        _delete_lessons(connection, (lessons.c.state != "active") & ~has_a_vote)
        audit.record(connection, None if by == user else by, "user.erased", "")
    if database.file:
        shutil.rmtree(database.file.kept, ignore_errors=True)
    leave_no_trace(database)


def leave_no_trace(database: Database) -> None:
    """Of deleted rows, in a SQLite file or its WAL. PostgreSQL's files are its operator's."""
    if database.file is None:
        return
    with database.transaction(writes=True) as connection:
        connection.exec_driver_sql("INSERT INTO recall_words (recall_words) VALUES ('optimize')")
    try:
        database.file.scrub()
    except TacitError as error:
        raise TacitError(
            "unavailable",
            "It is deleted, but the database file may still hold traces, since it is in use or the "
            "disk is full. Stop the server, and run VACUUM on the file with sqlite3.",
        ) from error


def _delete_older(folder: Path, before: float) -> None:
    for each in folder.glob("*"):
        with suppress(OSError):
            if each.stat().st_mtime < before:
                each.unlink()


def _delete_lessons(connection: sql.Connection, condition: sql.ColumnElement[bool]) -> list[str]:
    ids = [*connection.scalars(lessons.delete().where(condition).returning(lessons.c.id))]
    if ids:
        for column in (votes.c.lesson, conflicts.c.lesson, conflicts.c.other):
            is_there = sql.exists().where(lessons.c.id == column)
            connection.execute(column.table.delete().where(~is_there))
    drop_strays(connection)
    return ids
