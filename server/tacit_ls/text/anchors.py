"""Lines that surely belong together in two long texts, as git's patience diff finds them."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

# Unique lines that are rarer than one in so many may just have been moved.
_FEW = 200
# In a table of a few different rows, no row is unique but a run of them may be.
_RUN = 12

_Pair = tuple[int, int]


def anchors_of(old: Sequence[str], new: Sequence[str]) -> list[_Pair]:
    """Places of equal lines, in the order of both. Empty if the two share no line."""
    pairs = _unique(old, new)
    if len(pairs) * _FEW < min(len(old), len(new)):
        pairs = sorted({*pairs, *_unique(_runs(old), _runs(new))})
    return _in_order(pairs or _in_turn(old, new))


def _runs(lines: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(lines[at : at + _RUN]) for at in range(len(lines) - _RUN + 1)]


def _unique(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[_Pair]:
    in_old, in_new = Counter(old), Counter(new)
    places = {each: at for at, each in enumerate(new) if in_new[each] == 1}
    return [
        (at, places[each]) for at, each in enumerate(old) if in_old[each] == 1 and each in places
    ]


def _in_turn(old: Sequence[str], new: Sequence[str]) -> list[_Pair]:
    """A line's first copy with its first, and so on."""
    places = defaultdict(list)
    for at in reversed(range(len(new))):
        places[new[at]].append(at)
    return [(at, places[each].pop()) for at, each in enumerate(old) if places[each]]


def _in_order(pairs: list[_Pair]) -> list[_Pair]:
    """The most that can be kept with none crossing another: a longest increasing subsequence."""
    ends: list[_Pair] = []
    before: dict[_Pair, _Pair] = {}
    for pair in pairs:
        length = bisect_left(ends, pair[1], key=lambda each: each[1])
        if length:
            before[pair] = ends[length - 1]
        ends[length : length + 1] = [pair]
    kept = ends[-1:]
    while kept and kept[-1] in before:
        kept.append(before[kept[-1]])
    return kept[::-1]
