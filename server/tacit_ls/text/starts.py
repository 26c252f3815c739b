"""Where each line starts, in a form that a keystroke can move at no cost."""

from collections.abc import Sequence
from typing import overload


class LineStarts(Sequence[int]):
    def __init__(self, starts: list[int], line: int = 0, growth: int = 0) -> None:
        """Those after `line` are `growth` further on than `starts` says."""
        self._starts, self._line, self._growth = starts, line, growth

    def grown(self, line: int, growth: int) -> "LineStarts":
        if line == self._line or not self._growth:
            return LineStarts(self._starts, line, self._growth + growth)
        return LineStarts(self[:], line, growth)

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, at: int) -> int: ...
    @overload
    def __getitem__(self, at: slice) -> list[int]: ...
    def __getitem__(self, at: int | slice) -> int | list[int]:
        starts, growth = self._starts, self._growth
        if isinstance(at, slice):
            moved = [each + growth for each in starts[self._line + 1 :]] if growth else []
            return (starts[: self._line + 1] + moved if growth else starts)[at]
        return starts[at] + growth * (at % len(starts) > self._line)
