"""A Ghost: one completion on show, and how much of it has come into the file.

Not every editor says when a completion is taken, so that is told from the text that arrives.
"""

import uuid
from dataclasses import dataclass, field
from typing import Literal

from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.suggestion import Influence
from tacit_ls.text.buffers import Snapshot

# What an editor adds by itself after an opening bracket or quote.
_CLOSERS = ")]}\"'`"
_READING_SECONDS = 0.75
# As far as a prompt reaches. Comparing all of a long file would slow each keystroke.
_NEAR = 6000

Fate = Literal["taken", "partly taken", "passed over", "ignored"]


@dataclass(eq=False)
class Ghost:
    base: Snapshot
    offset: int
    line: int
    before: str
    """The cursor's line, up to it."""
    after: str
    text: str
    """With the file's own line breaks."""
    written: str
    """The model's own, before lessons rewrote it."""
    origin: Observation
    mask: Mask
    shown_at: float
    lessons: tuple[Influence, ...] = ()
    is_preview: bool = False
    """Whether it continues an entry of the editor's own list, which is not in the file yet."""
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    arrived: str = ""
    """The start of `text` that is in the file."""
    was_pulled: bool = False
    """Whether any of that came faster than a key at a time."""

    def inserted_in(self, now: str) -> str | None:
        """What has been put at its place. None if anything else near it has changed or moved."""
        then, at = self.base.document.text, self.offset
        end = at + len(now) - len(then)
        first = max(at - _NEAR, 0)
        around = (now[first:at], now[end : end + _NEAR])
        return (
            now[at:end] if end >= at and around == (then[first:at], then[at : at + _NEAR]) else None
        )

    def rest(self, now: str, cursor: int) -> str | None:
        """What is left of it, if the user has only typed along it and is at `cursor`."""
        inserted, count = self.inserted_in(now), cursor - self.offset
        if inserted is None or not 0 <= count <= len(inserted) or inserted[count:].strip(_CLOSERS):
            return None
        return self.text[count:] if self.text.startswith(inserted[:count]) else None

    def follow(self, now: str, time: float) -> Fate | None:
        """None while the user may yet take more of it."""
        inserted = self.inserted_in(now)
        if inserted is None:
            return self.fate(time)
        # An editor may indent what it inserts in its own way.
        ours, theirs = solid(self.text), solid(inserted)
        if theirs.startswith(ours):
            self.arrived = self.text
            return "taken"
        along = (
            inserted if self.text.startswith(inserted) else _without_closers(self.text, inserted)
        )
        if along is None:
            return self.fate(time, is_typed_past=True)
        self.was_pulled |= len(solid(along[len(self.arrived) :]).rstrip(_CLOSERS)) > 1
        self.arrived = along
        return None

    def fate(self, time: float, *, is_typed_past: bool = False) -> Fate:
        """Should nothing more of it arrive."""
        if self.was_pulled and self.arrived.strip():
            return "partly taken"
        was_readable = time >= self.shown_at + _READING_SECONDS
        return "passed over" if is_typed_past and was_readable else "ignored"


def _without_closers(text: str, inserted: str) -> str | None:
    while not text.startswith(inserted):
        if inserted[-1] not in _CLOSERS:
            return None
        inserted = inserted[:-1]
    return inserted


def solid(text: str) -> str:
    return "".join(text.split())
