"""Where two long texts differ, in a fraction of a millisecond, and not to the line."""

from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.text.document import Span
from tacit_ls.text.edits import common_edges, differences

_ANCHOR_LINES = 12
_SMALL = 64
_FURTHEST_MOVE = 2000
_MOST_PLACES = 32


@dataclass(frozen=True)
class Difference:
    places: Sequence[tuple[Span, Span]]
    """In order, each as where it was and where it is. All other lines are the same."""

    @classmethod
    def of(cls, old: list[str], new: list[str]) -> "Difference":
        places: list[tuple[Span, Span]] = []
        waiting = [] if old is new else [(Span(0, len(old)), Span(0, len(new)))]
        while waiting:
            was, now = waiting.pop()
            is_all = len(was) == len(old) and len(now) == len(new)
            head, tail = common_edges(*((old, new) if is_all else (was.of(old), now.of(new))))
            was, now = (Span(each.start + head, each.end - tail) for each in (was, now))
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
    def exact(cls, old: list[str], new: list[str]) -> "Difference":
        return cls(
            [
                (one.moved(was.start), other.moved(now.start))
                for was, now in cls.of(old, new).places
                for one, other in differences(was.of(old), now.of(new))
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


def _twin(old: list[str], line: int, new: list[str], within: Span, offset: int) -> int | None:
    """Where the lines from `line` on are in `new`, nearest to where they would be unmoved."""
    anchor, expected = old[line : line + _ANCHOR_LINES], within.start + offset
    for distance in range(_FURTHEST_MOVE):
        for at in (expected + distance, expected - distance):
            is_inside = within.start <= at <= within.end - _ANCHOR_LINES
            if is_inside and new[at] == anchor[0] and new[at : at + _ANCHOR_LINES] == anchor:
                return at
    return None
