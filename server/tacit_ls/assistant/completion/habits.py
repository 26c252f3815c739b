"""What memory says about completions, kept at hand so that a keystroke seldom reads the store."""

import asyncio
import time
from collections import Counter

from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.assistant.lessons.shaping import Shaper
from tacit_ls.background import Background
from tacit_ls.errors import TacitError
from tacit_ls.learning.rewrites.rewrite import family_of
from tacit_ls.learning.uptake import INTENT, MOST_COUNTED, Uptake, uptakes
from tacit_ls.memory.store import Store
from tacit_ls.settings.schema import Settings
from tacit_ls.workspace.repository import Repository

# A change to the store shows at once. This is for lessons that are kept in files.
_FRESH_SECONDS = 5
_TRY_AGAIN_EVERY = 20


class Habits:
    def __init__(self, shaper: Shaper, store: Store, repository: Repository) -> None:
        self._shaper, self._store, self._repository = shaper, store, repository
        self._tasks = Background("completion.memory_failed")
        self._advice: tuple[object, float, asyncio.Task[Advice]] | None = None
        self._uptakes: tuple[object, asyncio.Task[list[Uptake]]] | None = None
        self._withheld: Counter[tuple[str, str]] = Counter()

    def advice(self, settings: Settings) -> "asyncio.Task[Advice]":
        """For no file in particular. It starts at once, to be ready when the model is."""
        state, now = (self._store.stamp(), settings.lessons), time.monotonic()
        if self._advice is None or self._advice[0] != state or self._advice[1] < now:
            task = self._tasks.start(self._shaper.advice(settings, None))
            self._advice = state, now + _FRESH_SECONDS, task
        return self._advice[2]

    def uptakes(self) -> "asyncio.Task[list[Uptake]]":
        stamp = self._store.stamp()
        if self._uptakes is None or self._uptakes[0] != stamp:
            self._uptakes = stamp, self._tasks.start(asyncio.to_thread(self._read_uptakes))
        return self._uptakes[1]

    def saved(self) -> None:
        """The save may hold a correction that is not in the store yet."""
        self._advice = None

    async def keeps_quiet(self, language: str, situation: str) -> bool:
        """Now and then it does not, so that the user can change its mind."""
        place = family_of(language), situation
        found = await asyncio.shield(self.uptakes())
        if not any(each.is_quiet and (each.language, each.situation) == place for each in found):
            return False
        self._withheld[place] += 1
        return self._withheld[place] % _TRY_AGAIN_EVERY != 0

    async def close(self) -> None:
        await self._tasks.finish(1)

    def _read_uptakes(self) -> list[Uptake]:
        if not self._store.exists():
            return []
        try:
            keys = self._repository.checkout().keys
            return uptakes(self._store.outcomes(keys, INTENT, MOST_COUNTED))
        except TacitError:
            return []
