"""Next edits: noticing the same change made twice by hand, and following its other places."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tacit_ls.assistant.finding.finder import Finder
from tacit_ls.assistant.repeats.reach import places_for
from tacit_ls.background import Background
from tacit_ls.learning.repeats.hand import HandEdit, hand_edits
from tacit_ls.learning.repeats.places import Places, Spot
from tacit_ls.learning.repeats.repeat import Repeat, find_repeat
from tacit_ls.text.document import Document
from tacit_ls.text.uris import identity

_PAUSE_SECONDS = 0.5
_PATIENCE_SECONDS = 1.0
# After this long, what was typed is simply the file, and an offer is no longer wanted.
_MEMORY_SECONDS = 600
_REMEMBERED = 24
# Nobody changes more lines between two pauses. That is a formatter, a paste or a checkout.
_MOST_AT_ONCE = 8


@dataclass
class _Typed:
    before: Document
    seen: Document
    edits: list[HandEdit] = field(default_factory=list)
    at: float = field(default_factory=time.monotonic)


@dataclass
class Offering:
    repeat: Repeat
    examples: tuple[HandEdit, HandEdit]
    places: dict[str, Places]
    """By each file's identity."""
    since: float = field(default_factory=time.monotonic)


class Repeater:
    def __init__(self, finder: Finder, is_ours: Callable[[str], bool]) -> None:
        self._finder, self._workspace, self._is_ours = finder, finder.index.workspace, is_ours
        self.offering: Offering | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._typed: dict[str, _Typed] = {}
        self._recent: list[HandEdit] = []
        self._declined: set[str] = set()
        self._tried: object = None
        self._tasks = Background("next_edit.failed")
        self._finding: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._workspace.buffers.watch(self.look_soon)

    def look_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._on_pause)

    async def settled(self) -> None:
        """Takes in what was typed just now. Only a new pair of like edits makes it wait."""
        self._look()
        if self._finding and not self._finding.done():
            await asyncio.wait([self._finding], timeout=_PATIENCE_SECONDS)

    def spots_in(self, document: Document) -> list[Spot]:
        places = self.offering and self.offering.places.get(identity(document.uri))
        return places.in_text(document) if places else []

    def spots(self) -> list[Spot]:
        """A file that is not open is taken as it was."""
        open_now = {identity(each.uri): each for each in self._workspace.buffers.documents()}
        files = self.offering.places.items() if self.offering else ()
        return [spot for key, each in files for spot in each.in_text(open_now.get(key, each.then))]

    def not_by_hand(self, before: Document, after: Document) -> None:
        """A Suggestion is about to turn one into the other."""
        self._look()
        self._typed[identity(before.uri)] = _Typed(after, before)

    def done_with(self, spots: Sequence[Spot]) -> None:
        """An editor need not report an edit to a file that it had to open for it."""
        for spot in spots:
            if self.offering and spot.document.version is None:
                self.offering.places.pop(identity(spot.document.uri), None)
        self.on_change()

    def decline(self) -> None:
        if self.offering:
            self._declined.add(str(self.offering.repeat))
        self._offer(None)

    def closing(self, uri: str) -> None:
        self._look()
        self._typed.pop(identity(uri), None)

    def close(self) -> None:
        for each in (self._timer, self._finding):
            if each:
                each.cancel()

    def _on_pause(self) -> None:
        self._look()
        if self.offering:
            is_stale = time.monotonic() > self.offering.since + _MEMORY_SECONDS
            self._offer(None if is_stale else self.offering)

    def _look(self) -> None:
        for document in reversed(self._workspace.buffers.documents()):
            typed = self._typed.get(identity(document.uri))
            if typed is None and self._is_ours(document.uri):
                first = self._workspace.buffers.as_opened(document.uri) or document
                typed = self._typed[identity(document.uri)] = _Typed(first, first)
            if typed and typed.seen is not document:
                self._take_in(typed, document)
        if self.offering and not all(each in self._recent for each in self.offering.examples):
            self._offer(None)  # One was undone, or is still being typed.
        pairs = (
            (earlier, last)
            for last in self._recent[:-3:-1]
            for earlier in reversed(self._recent)
            if earlier != last and earlier.gist == last.gist
        )
        pair = next(pairs, None)
        is_new = pair and not (self.offering and self.offering.examples[0].gist == pair[0].gist)
        if pair and is_new and {*pair} != self._tried:
            self._tried, self._finding = {*pair}, self._tasks.start(self._find(*pair))

    def _take_in(self, typed: _Typed, document: Document) -> None:
        if time.monotonic() > typed.at + _MEMORY_SECONDS:
            self._recent = [each for each in self._recent if each not in typed.edits]
            typed.before, typed.edits = typed.seen, []
        edits = hand_edits(typed.before, self._workspace.source(document))
        new = [each for each in edits if each not in typed.edits]
        if len(new) > _MOST_AT_ONCE:
            typed.before, edits = document, []
        else:
            standing = [each for each in self._recent if each in edits or each not in typed.edits]
            self._recent = [*standing, *new][-_REMEMBERED:]
        typed.seen, typed.edits, typed.at = document, edits, time.monotonic()

    async def _find(self, one: HandEdit, other: HandEdit) -> None:
        if any(self._workspace.is_private(each.source.document.uri) for each in (one, other)):
            return
        one, other = self._as_it_is_now(one), self._as_it_is_now(other)
        repeat = await asyncio.to_thread(find_repeat, one, other)
        if repeat and str(repeat) not in self._declined:
            catalog = await self._finder.catalog()
            places = await asyncio.to_thread(places_for, repeat, (one, other), catalog)
            if places and one in self._recent and other in self._recent:
                self._offer(Offering(repeat, (one, other), places))

    def _as_it_is_now(self, edit: HandEdit) -> HandEdit:
        typed = self._typed.get(identity(edit.source.document.uri))
        return next((each for each in (typed.edits if typed else ()) if each == edit), edit)

    def _offer(self, offering: Offering | None) -> None:
        self.offering = offering
        self.on_change()
