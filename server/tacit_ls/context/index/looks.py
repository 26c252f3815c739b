"""When the index looks at the disk. One look runs at a time, and at most one more waits for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from tacit_ls.background import Background

_PAUSE_SECONDS = 0.4
_SPARE_SHARE = 0.05


class Looks:
    """A look is either asked for, because something has changed, or spare.

    A spare one finds files that were changed in place, of which no folder tells. No request waits
    for it, and such looks take only a small share of the time.
    """

    def __init__(self, look: Callable[[], Awaitable[None]], tasks: Background) -> None:
        self._look, self._tasks = look, tasks
        self.latest: asyncio.Task[None] | None = None
        self._has_begun = False
        """Once the latest has begun it may miss a change, so a change needs another."""
        self._is_spare = False
        self._next_spare = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def under_way(self) -> "asyncio.Task[None] | None":
        return self.latest if self.latest and not self.latest.done() else None

    @property
    def awaited(self) -> "asyncio.Task[None] | None":
        """The look that a request should wait for, if there is one."""
        return None if self._is_spare else self.under_way

    def ask(self) -> "asyncio.Task[None]":
        """A look that sees all that has changed by now."""
        self._is_spare = False
        if self.latest is None or self._has_begun:
            self._has_begun = False
            self.latest = self._tasks.start(self._run_after(self.latest))
        return self.latest

    def plan_spare(self) -> None:
        """For when the requests pause. Each call puts it off."""
        if time.monotonic() < self._next_spare:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._start_spare)

    def cancel(self) -> None:
        for each in (self._timer, self.latest):
            if each:
                each.cancel()

    def _start_spare(self) -> None:
        if not self.under_way:
            self.ask()
            self._is_spare = True

    async def _run_after(self, earlier: "asyncio.Task[None] | None") -> None:
        if earlier:
            await asyncio.wait([earlier])
        self._has_begun = True
        started = time.monotonic()
        await self._look()
        self._next_spare = started + (time.monotonic() - started) / _SPARE_SHARE
