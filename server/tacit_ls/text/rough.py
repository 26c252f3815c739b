"""Where two long texts differ, in a fraction of a millisecond, and not to the line."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import differences

_ANCHOR_LINES = 12
_SMALL = 64
_FURTHEST_MOVE = 2000
_MOST_PLACES = 32


@dataclass(frozen=True)
class Difference:
    places: Sequence[tuple[Span, Span]]
    """In order, each as where it was and where it is. All other lines are the same."""

    @classmethod
    def of(cls, then: Document, later: Document) -> "Difference":
        old, new = then.lines, later.lines
        places: list[tuple[Span, Span]] = []
        waiting = [] if old is new else [(Span(0, len(old)), Span(0, len(new)))]
        while waiting:
            was, now = _trimmed(then, later, *waiting.pop())
            is_large = min(len(was), len(now)) > _SMALL and len(places) < _MOST_PLACES
            middle = (was.start + was.end) // 2
            twin = _twin(old, middle, new, now, middle - was.start) if is_large else None
            if twin is not None:
                waiting.append((Span(middle, was.end), Span(twin, now.end)))
                waiting.append((Span(was.start, middle), Span(now.start, twin)))
            elif was or now:
                places.append((was, now))
        return cls(places)

    @classmethod
    def exact(cls, old: Document, new: Document) -> "Difference":
        return cls(
            [
                (one.moved(was.start), other.moved(now.start))
                for was, now in cls.of(old, new).places
                for one, other in differences(was.of(old.lines), now.of(new.lines))
            ]
        )

    @property
    def size(self) -> int:
        return sum(max(len(was), len(now)) for was, now in self.places)

    def forwards(self, line: int) -> int:
        """For a line that is not among those that differ."""
        return line + sum(len(now) - len(was) for was, now in self.places if was.end <= line)

    def backwards(self, line: int) -> int:
        for was, now in reversed(self.places):
            if now.start <= line:
                return max(line - now.end + was.end, was.start)
        return line


def _trimmed(then: Document, later: Document, was: Span, now: Span) -> tuple[Span, Span]:
    """Most of the way by the text, which lies in one piece and is compared ten times as fast."""
    start, end = then.start_of(was.start), then.start_of(was.end)
    first, last = later.start_of(now.start), later.start_of(now.end)
    for step in (32_768, 2048, 128):
        while min(end - start, last - first) > step and later.text.startswith(
            then.text[start : start + step], first
        ):
            start, first = start + step, first + step
        while min(end - start, last - first) > step and later.text.endswith(
            then.text[end - step : end], 0, last
        ):
            end, last = end - step, last - step
    most = min(len(was), len(now))
    head = min(max(bisect_right(then.line_starts, start) - 2 - was.start, 0), most)
    tail = min(max(was.end - bisect_right(then.line_starts, end) - 1, 0), most - head)
    old, new = then.lines, later.lines
    while head + tail < most and old[was.start + head] == new[now.start + head]:
        head += 1
    while head + tail < most and old[was.end - tail - 1] == new[now.end - tail - 1]:
        tail += 1
    return Span(was.start + head, was.end - tail), Span(now.start + head, now.end - tail)


def _twin(old: list[str], line: int, new: list[str], within: Span, offset: int) -> int | None:
    """Where the lines from `line` on are in `new`, nearest to where they would be unmoved."""
    anchor, expected = old[line : line + _ANCHOR_LINES], within.start + offset
    for distance in range(_FURTHEST_MOVE):
        for at in (expected + distance, expected - distance):
            is_inside = within.start <= at <= within.end - _ANCHOR_LINES
            if is_inside and new[at] == anchor[0] and new[at : at + _ANCHOR_LINES] == anchor:
                return at
    return None
