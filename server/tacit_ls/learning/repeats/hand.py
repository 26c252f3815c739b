"""What was changed by hand in a file, as separate small edits."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import differences
from tacit_ls.text.likeness import likeness
from tacit_ls.text.rough import Difference

TOKEN = re.compile(r"\d+(?:\.\d+)+|\w+|::|[^\w\s]")

_LONGEST_LINE = 400
_LARGEST_PLACE = 400
_LEAST_LIKENESS = 0.3

Gist = tuple[frozenset[tuple[str, int]], frozenset[tuple[str, int]]]


@dataclass(frozen=True)
class HandEdit:
    """One line, before and after."""

    name: str
    old: str
    new: str
    twin: int
    """Tells it from the same edit of an equal line in that file."""
    line: int = field(compare=False)
    source: Source = field(compare=False, repr=False)
    """The file with the edit in it."""

    @cached_property
    def gist(self) -> Gist:
        """The tokens that went and those that came. Edits of one kind have the same."""
        return _gist(self.old, self.new)


def hand_edits(before: Document, now: Source) -> list[HandEdit]:
    found, twins = [], Counter[tuple[str, str]]()
    for was, place in Difference.of(before, now.document).places:
        if was and place and len(was) + len(place) < _LARGEST_PLACE:
            for at, old, new in _changed_lines((*was.of(before.lines),), (*place.of(now.lines),)):
                twins[old, new] += 1
                found.append(HandEdit(now.name, old, new, twins[old, new], place.start + at, now))
    return found


@lru_cache(maxsize=64)  # A keystroke changes one place, and the others are as they were.
def _changed_lines(old: tuple[str, ...], new: tuple[str, ...]) -> list[tuple[int, str, str]]:
    pairs = (pair for was, now in differences(old, new) for pair in _paired(old, new, was, now))
    return [
        (at, old[earlier], new[at])
        for earlier, at in pairs
        if len(new[at]) < _LONGEST_LINE and TOKEN.findall(old[earlier]) != TOKEN.findall(new[at])
    ]


def _paired(
    old: tuple[str, ...], new: tuple[str, ...], was: Span, now: Span
) -> Iterator[tuple[int, int]]:
    """Where lines were added beside the changed ones, each goes with the one most like it."""
    if len(was) == len(now):
        yield from zip(was, now, strict=True)
    elif now and len(was) * len(now) <= 60:
        for line in was:
            alike, at = max((likeness([old[line]], [new[each]]), each) for each in now)
            if alike > _LEAST_LIKENESS:
                yield line, at


@lru_cache(maxsize=256)
def _gist(old: str, new: str) -> Gist:
    """Whether a comma comes along with a new argument depends on the others."""
    before, after = (Counter(TOKEN.findall(each.replace(",", " "))) for each in (old, new))
    went, came = before - after, after - before
    # A name may have been changed once on one line, and twice on another.
    times = min([*went.values(), *came.values()], default=1)
    return (
        frozenset((token, count // times) for token, count in went.items()),
        frozenset((token, count // times) for token, count in came.items()),
    )
