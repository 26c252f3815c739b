"""Noticing that the editor has died, at no cost while it lives."""

import asyncio
import os
import select
import sys
import threading
from collections.abc import Callable
from contextlib import suppress


def when_dead(process_id: int, then: Callable[[], None]) -> None:
    """With no such process, the editor is in another container, and nothing is ever called."""
    loop = asyncio.get_running_loop()

    def watch() -> None:
        with suppress(OSError, OverflowError, AttributeError):
            _wait_for(process_id)
            loop.call_soon_threadsafe(then)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for(process_id: int) -> None:
    if sys.platform == "win32":
        import _winapi

        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process_id)
        _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    elif sys.platform == "linux":
        select.select([os.pidfd_open(process_id)], [], [])
    else:
        death = select.kevent(process_id, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
        queue = select.kqueue()
        queue.control([death], 0)
        queue.control(None, 1)
