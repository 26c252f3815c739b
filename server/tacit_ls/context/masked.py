"""A file's lines with their secrets hidden, of which a prompt takes only a few."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import overload

from tacit_ls.privacy.mask import Mask
from tacit_ls.text.document import Document


class MaskedLines(Sequence[str]):
    """All of it is searched, since half a secret looks harmless. A line is masked when read."""

    def __init__(self, document: Document, mask: Mask, *, is_code: bool) -> None:
        self._lines, self._mask = document.lines, mask
        self._secrets: dict[int, list[tuple[int, int]]] = {}
        for start, end in mask.study(document.text, is_code=is_code):
            line = bisect_right(document.line_starts, start) - 1
            at = document.line_starts[line]
            self._secrets.setdefault(line, []).append((start - at, end - at))

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return [self[each] for each in range(*at.indices(len(self)))]
        return self._mask.cover(self._lines[at], [*self._secrets.get(at, ())])
