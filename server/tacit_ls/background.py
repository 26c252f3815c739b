"""Tasks that nobody awaits. One object holds them, and logs those that fail."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from tacit_ls.logs import log_failure

Result = TypeVar("Result")


class Background:
    def __init__(self, failure_event: str) -> None:
        self._failure_event = failure_event
        self._tasks: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    async def see_through(self, work: Coroutine[Any, Any, Result]) -> Result:
        """It runs to its end even if the caller is cancelled. Only then is a failure logged."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            task.add_done_callback(self._finished)
            raise

    async def finish(self, seconds: float) -> None:
        """Those that take longer are left to end with the process."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log_failure(self._failure_event, error)
