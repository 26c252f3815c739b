"""Finding values that are known to be secret, wherever they stand in a text."""

from collections.abc import Iterator

# Up to here, a search for each in C is faster than one pass over the text in Python.
_FEW = 200
_HEAD = 4


class Search:
    """For the values of a set that only grows."""

    def __init__(self, values: set[str]) -> None:
        self._values = values
        self._index: tuple[int, list[str], dict[str, set[int]]] = 0, [], {}

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        if self._index[0] != len(self._values):
            self._index = _index([*self._values])
        _, one_by_one, lengths = self._index
        for value in one_by_one:
            at = -1
            while (at := text.find(value, at + 1)) >= 0:
                yield at, at + len(value)
        for at in range(len(text)) if lengths else ():
            for length in lengths.get(text[at : at + _HEAD], ()):
                if at + length <= len(text) and text[at : at + length] in self._values:
                    yield at, at + length


def _index(values: list[str]) -> tuple[int, list[str], dict[str, set[int]]]:
    """How many there are, those to look for one by one, and the others' lengths by their heads."""
    one_by_one, lengths = [], dict[str, set[int]]()
    for value in values:
        if len(values) <= _FEW or len(value) < _HEAD:
            one_by_one.append(value)
        else:
            lengths.setdefault(value[:_HEAD], set()).add(len(value))
    return len(values), one_by_one, lengths
