"""Finding lines again after the user has typed around them."""

from bisect import bisect_right
from functools import cached_property

from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Span, split_lines
from tacit_ls.text.edits import Edit


class Drift:
    """How a document moved between two Snapshots."""

    def __init__(self, then: Snapshot, now: Snapshot) -> None:
        self._snapshots = then, now
        self.then, self.now = then.document, now.document

    @cached_property
    def _edits(self) -> list[Edit]:
        then, now = self._snapshots
        return [] if self.then.text == self.now.text else then.edits_until(now)

    def intact(self, span: Span) -> Span | None:
        """Where these lines are now, or None if any of them was changed."""
        start, end = self._follow(span)
        found = Span(self._line_at(start), self._line_at(end) + 1)
        # Deleted lines leave nothing between the offsets, even if a twin has slid into their place.
        followed = split_lines(self.now.text[start:end] + "\n")
        return found if followed == found.of(self.now.lines) == span.of(self.then.lines) else None

    def moved_whole(self, span: Span) -> Span | None:
        """Where lines went that were cut and pasted, or deleted and brought back by undo."""
        wanted = span.of(self.then.lines)
        now = self.now.places_of(wanted)
        unique = len(now) == len(self.then.places_of(wanted)) == 1
        return Span(now[0], now[0] + len(span)) if unique else None

    def around(self, span: Span) -> Span:
        """The lines that these have become, typing included."""
        start, end = map(self._line_at, self._follow(span))
        return Span(start, min(end + 1, len(self.now.lines)) if span else start)

    def _follow(self, span: Span) -> tuple[int, int]:
        # The last line's break is left out, so that Enter at its end counts as typing below.
        start = self.then.start_of(span.start)
        end = start
        if span:
            end = self.then.start_of(span.end - 1) + len(self.then.line(span.end - 1))
        for edit in self._edits:
            growth = len(edit.text) - (edit.end - edit.start)
            if edit.end <= start:
                start, end = start + growth, end + growth
            elif edit.start < end:
                start = min(start, edit.start)
                last = edit.start + len(edit.text.rstrip("\r\n"))
                end = end + growth if edit.end <= end else last
        return start, end

    def _line_at(self, offset: int) -> int:
        return bisect_right(self.now.line_starts, offset) - 1
