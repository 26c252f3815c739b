"""One workspace's index, kept level with the disk.

Nothing watches or polls, so it costs nothing while idle and works on any file system. A request
looks at the folders' stamps, which tell of a new, deleted or checked-out file, and at the stamp of
each file that it uses. A full look follows in the background.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from tacit_ls.background import Background
from tacit_ls.context.index.bulk import read_in_bulk
from tacit_ls.context.index.listing import Listing, list_sources
from tacit_ls.context.index.looks import Looks
from tacit_ls.context.index.reader import read_rows
from tacit_ls.context.index.record import SKIPPED, Record
from tacit_ls.errors import TacitError
from tacit_ls.logs import log
from tacit_ls.memory.code_cache import CodeCache, Row
from tacit_ls.workspace.files import stamp_of
from tacit_ls.workspace.workspace import Workspace

# Up to this many are read in a thread. More go to child processes.
_FEW_FILES = 12


class Index:
    def __init__(self, workspace: Workspace, cache_folder: Path) -> None:
        self.workspace, self.cache = workspace, CodeCache(cache_folder, workspace.root)
        self.listing = Listing()
        self.records: dict[str, Record] = {}
        self.generation = 0
        """Counts changes, for what is worked out from the whole index."""
        self.is_ready = False
        self.on_progress: Callable[[float | None], None] = lambda _: None
        """How much of a long read is done. None when it is over."""
        self.on_ready: Callable[[], None] = lambda: None
        self._definers: dict[str, list[str]] = {}
        self._skipped: dict[str, str] = {}
        """The stamps of files that have no Record: they are binary, minified or unreadable."""
        self._changing = threading.RLock()
        self._tasks = Background("index.failed")
        self._looks = Looks(self._look, self._tasks)
        self._reading: asyncio.Task[None] | None = None
        """The latest read in child processes. It goes on after the look that started it."""

    def defining(self, word: str) -> tuple[str, ...]:
        return tuple(self._definers.get(word, ()))

    def record(self, name: str) -> Record | None:
        """As the file is now, even while the index is being built. This blocks."""
        if name not in self.listing.stamps:
            return None
        stamp = stamp_of(f"{self.workspace.root}/{name}")
        if stamp is None:
            return None
        if not self._knows(name, stamp):
            self._read_here([name])
        return self.records.get(name)

    def look(self) -> "asyncio.Task[None]":
        """Lists the files afresh, and starts to read those that have changed."""
        return self._looks.ask()

    async def catch_up(self, seconds: float) -> None:
        """Until the list of files is right, or for so long."""
        looks = self._looks
        if looks.latest is None or (not looks.awaited and self.listing.is_outdated()):
            looks.ask()
        else:
            looks.plan_spare()
        if looks.awaited:
            await asyncio.wait([looks.awaited], timeout=seconds)

    async def settle(self, seconds: float | None) -> None:
        """Until every file is read as it is now, or for so long."""
        look = self._looks.under_way if self.is_ready else self._looks.latest
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.wait([look or self.look()])
                if self._reading:
                    await asyncio.wait([self._reading])

    async def close(self) -> None:
        self._looks.cancel()
        if self._reading:
            self._reading.cancel()
        await self._tasks.finish(1)

    async def _look(self) -> None:
        try:
            unread = await asyncio.to_thread(self._list)
        except TacitError as error:
            # With an unreadable .tacitignore, nothing is known to be public.
            log("index.unlisted", code=error.code)
            self.listing, unread = Listing(), []
            self._drop([*self.records])
        if self._reading and not self._reading.done():
            return  # It goes on to whatever this look has found.
        if len(unread) > _FEW_FILES:
            self.is_ready = False
            self._reading = self._tasks.start(self._read_in_children(len(unread)))
            return
        if unread:
            await asyncio.to_thread(self._read_here, unread)
        self._become_ready()

    def _list(self) -> list[str]:
        """Returns the files that are new or have changed. This blocks."""
        is_first = not self.listing.landmarks
        listing = list_sources(self.workspace, self.listing)
        cached = self.cache.rows() if is_first else []
        self._take(row for row in cached if listing.stamps.get(row.name) == row.stamp)
        self.listing = listing
        known = {*self.records, *self._skipped, *(row.name for row in cached)}
        if gone := known - listing.stamps.keys():
            self._drop(gone)
            self.cache.drop(gone)
        return self._unread()

    async def _read_in_children(self, count: int) -> None:
        started, done = time.monotonic(), 0

        def on_rows(rows: Sequence[Row]) -> None:
            nonlocal done
            self._take(row for row in rows if row.name in self.listing.stamps)
            done += len(rows)
            self.on_progress(min(done / count, 1))

        self.on_progress(0)
        try:
            tried: set[str] = set()
            while more := [each for each in self._unread() if each not in tried]:
                tried.update(more)
                await read_in_bulk(self.workspace.root, more, self.cache, on_rows)
            # What is still unread has crashed or hung its grammar.
            self._skipped |= {
                each: self.listing.stamps[each]
                for each in self._unread()
                if each not in self.records
            }
        finally:
            self.on_progress(None)
            self._become_ready()
        log("index.read", files=done, seconds=round(time.monotonic() - started, 3))
        self._tasks.start(asyncio.to_thread(self.cache.tidy))

    def _read_here(self, names: list[str]) -> None:
        self._take(read_rows(self.workspace.root, names, self.cache))

    def _become_ready(self) -> None:
        if not self.is_ready:
            self.is_ready = True
            self.on_ready()

    def _unread(self) -> list[str]:
        return [name for name, stamp in self.listing.stamps.items() if not self._knows(name, stamp)]

    def _knows(self, name: str, stamp: str) -> bool:
        record = self.records.get(name)
        return stamp == (record.stamp if record else self._skipped.get(name))

    def _take(self, rows: Iterable[Row]) -> None:
        for name, stamp, digest, packed in rows:
            with self._changing:
                self._drop([name])
                if packed == SKIPPED:
                    self._skipped[name] = stamp
                    continue
                record = self.records[name] = Record(packed, stamp, digest)
                for word in record.defined.split():
                    self._definers.setdefault(word, []).append(name)

    def _drop(self, names: Iterable[str]) -> None:
        with self._changing:
            for name in names:
                self._skipped.pop(name, None)
                if record := self.records.pop(name, None):
                    self._drop_definer(name, record)
            self.generation += 1

    def _drop_definer(self, name: str, record: Record) -> None:
        for word in record.defined.split():
            self._definers[word].remove(name)
            if not self._definers[word]:
                del self._definers[word]
