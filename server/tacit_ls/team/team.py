"""One node of the team server: its parts, and the chores that it does by itself."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from pydantic import SecretStr

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.logs import log_failure
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.people import People
from tacit_ls.model.connection import settings_for
from tacit_ls.model.upstream import Line
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.server import ServerSettings
from tacit_ls.team.access import Access
from tacit_ls.team.cache import Cache
from tacit_ls.team.lessons import TeamLessons
from tacit_ls.team.limits import RENEWING_SECONDS, Limits
from tacit_ls.team.meter import Meter
from tacit_ls.team.relay import Relay
from tacit_ls.team.sharing import Shared
from tacit_ls.team.store import database_of, in_time
from tacit_ls.team.upstreams import Upstream, Upstreams
from tacit_ls.team.voice import Voice

_READY_SECONDS = 4
_SAVING_SECONDS = 2
_TIDYING_SECONDS = 3600


class Team:
    def __init__(self, home: Home, settings: ServerSettings, models: Settings) -> None:
        """`models` say how to reach the upstreams. It needs a running event loop."""
        self.home, self.settings, self.models = home, settings, models
        self.database: Database = database_of(home, settings)
        self.people = People(self.database)
        self.access = Access(self.database, self.people, _revealed(settings.jwt_secret))
        self.meter = Meter(self.database)
        self._shared = Shared(_revealed(settings.redis_url))
        self.limits = Limits(self._shared)
        self.upstreams = Upstreams(self._upstreams())
        self.lessons = TeamLessons(self.database, self.meter, settings, models, home)
        cache = Cache(self._shared, settings.cache_seconds)
        self.relay = Relay(
            settings,
            models.secrets,
            self.access,
            self.limits,
            cache,
            self.upstreams,
            self.meter,
            self.lessons.for_prompt,
        )
        self.voice = Voice(settings, self.limits, self.meter)
        self.is_draining = False
        self.running = 0
        """Requests under way, which draining waits for."""
        self.meter.running.set_function(lambda: self.running)
        for each in self.upstreams.every:
            self.meter.upstreams.labels(each.line.url).set_function(lambda each=each: each.is_up)  # type: ignore[misc]

    @asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        chores: list[asyncio.Task[None]] = []
        try:
            await asyncio.gather(
                self.access.secret(), asyncio.to_thread(self.database.check), self.upstreams.check()
            )
            for seconds, chore in (
                (self.settings.health_seconds, self.upstreams.check),
                (RENEWING_SECONDS, self.limits.renew),
                (_SAVING_SECONDS, self.meter.save),
                (_TIDYING_SECONDS, self.lessons.tidy),
            ):
                chores.append(asyncio.create_task(_every(seconds, chore)))
            yield
        finally:
            for each in chores:
                each.cancel()
            await self.voice.close()
            await self.meter.save()
            await asyncio.gather(self.lessons.close(), self.upstreams.close(), self._shared.close())
            self.database.close()

    async def readiness(self) -> tuple[bool, dict[str, object]]:
        """Redis is not needed for it: without that a node still serves."""
        try:
            await in_time(self.database.check, _READY_SECONDS)
            has_a_database = True
        except TacitError:
            has_a_database = False
        up = sum(each.is_up and not each.only_embeds for each in self.upstreams.every)
        redis = await self._shared.is_up() if self._shared.is_configured else None
        parts: dict[str, object] = {
            "draining": self.is_draining,
            "database": has_a_database,
            "redis": redis,
            "upstreams": up,
        }
        return has_a_database and bool(up) and not self.is_draining, parts

    def _upstreams(self) -> list[Upstream]:
        models, seconds = self.models, self.settings.upstream_seconds
        urls = self.settings.model_urls(models)
        found = [Upstream(Line(each, models, seconds)) for each in urls]
        if (url := models.embeddings_url) and url not in urls:
            line = Line(url, settings_for(url, models, self.home), seconds)
            found.append(Upstream(line, only_embeds=True))
        return found


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    await asyncio.sleep(min(seconds, _SAVING_SECONDS))
    while True:
        try:
            await chore()
        except Exception as error:
            log_failure("chore.failed", error)
        await asyncio.sleep(seconds)


def _revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
