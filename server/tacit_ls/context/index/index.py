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
from tacit_ls.context.index.reader import read_rows
from tacit_ls.context.index.record import SKIPPED, Record
from tacit_ls.errors import TacitError
from tacit_ls.logs import log
from tacit_ls.memory.code_cache import CodeCache, Row
from tacit_ls.workspace.files import stamp_of
from tacit_ls.workspace.workspace import Workspace

_FEW_FILES = 12
_AFTERWARDS_SECONDS = 0.4
# Looks that nothing called for take at most this share of the time.
_SPARE_SHARE = 0.05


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
        self._changing = threading.RLock()
        self._tasks = Background("index.failed")
        self._listing: asyncio.Task[None] | None = None
        self._idle_look: asyncio.Task[None] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._is_look_due = False
        self._next_spare_look = 0.0
        self._timer: asyncio.TimerHandle | None = None

    def defining(self, word: str) -> tuple[str, ...]:
        return tuple(self._definers.get(word, ()))

    def record(self, name: str) -> Record | None:
        """As the file is now, even while the index is being built. This blocks."""
        stamp = stamp_of(f"{self.workspace.root}/{name}") if name in self.listing.stamps else None
        if stamp is not None and not self._knows(name, stamp):
            self._take(read_rows(self.workspace.root, [name], self.cache))
        return self.records.get(name) if stamp else None

    def look(self) -> "asyncio.Task[None]":
        """Lists the files afresh, and starts to read those that have changed."""
        if self._listing is None or not self._is_look_due:
            self._is_look_due = True
            self._listing = self._tasks.start(self._look(self._listing))
        return self._listing

    async def catch_up(self, seconds: float) -> None:
        """Until the list of files is right, or for so long."""
        is_settled = self._listing and (self._listing.done() or self._listing is self._idle_look)
        if self._listing is None or (is_settled and self.listing.is_outdated()):
            self._idle_look = None
            self.look()
        elif time.monotonic() > self._next_spare_look:
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(
                _AFTERWARDS_SECONDS, self._look_idly
            )
        if self._listing and not self._listing.done() and self._listing is not self._idle_look:
            await asyncio.wait([self._listing], timeout=seconds)

    async def settle(self, seconds: float | None) -> None:
        """Until every file is read as it is now, or for so long."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                is_under_way = self._listing and not (self._listing.done() and self.is_ready)
                await asyncio.wait(
                    [self._listing if self._listing and is_under_way else self.look()]
                )
                if self._reading:
                    await asyncio.wait([self._reading])

    async def close(self) -> None:
        for each in (self._timer, self._listing, self._reading):
            if each:
                each.cancel()
        await self._tasks.finish(1)

    def _look_idly(self) -> None:
        """For files changed in place, of which no folder tells. No request waits for it."""
        self._timer = None
        if self._listing and self._listing.done():
            self._idle_look = self.look()

    async def _look(self, earlier: "asyncio.Task[None] | None") -> None:
        if earlier:
            await asyncio.wait([earlier])
        self._is_look_due = False
        started = time.monotonic()
        try:
            unread = await asyncio.to_thread(self._list)
        except TacitError as error:
            # With an unreadable .tacitignore, nothing is known to be public.
            log("index.unlisted", code=error.code)
            self.listing, unread = Listing(), []
            self._drop([*self.records])
        self._next_spare_look = started + (time.monotonic() - started) / _SPARE_SHARE
        if self._reading and not self._reading.done():
            return
        if len(unread) > _FEW_FILES:
            self.is_ready = False
            self._reading = self._tasks.start(self._read(unread))
            return
        if unread:
            await asyncio.to_thread(self._read_here, unread)
        self._become_ready()

    def _list(self) -> list[str]:
        is_first = not self.listing.landmarks
        listing = list_sources(self.workspace, self.listing)
        cached = self.cache.rows() if is_first else []
        self._take(row for row in cached if listing.stamps.get(row[0]) == row[1])
        self.listing = listing
        if gone := {*self.records, *(row[0] for row in cached)} - listing.stamps.keys():
            self._drop(gone)
            self.cache.drop(gone)
        return self._unread()

    async def _read(self, names: list[str]) -> None:
        started, done = time.monotonic(), 0

        def on_rows(rows: Sequence[Row]) -> None:
            nonlocal done
            self._take(row for row in rows if row[0] in self.listing.stamps)
            done += len(rows)
            self.on_progress(min(done / len(names), 1))

        self.on_progress(0)
        try:
            tried: set[str] = set()
            while more := [each for each in self._unread() if each not in tried]:
                tried.update(more)
                await read_in_bulk(self.workspace.root, more, self.cache, on_rows)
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
        definers = self._definers
        for name, stamp, digest, packed in rows:
            record = Record(packed, stamp, digest) if packed != SKIPPED else None
            with self._changing:
                self._drop([name])
                if record is None:
                    self._skipped[name] = stamp
                    continue
                self.records[name] = record
                for word in record.defined.split():
                    definers.setdefault(word, []).append(name)

    def _drop(self, names: Iterable[str]) -> None:
        with self._changing:
            for name in names:
                record = self.records.pop(name, None)
                for word in record.defined.split() if record else ():
                    self._definers[word].remove(name)
            self.generation += 1
