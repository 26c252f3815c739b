"""Following a Suggestion's text through later typing, and recording what became of it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.logs import log_failure
from tacit_ls.review.journal import Journal
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.review.watch import Doubt, Watch
from tacit_ls.text.buffers import Buffers, Snapshot
from tacit_ls.text.document import Document
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.uris import identity, path_of
from tacit_ls.workspace.files import read_file, stamp_of

QUIET_SECONDS = 20
# An undo arrives as several changes, and a save or a reload may be part of the same act.
UNDO_SECONDS = 0.25
# Later than this, a change is the code moving on, and says nothing about the Suggestion.
_WATCHING_SECONDS = 3600
_MOST_WATCHES = 20
_MOST_CLOSED_FILES = 100
_SAME_MOMENT_SECONDS = 0.8


@dataclass
class _File:
    uri: str
    seen: Snapshot | None
    stamp: str | None
    watches: list[Watch] = field(default_factory=list)
    saved_text: str | None = None
    foreign: str | None = None
    """What the disk holds, if something other than the editor's save put it there."""
    reloaded_from: Document | None = None
    """The text before a change that made the buffer equal to `foreign`."""
    changed_at: float = 0
    timer: asyncio.TimerHandle | None = None


class Observer:
    """A correction is what the text has become at a save, at a close, or after a quiet while."""

    def __init__(self, buffers: Buffers, journal: Journal, on_record: Callable[[], object]) -> None:
        self._buffers, self._journal, self._on_record = buffers, journal, on_record
        self._files: dict[str, _File] = {}
        self._last: asyncio.Task[None] | None = None
        buffers.watch(self._on_change)

    def overwritten(
        self, before: Document, edits: Sequence[LineEdit], but: Suggestion | None = None
    ) -> None:
        """What a Suggestion's edits have replaced is followed no further."""
        file, key = self._files.get(identity(before.uri)), but and (but.first or but).id
        if file and edits:
            earlier = [each for each in file.watches if each.key != key]
            self._for_each(earlier, lambda each: each.end_under(before, edits, self._journal))

    def watch(self, watch: Watch) -> None:
        watch.began = time.monotonic()
        watch.is_over |= bool(watch.suggestion.origin.details.get("paused"))
        uri, buffer = watch.suggestion.uri, self._buffers.get(watch.suggestion.uri)
        file = self._files.setdefault(identity(uri), _File(uri, buffer, _stamp(path_of(uri))))
        earlier = [each for each in file.watches if each.key != watch.key]
        watch.pasts = [each.stale for each in earlier if each.stale]
        file.watches = [*earlier[-_MOST_WATCHES:], watch]
        if buffer is None:  # The disk has it already, which is as good as a save.
            self.in_turn(lambda: watch.look(watch.then, self._journal, corrections_only=True))
            closed = [key for key in self._files if self._buffers.get(self._files[key].uri) is None]
            for key in closed[:-_MOST_CLOSED_FILES]:  # No `didClose` will ever come for these.
                del self._files[key]
        else:
            self._restart_timer(file)

    def saved(self, uri: str) -> None:
        if file := self._files.get(identity(uri)):
            doubted = None
            # The disk may have been written before we read the change that this saves.
            if file.reloaded_from and time.monotonic() < file.changed_at + _SAME_MOMENT_SECONDS:
                followed = (line for each in file.watches for line in each.span.of(each.then.lines))
                doubted, file.reloaded_from = Doubt(file.reloaded_from, frozenset(followed)), None
            # And it may have been written again since, so the next change reads it.
            file.stamp, file.foreign = None, None
            file.saved_text = file.seen.document.text if file.seen else None
            self._look(file, doubted)

    def look(self, uri: str) -> None:
        if file := self._files.get(identity(uri)):
            self._look(file)

    def closing(self, uri: str) -> None:
        if file := self._files.pop(identity(uri), None):
            self._look(file)

    async def settled(self) -> None:
        """Until all that was seen so far is recorded."""
        if self._last:
            await asyncio.shield(self._last)

    async def close(self) -> None:
        for file in [*self._files.values()]:
            self.closing(file.uri)
        await self.settled()

    def _on_change(self) -> None:
        for file in self._files.values():
            now, before = self._buffers.get(file.uri), file.seen
            if now is before or now is None:
                continue
            self._confirm_reload(file)
            file.seen, file.changed_at = now, time.monotonic()
            if (path := path_of(file.uri)) and (stamp := _stamp(path)) != file.stamp:
                text = _text_of(path)
                file.stamp, file.foreign = stamp, None if text == file.saved_text else text
            if before and now.document.text == file.foreign:
                file.reloaded_from = before.document
            self._restart_timer(file)

    def _confirm_reload(self, file: _File) -> None:
        """No save followed the change, so the editor took that text from the disk."""
        if file.reloaded_from and file.seen:
            document = file.seen.document
            self._for_each(file.watches, lambda each: each.reloaded(document))
            file.reloaded_from = file.foreign = None

    def _restart_timer(self, file: _File) -> None:
        if file.timer:
            file.timer.cancel()
        now = file.seen and file.seen.document
        is_undone = (
            now and not file.reloaded_from and any(each.is_back_in(now) for each in file.watches)
        )
        seconds = UNDO_SECONDS if is_undone else QUIET_SECONDS
        file.timer = asyncio.get_running_loop().call_later(seconds, self._look, file)

    def _look(self, file: _File, doubted: Doubt | None = None) -> None:
        if file.timer:
            file.timer.cancel()
        self._confirm_reload(file)
        oldest = time.monotonic() - _WATCHING_SECONDS
        watches = file.watches = [
            each for each in file.watches if not each.is_over and each.began > oldest
        ]
        if not watches:
            self._files.pop(identity(file.uri), None)
        elif now := self._buffers.get(file.uri):
            self._for_each(watches, lambda each: each.look(now.document, self._journal, doubted))

    def _for_each(self, watches: Sequence[Watch], work: Callable[[Watch], bool | None]) -> None:
        self.in_turn(lambda: True in [work(each) for each in watches])

    def in_turn(self, work: Callable[[], bool | None]) -> None:
        """In order, and off the event loop. `work` gives True if there is news to learn from."""
        earlier = self._last

        async def run() -> None:
            if earlier:
                await earlier
            try:
                if await asyncio.to_thread(work):
                    self._on_record()
            except Exception as error:
                log_failure("observer.failed", error)

        self._last = asyncio.create_task(run())


def _stamp(path: Path | None) -> str | None:
    return stamp_of(path) if path else None


def _text_of(path: Path) -> str | None:
    try:
        return read_file(path)[0]
    except TacitError:
        return None
