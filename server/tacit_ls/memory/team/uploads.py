"""The observations of members who chose to upload theirs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime

import sqlalchemy as sql

from tacit_ls.memory.observation import Observation
from tacit_ls.memory.team import audit
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.erasing import leave_no_trace
from tacit_ls.memory.team.ledger import hold_lessons, require_user
from tacit_ls.memory.team.schema import observations


def keep(
    database: Database,
    user: str,
    repository: str,
    new: Sequence[Observation],
    uncounted: Collection[str],
) -> None:
    """Those with an `uncounted` intent have no part in acceptance."""
    rows = [
        {
            "user": user,
            "id": each.id,
            "repository": repository,
            "time": each.time.timestamp(),
            "suggestion": None if each.intent in uncounted else each.suggestion,
            "outcome": "undone" if each.details.get("undone") else each.kind,
            "body": each.model_dump(mode="json", exclude_none=True),
        }
        for each in sorted(new, key=lambda each: each.id)  # In one order, or nodes deadlock.
    ]
    with database.transaction(writes=True) as connection:
        hold_lessons(connection, is_alone=False)
        require_user(connection, user)
        if rows:
            connection.execute(database.insert(observations).on_conflict_do_nothing(), rows)


def forget(database: Database, user: str, ids: Sequence[str]) -> None:
    theirs = (observations.c.user == user) & observations.c.id.in_(ids)
    with database.transaction(writes=True) as connection:
        if count := connection.execute(observations.delete().where(theirs)).rowcount:
            audit.record(connection, user, "observations.forgotten", str(count))
    if count:
        leave_no_trace(database)


def outcomes_by_day(
    database: Database, since: float, is_wanted: Callable[[str], bool]
) -> dict[str, Counter[str]]:
    """Each Suggestion counts once, on its first day. `is_wanted` takes a repository."""
    columns = observations.c
    had = (
        sql.func.max(sql.case((columns.outcome == each, 1), else_=0))
        for each in ("accepted", "rejected", "undone")
    )
    query = (
        sql.select(columns.repository, sql.func.min(columns.time), *had)
        .where(columns.time >= since, columns.suggestion.is_not(None))
        .group_by(columns.repository, columns.user, columns.suggestion)
    )
    days: dict[str, Counter[str]] = defaultdict(Counter)
    with database.transaction(writes=False) as connection:
        for repository, first, accepted, rejected, undone in connection.execute(query):
            if is_wanted(repository):
                is_kept = accepted and not undone
                days[f"{datetime.fromtimestamp(first, UTC):%Y-%m-%d}"].update(
                    suggested=1,
                    accepted=int(is_kept),
                    rejected=int(not is_kept and (rejected or undone)),
                )
    return days
