"""Finding values that are known to be secret, wherever they stand in a text."""

from collections.abc import Iterator
from dataclasses import dataclass

# Up to here, a search for each in C is faster than one pass over the text in Python.
_FEW = 200
_HEAD = 4


@dataclass(frozen=True)
class _Index:
    size: int
    one_by_one: list[str]
    lengths: dict[str, set[int]]
    """Those of all the other values, by their first characters."""


class Search:
    """For the values of a set that only grows."""

    def __init__(self, values: set[str]) -> None:
        self._values = values
        self._index = _Index(0, [], {})

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        if self._index.size != len(self._values):
            self._index = _index_of([*self._values])
        one_by_one, lengths = self._index.one_by_one, self._index.lengths
        for value in one_by_one:
            at = -1
            while (at := text.find(value, at + 1)) >= 0:
                yield at, at + len(value)
        if not lengths:
            return
        for at in range(len(text)):
            for length in lengths.get(text[at : at + _HEAD], ()):
                if at + length <= len(text) and text[at : at + length] in self._values:
                    yield at, at + length


def _index_of(values: list[str]) -> _Index:
    index = _Index(len(values), [], {})
    for value in values:
        if len(values) <= _FEW or len(value) < _HEAD:
            index.one_by_one.append(value)
        else:
            index.lengths.setdefault(value[:_HEAD], set()).add(len(value))
    return index
