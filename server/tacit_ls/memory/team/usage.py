"""What each user has used, summed by the hour. No request's content is kept."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sql

from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.schema import usage, users

Slot = tuple[int, str, str]
"""The hour's first second, the user and the route."""


@dataclass(frozen=True)
class Used:
    requests: int = 0
    errors: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0
    streams: int = 0
    first_token_seconds: float = 0
    """Summed over the `streams`."""

    def __add__(self, other: "Used") -> "Used":
        return Used(*(getattr(self, name) + getattr(other, name) for name in _NAMES))


@dataclass(frozen=True, kw_only=True)
class UsedInAnHour(Used):
    hour: int
    user: str
    """A name."""
    route: str


_NAMES = [each.name for each in fields(Used)]


def add_usage(database: Database, used: Mapping[Slot, Used]) -> None:
    adding = database.insert(usage)
    sums = {name: usage.c[name] + adding.excluded[name] for name in _NAMES}
    adding = adding.on_conflict_do_update(index_elements=usage.primary_key.columns, set_=sums)
    with database.transaction(writes=True) as connection:
        named = users.c.id.in_({user for _, user, _ in used})
        known = {*connection.scalars(sql.select(users.c.id).where(named))}  # Not erased meanwhile.
        for (hour, user, route), each in sorted(used.items()):  # In one order, or nodes deadlock.
            if user in known:
                connection.execute(
                    adding, asdict(each) | {"hour": hour, "user": user, "route": route}
                )


def usage_since(database: Database, since: float, user: str | None) -> list[UsedInAnHour]:
    query = (
        sql.select(
            usage.c.hour,
            users.c.name.label("user"),
            usage.c.route,
            *(usage.c[each] for each in _NAMES),
        )
        .join(users, users.c.id == usage.c.user)
        .where(usage.c.hour >= int(since), sql.true() if user is None else usage.c.user == user)
        .order_by(usage.c.hour)
    )
    with database.transaction(writes=False) as connection:
        return [UsedInAnHour(**row) for row in connection.execute(query).mappings()]
