"""The team's lessons: all that a caller can do with them, within what their key reaches."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from tacit_ls.agent import prompts
from tacit_ls.assistant.lessons.membership import stripped_evidence
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.given import Given
from tacit_ls.learning.ids import short_id
from tacit_ls.learning.progress import REPEAT
from tacit_ls.learning.stripping import stripped, stripped_observation
from tacit_ls.learning.uptake import INTENT
from tacit_ls.logs import log
from tacit_ls.memory.team import erasing, uploads
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.ledger import Entry, Ledger, open_ledger
from tacit_ls.memory.team.people import Key
from tacit_ls.model.embeddings import Embedder
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.server import ServerSettings
from tacit_ls.team import voting
from tacit_ls.team.keys import may, reaches, require
from tacit_ls.team.lesson import (
    Acceptance,
    ActiveLessons,
    Evidence,
    RepositoryCounts,
    Share,
    State,
    TeamLesson,
    Upload,
    Verdict,
    repository_named,
)
from tacit_ls.team.meter import Meter
from tacit_ls.team.provenance import described
from tacit_ls.team.recalling import Recaller

Result = TypeVar("Result")

_MOST_SYNCED = 1000
_SHORTEST_ID = 4
_DAY = 86_400


class TeamLessons:
    def __init__(
        self,
        database: Database,
        meter: Meter,
        settings: ServerSettings,
        models: Settings,
        home: Home,
    ) -> None:
        self._database, self._meter, self._settings = database, meter, settings
        self._secrets = models.secrets
        can_embed = models.embeddings and models.embeddings_url
        self.recaller = Recaller(database, Embedder(models, home) if can_embed else None)

    async def for_prompt(self, key: Key, repository: str, question: str) -> list[str]:
        """While the database is down there are none, and the request goes on."""
        repository = repository_named(repository)
        _require_access(key, repository)
        try:
            found = await self.recaller.recall(repository, question)
        except TacitError as error:
            log("lessons.not_recalled", reason=error.code)
            return []
        self._meter.lessons.labels("recalled").inc(len(found))
        return [prompts.rule(each) for each in found]

    async def share(self, key: Key, shared: Share) -> TeamLesson:
        require(key, "lessons")
        _require_access(key, shared.repository)
        shared = await asyncio.to_thread(_stripped, shared, Mask(self._secrets))

        def share(ledger: Ledger) -> TeamLesson:
            ledger.take_turn(shared.repository, key.user)
            return _shown(ledger, key, voting.share(ledger, key.user, shared))

        return await self._with_ledger(share, writes=True)

    async def decide(self, key: Key, id: str, verdict: Verdict) -> TeamLesson:
        require(key, "maintain")

        def decide(ledger: Ledger) -> TeamLesson:
            found = _found(ledger, key, id)
            ledger.take_turn(found.repository, key.user)
            voting.decide(ledger, key.user, _found(ledger, key, found.id), verdict)
            return _shown(ledger, key, found.id)

        return await self._with_ledger(decide, writes=True)

    async def one(self, key: Key, id: str) -> TeamLesson:
        _require_access(key, None)
        return await self._with_ledger(lambda ledger: _shown(ledger, key, id))

    async def listing(
        self, key: Key, repository: str | None, state: State | None, most: int, skip: int
    ) -> list[TeamLesson]:
        _require_access(key, repository)
        if repository:
            names = [repository]
        else:
            names = [each.repository for each in await self.repositories(key)]
        return await self._with_ledger(
            lambda ledger: described(ledger, ledger.newest(names, state, most, skip))
        )

    async def repositories(self, key: Key) -> list[RepositoryCounts]:
        _require_access(key, None)
        counts = await self._with_ledger(Ledger.counts)
        return [
            RepositoryCounts(repository=name, **each)
            for name, each in counts.items()
            if reaches(key, name)
        ]

    async def active(self, key: Key, repository: str, version: str | None) -> ActiveLessons:
        _require_access(key, repository)

        def active(ledger: Ledger) -> ActiveLessons:
            entries = ledger.newest([repository], "active", _MOST_SYNCED)
            current = short_id(*(each.id for each in entries), length=32)
            if current == version:
                return ActiveLessons(version=current, lessons=None)
            lessons = []
            for each in reversed(entries):
                with suppress(ValueError):  # In a grammar that has changed.
                    lessons.append(Given.model_validate(each.content))
            return ActiveLessons(version=current, lessons=lessons)

        return await self._with_ledger(active)

    async def upload(self, key: Key, upload: Upload) -> None:
        require(key, "lessons")
        _require_access(key, upload.repository)
        now = time.time()
        oldest = max(0, now - self._settings.retention_days * _DAY)

        def keep() -> None:
            new = [
                stripped_observation(each, Mask(self._secrets))
                for each in upload.observations
                if oldest < each.time.timestamp() < now + _DAY and len(each.id) <= 300
            ]
            uploads.keep(self._database, key.user, upload.repository, new, (INTENT, REPEAT))

        await asyncio.to_thread(keep)

    async def forget(self, key: Key, ids: Sequence[str]) -> None:
        """It needs no scope: a member may always take back what is theirs."""
        await asyncio.to_thread(uploads.forget, self._database, key.user, ids)

    async def acceptance(self, key: Key, repository: str | None, days: int) -> list[Acceptance]:
        _require_access(key, repository)
        found = await asyncio.to_thread(
            uploads.outcomes_by_day,
            self._database,
            (time.time() // _DAY - days + 1) * _DAY,
            lambda each: each == repository if repository else reaches(key, each),
        )
        return [Acceptance(day=day, **found[day]) for day in sorted(found)]

    async def erase(self, key: Key, name: str) -> None:
        require(key, "admin")
        await asyncio.to_thread(erasing.erase, self._database, name, key.user)

    async def tidy(self) -> None:
        self.recaller.catch_up()
        before = max(0, time.time() - self._settings.retention_days * _DAY)
        expired = await asyncio.to_thread(erasing.expire, self._database, before)
        self._meter.lessons.labels("expired").inc(expired)

    async def close(self) -> None:
        await self.recaller.close()

    async def _with_ledger(
        self, act: Callable[[Ledger], Result], *, writes: bool = False
    ) -> Result:
        def work() -> tuple[Result, list[str]]:
            with open_ledger(self._database, writes=writes) as ledger:
                return act(ledger), ledger.events

        result, events = await asyncio.to_thread(work)
        for each in events:
            self._meter.lessons.labels(each).inc()
        if {"approved", "promoted"} & {*events}:
            self.recaller.catch_up()
        return result


def _require_access(key: Key, repository: str | None) -> None:
    if not may(key, "maintain"):
        require(key, "lessons")
    if repository is not None and not reaches(key, repository):
        raise TacitError(
            "forbidden", "This key does not reach that repository's lessons. Ask for one that does."
        )


def _found(ledger: Ledger, key: Key, id: str) -> Entry:
    """A lesson that the key does not reach is treated as if it did not exist."""
    candidates = ledger.starting_with(id.lower()) if len(id) >= _SHORTEST_ID else []
    found = [each for each in candidates if reaches(key, each.repository)]
    if len(found) != 1:
        what = "more than one such lesson" if found else "no such lesson"
        raise TacitError("not_found", f"There is {what}. `tacit team lessons` lists their ids.")
    return found[0]


def _shown(ledger: Ledger, key: Key, id: str) -> TeamLesson:
    return described(ledger, [_found(ledger, key, id)])[0]


def _stripped(shared: Share, mask: Mask) -> Share:
    texts = [(each.path, each.before, each.after) for each in shared.evidence]
    evidence = [Evidence(**each) for each in stripped_evidence(texts, mask)]
    return shared.model_copy(update={"lesson": stripped(shared.lesson, mask), "evidence": evidence})
