"""Trying a costly pattern only where a plain word shows that it may match."""

import re
from collections.abc import Iterator

# No match takes in more white space than this, so none reaches further into other lines.
_REACH = 48


class Clues:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lowered = text.encode("ascii", "replace").lower()  # One byte for each character.
        self._places: dict[str, list[tuple[int, int]]] = {}

    def matches(self, pattern: re.Pattern[str], clues: str) -> Iterator[re.Match[str]]:
        """`clues` are words in lower case, of which every match holds at least one."""
        regions: list[tuple[int, int]] = []
        for start, end in sorted(place for clue in clues.split() for place in self._around(clue)):
            if regions and start <= regions[-1][1]:
                regions[-1] = regions[-1][0], max(end, regions[-1][1])
            else:
                regions.append((start, end))
        for start, end in regions:
            yield from pattern.finditer(self._text, start, end)

    def _around(self, clue: str) -> list[tuple[int, int]]:
        """From the start of each line that has it, to the end of what a match there could take."""
        if clue not in self._places:
            text, places = self._lowered, []
            at = text.find(clue.encode())
            while at >= 0:
                line_end = text.find(b"\n", at) + 1 or len(text)
                end = text.find(b"\n", line_end + _REACH) + 1 or len(text)
                places.append((text.rfind(b"\n", 0, at) + 1, end))
                at = text.find(clue.encode(), line_end)
            self._places[clue] = places
        return self._places[clue]


def lines_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Whole lines, out to where no match that touches `start` to `end` can reach."""
    for _ in range(2):
        start = text.rfind("\n", 0, max(start - 2 * _REACH, 0)) + 1
        end = text.find("\n", end + 2 * _REACH) + 1 or len(text)
    return start, end


def changed_part(old: str, new: str) -> tuple[int, int]:
    """Offsets in `new`, outside which it is the same as `old`. They may be wider than need be."""
    head = tail = 0
    shortest = min(len(old), len(new))
    for step in (16_384, 256):
        while head + tail + step < shortest and new.startswith(old[head : head + step], head):
            head += step
        while head + tail + step < shortest and new.endswith(
            old[-tail - step : -tail or None], 0, len(new) - tail
        ):
            tail += step
    return head, len(new) - tail
