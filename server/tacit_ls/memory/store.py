"""Appending Observations and reading them back."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from tacit_ls.errors import TacitError
from tacit_ls.logs import log
from tacit_ls.memory.database import DatabaseFile
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.schema import REVISION, observations, repository_keys
from tacit_ls.memory.upgrading import Migrations

MIGRATIONS = Migrations("tacit_ls.memory:migrations", "alembic_version", REVISION)

_PAGE = 500


class Store:
    """Opens on first use. Every method blocks, and any thread may call it.

    A repository is named by its `keys`, surest first: `remote:...`, `root:...`, `path:...`.
    A cursor is an Observation's number in the order of arrival, a space, and its id.
    """

    def __init__(self, file: Path, tell: Callable[[TacitError], None] = lambda _: None) -> None:
        """`tell` hears of the faults that no request fails for, each time."""
        self.file, self.tell, self.backups = file, tell, file.with_name("backups")
        self._database = DatabaseFile(file, self._prepare, self.damaged, self.backups)
        self._has_told_of_upgrade = False

    def record(self, keys: Sequence[str], new: Sequence[Observation]) -> bool:
        """`append`, for work that must go on if the store fails. False if it did."""
        try:
            self.append(keys, new)
        except TacitError as error:
            log("observation.lost", kind=new[0].kind, code=error.code)
            self.tell(error)
            return False
        return True

    def append(self, keys: Sequence[str], new: Iterable[Observation]) -> int:
        """All or none, and on disk when this returns. Counts those whose id was not yet known."""
        added, repository = 0, None
        with self.transaction(writes=True) as connection:
            for observation in new:
                if _exists(connection, observations.c.id == observation.id):
                    continue
                repository = repository or _register(connection, keys, observation.repository)
                row = observation.model_dump() | {
                    "repository": repository,
                    "time": observation.timestamp,
                }
                connection.execute(observations.insert(), row)
                added += 1
        return added

    def read(self, keys: Sequence[str]) -> Iterator[Observation]:
        """Oldest first."""
        with self.transaction(writes=False) as connection:
            query = (
                observations.select()
                .where(observations.c.repository == recognise(connection, keys))
                .order_by(observations.c.time, observations.c.sequence)
            )
            for row in connection.execute(query).mappings():
                yield Observation.model_validate(dict(row))

    def outcomes(self, keys: Sequence[str], intent: str, most: int) -> list[Observation]:
        """The latest with this intent, oldest first, without their code."""
        names = ("id", "kind", "time", "intent", "language", "details")
        query = sql.select(*(observations.c[name] for name in names))
        return self._latest(keys, query.where(observations.c.intent == intent), most)

    def latest(self, keys: Sequence[str], kinds: Sequence[str], most: int) -> list[Observation]:
        """Of these kinds, oldest first."""
        return self._latest(keys, observations.select().where(observations.c.kind.in_(kinds)), most)

    def exists(self) -> bool:
        return self._database.exists()

    def stamp(self) -> tuple[object, ...]:
        """Differs once any process has changed the store. This and `exists` do not block."""
        return tuple(filter(None, self._database.stamp()))

    def count(self, keys: Sequence[str]) -> int:
        with self.transaction(writes=False) as connection:
            ours = observations.c.repository == recognise(connection, keys)
            return connection.scalar(sql.select(sql.func.count()).where(ours)) or 0

    def knows(self, suggestion: str) -> bool:
        with self.transaction(writes=False) as connection:
            return _exists(connection, observations.c.suggestion == suggestion)

    def identify(self, keys: Sequence[str]) -> str | None:
        """The repository's id, if it has had any Observation."""
        with self.transaction(writes=False) as connection:
            return recognise(connection, keys)

    def enrol(self, keys: Sequence[str]) -> str:
        """The repository's id, which it is given now if it has none."""
        with self.transaction(writes=True) as connection:
            return _register(connection, keys, "")

    def last(self, repository: str) -> str:
        """A cursor at the last Observation to arrive, or empty."""
        # `+` keeps SQLite from sorting all of the repository's rows to find it.
        found = (
            "SELECT sequence || ' ' || id FROM observations WHERE +repository = ?"
            " ORDER BY sequence DESC LIMIT 1"
        )
        with self.transaction(writes=False) as connection:
            return connection.exec_driver_sql(found, (repository,)).scalar() or ""

    def cursor_at(self, id: str) -> str:
        with self.transaction(writes=False) as connection:
            found = sql.select(observations.c.sequence).where(observations.c.id == id)
            return f"{connection.scalar(found) or 0} {id}"

    def has(self, cursor: str) -> bool:
        """False once its Observation was forgotten, or a backup was restored."""
        sequence, _, id = cursor.partition(" ")
        with self.transaction(writes=False) as connection:
            return _exists(
                connection,
                (observations.c.sequence == int(sequence or 0)) & (observations.c.id == id),
            )

    def between(
        self,
        repository: str,
        after: str,
        last: str,
        kinds: Sequence[str],
        on_progress: Callable[[float], None],
    ) -> Iterator[Observation]:
        """Those of these kinds from one cursor to another, in their order of arrival."""
        start, end = (int(cursor.partition(" ")[0] or 0) for cursor in (after, last))
        for first in range(start, end, _PAGE):
            on_progress((first - start) / (end - start))
            query = observations.select().where(
                observations.c.sequence.between(first + 1, min(first + _PAGE, end)),
                # `concat` keeps SQLite from going by the index of all the repository's rows.
                observations.c.repository.concat("") == repository,
                observations.c.kind.in_(kinds),
            )
            with self.transaction(writes=False) as connection:
                rows = connection.execute(query.order_by(observations.c.sequence)).mappings().all()
                page = [Observation.model_validate(dict(row)) for row in rows]
            yield from page

    def delete(self, ids: Sequence[str]) -> None:
        """Traces of them stay in the file and its WAL until `scrub`."""
        with self.transaction(writes=True) as connection:
            for at in range(0, len(ids), _PAGE):
                connection.execute(
                    observations.delete().where(observations.c.id.in_(ids[at : at + _PAGE]))
                )

    def scrub(self) -> None:
        self._database.scrub()

    def close(self) -> None:
        self._database.close()

    def transaction(self, *, writes: bool) -> AbstractContextManager[sql.Connection]:
        return self._database.transaction(writes=writes)

    def damaged(self) -> TacitError:
        return TacitError(
            "store_damaged",
            f"The memory at {self.file} is damaged, and is kept as it is. Bring back a backup "
            "with `tacit memory restore FILE`, or move the file aside to start a new one.",
        )

    def _latest(self, keys: Sequence[str], query: sql.Select[Any], most: int) -> list[Observation]:
        newest_first = query.order_by(observations.c.time.desc(), observations.c.sequence.desc())
        with self.transaction(writes=False) as connection:
            ours = observations.c.repository == recognise(connection, keys)
            rows = connection.execute(newest_first.where(ours).limit(most)).mappings().all()
            return [Observation.model_validate(dict(row)) for row in reversed(rows)]

    def _prepare(self, engine: sql.Engine) -> None:
        MIGRATIONS.upgrade_file(engine, self.backups)
        with engine.begin() as connection:
            is_news = not self._has_told_of_upgrade and MIGRATIONS.are_outdated(connection)
        if is_news:
            self._has_told_of_upgrade = True
            message = (
                f"A newer version of Tacit has upgraded the memory at {self.file}. This one goes "
                "on using it, but passes over what it does not know. Upgrade this one too."
            )
            self.tell(TacitError("store_newer", message))


def recognise(connection: sql.Connection, keys: Sequence[str]) -> str | None:
    """A repository keeps its id when it gains a first commit or a remote.

    Two with different remotes never share one, although forks and templates share a root commit.
    """
    for rank, key in enumerate(keys):
        found = connection.scalar(
            sql.select(repository_keys.c.repository).where(repository_keys.c.key == key)
        )
        if found is None:
            continue
        its_keys = connection.scalars(
            sql.select(repository_keys.c.key).where(repository_keys.c.repository == found)
        )
        surer_kinds = tuple(surer.partition(":")[0] for surer in keys[:rank])
        if not any(its_key.startswith(surer_kinds) for its_key in its_keys):
            return str(found)
    return None


def _register(connection: sql.Connection, keys: Sequence[str], imported_id: str) -> str:
    repository = recognise(connection, keys)
    if repository is None:
        is_taken = _exists(connection, repository_keys.c.repository == imported_id)
        repository = imported_id if imported_id and not is_taken else str(uuid.uuid4())
    if not _exists(connection, repository_keys.c.key == keys[0]):
        connection.execute(repository_keys.insert(), {"key": keys[0], "repository": repository})
    return repository


def _exists(connection: sql.Connection, condition: sql.ColumnElement[bool]) -> bool:
    return bool(connection.scalar(sql.select(sql.exists().where(condition))))
