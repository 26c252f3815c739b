"""A file's text at one moment, and ways to point into it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

# `str.splitlines` also breaks at form feed and U+2028, which editors do not.
LINE_BREAK = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True, order=True)
class Position:
    """Counted from 0, with columns in code points whatever the editor counts in."""

    line: int
    column: int = 0


@dataclass(frozen=True)
class Range:
    start: Position
    end: Position


@dataclass(frozen=True, order=True)
class Span:
    """Whole lines, from `start` up to but not including `end`."""

    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.start, self.end))

    def __contains__(self, line: int) -> bool:
        return self.start <= line < self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def moved(self, lines: int) -> "Span":
        return Span(self.start + lines, self.end + lines)

    def of(self, lines: Sequence[str]) -> list[str]:
        return list(lines[self.start : self.end])


@dataclass(frozen=True)
class Document:
    uri: str
    text: str
    version: int | None = None
    """The editor's number for this text, or None for text read from disk."""
    language_id: str = ""

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def line_starts(self) -> list[int]:
        """Offsets of every line, the empty one after a final line break included."""
        return [0, *(match.end() for match in LINE_BREAK.finditer(self.text))]

    @cached_property
    def line_break(self) -> str:
        counts = Counter(LINE_BREAK.findall(self.text))
        return max(counts, key=counts.__getitem__, default="\n")

    def start_of(self, line: int) -> int:
        return self.line_starts[line] if line < len(self.line_starts) else len(self.text)

    def line(self, number: int) -> str:
        """One line without its break. Past the end it is empty."""
        return self.text[self.start_of(number) : self.start_of(number + 1)].rstrip("\r\n")

    def offset(self, position: Position) -> int:
        return self.start_of(position.line) + min(position.column, len(self.line(position.line)))

    def places_of(self, wanted: list[str]) -> list[int]:
        """Each line at which exactly these lines start."""
        return [
            number
            for number, line in enumerate(self.lines)
            if [line] == wanted[:1] and self.lines[number : number + len(wanted)] == wanted
        ]


def split_lines(text: str) -> list[str]:
    lines = LINE_BREAK.split(text)
    return lines if lines[-1] else lines[:-1]


def join_lines(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def without_blank_edges(lines: Sequence[str]) -> list[str]:
    return filled_span(lines).of(lines)


def filled_span(lines: Sequence[str]) -> Span:
    """From the first line that is not blank to the last."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return Span(filled[0], filled[-1] + 1) if filled else Span(0, 0)
