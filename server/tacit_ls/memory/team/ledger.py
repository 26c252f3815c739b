"""The lessons, their votes and their conflicts, within one transaction."""

import time
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.memory.team import audit, recall
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.schema import conflicts, lessons, users, votes

LIVE = ("proposed", "active")

_LOCKS = 0x7AC19


@dataclass(frozen=True)
class Entry:
    id: str
    repository: str
    state: str
    text: str
    content: dict[str, Any]
    habit: str
    pattern: str
    created: float
    changed: float
    decided_by: str | None = None
    replaces: str | None = None
    replaced_by: str | None = None


@dataclass(frozen=True)
class Ballot:
    lesson: str
    user: str
    time: float
    evidence: list[dict[str, str]]


class Ledger:
    def __init__(self, database: Database, connection: sql.Connection) -> None:
        self._database, self._connection = database, connection
        self.events: list[str] = []
        """What was written to the audit log."""

    def take_turn(self, repository: str, user: str) -> None:
        """One node at a time changes a repository's lessons, so votes are counted exactly."""
        require_user(self._connection, user)
        if self._database.is_postgres:
            lock = sql.func.pg_advisory_xact_lock(_LOCKS, zlib.crc32(repository.encode()) // 2)
            self._connection.execute(sql.select(lock))

    def get(self, id: str) -> Entry | None:
        return next(iter(self._entries(lessons.c.id == id)), None)

    def starting_with(self, id: str) -> list[Entry]:
        exact = self.get(id)
        return [exact] if exact else self._entries(lessons.c.id.startswith(id, autoescape=True))

    def variants(self, habit: str) -> list[Entry]:
        return self._entries(lessons.c.habit == habit)

    def for_the_same_code(self, pattern: str) -> list[Entry]:
        return self._entries(lessons.c.pattern == pattern)

    def newest(
        self, repositories: Collection[str], state: str | None, most: int, skip: int = 0
    ) -> list[Entry]:
        query = lessons.select().where(lessons.c.repository.in_(repositories))
        query = query.where(lessons.c.state == state) if state else query
        query = query.order_by(lessons.c.changed.desc(), lessons.c.id).limit(most).offset(skip)
        return self._read(query)

    def counts(self) -> dict[str, dict[str, int]]:
        """By repository, and then by state."""
        groups = (lessons.c.repository, lessons.c.state)
        query = sql.select(*groups, sql.func.count()).group_by(*groups).order_by(*groups)
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for repository, state, count in self._connection.execute(query):
            found[repository][state] = count
        return found

    def ballots(self, ids: Collection[str]) -> list[Ballot]:
        """Oldest first."""
        query = votes.select().where(votes.c.lesson.in_(ids)).order_by(votes.c.time)
        return [Ballot(**row) for row in self._connection.execute(query).mappings()]

    def names(self, ids: Collection[str]) -> dict[str, str]:
        query = sql.select(users.c.id, users.c.name).where(users.c.id.in_(ids))
        return dict(self._connection.execute(query).all())

    def rivals(self, ids: Collection[str]) -> list[tuple[str, str, Entry]]:
        """For each conflict with a live lesson: whose it is, its reason, and that lesson."""
        query = (
            sql.select(conflicts.c.lesson, conflicts.c.reason, lessons)
            .join(lessons, lessons.c.id == conflicts.c.other)
            .where(conflicts.c.lesson.in_(ids), lessons.c.state.in_(LIVE))
            .order_by(lessons.c.created)
        )
        return [(id, why, Entry(*rest)) for id, why, *rest in self._connection.execute(query)]

    def add(self, entry: Entry) -> None:
        self._connection.execute(lessons.insert(), asdict(entry))

    def vote(self, ballot: Ballot) -> bool:
        """Whether it is new. If not, its evidence takes the place of the earlier."""
        adding = self._database.insert(votes).values(asdict(ballot)).on_conflict_do_nothing()
        if self._connection.scalar(adding.returning(votes.c.user)):
            return True
        if ballot.evidence:
            same = (votes.c.lesson == ballot.lesson) & (votes.c.user == ballot.user)
            self._connection.execute(votes.update().where(same).values(evidence=ballot.evidence))
        return False

    def oppose(self, id: str, other: str, reason: str) -> None:
        rows = [{"lesson": a, "other": b, "reason": reason} for a, b in ((id, other), (other, id))]
        self._connection.execute(self._database.insert(conflicts).on_conflict_do_nothing(), rows)

    def move(
        self, entry: Entry, state: str, event: str, by: str | None, successor: str | None = None
    ) -> None:
        values = {"state": state, "changed": time.time(), "decided_by": by}
        changing = lessons.update().where(lessons.c.id == entry.id)
        self._connection.execute(changing.values(values | {"replaced_by": successor}))
        recall.remove(self._connection, entry.id)
        if state == "active":
            recall.add(self._database, self._connection, [(entry.id, entry.repository, entry.text)])
        self.record(by, event, entry.id)

    def record(self, by: str | None, event: str, id: str) -> None:
        audit.record(self._connection, by, f"lesson.{event}", id)
        self.events.append(event)

    def _entries(self, condition: sql.ColumnElement[bool]) -> list[Entry]:
        return self._read(lessons.select().where(condition).order_by(lessons.c.created))

    def _read(self, query: sql.Select[Any]) -> list[Entry]:
        return [Entry(**row) for row in self._connection.execute(query).mappings()]


@contextmanager
def open_ledger(database: Database, *, writes: bool) -> Iterator[Ledger]:
    with database.transaction(writes=writes) as connection:
        if writes:
            hold_lessons(connection, is_alone=False)
        yield Ledger(database, connection)


def hold_lessons(connection: sql.Connection, *, is_alone: bool) -> None:
    """Erasing, tidying and restoring span repositories, so they wait for every other writer."""
    if connection.dialect.name == "postgresql":
        alone, shared = sql.func.pg_advisory_xact_lock, sql.func.pg_advisory_xact_lock_shared
        connection.execute(sql.select((alone if is_alone else shared)(_LOCKS)))


def require_user(connection: sql.Connection, user: str) -> None:
    """Another node may still honour the key of a user who has just been erased."""
    if not connection.scalar(sql.select(users.c.id).where(users.c.id == user)):
        raise TacitError("invalid_api_key", "This key's user was erased. Ask for a new key.")
