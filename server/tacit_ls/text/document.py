"""A file's text at one moment, and ways to point into it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from tacit_ls.text.starts import LineStarts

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
    def line_starts(self) -> LineStarts:
        """Offsets of every line, the empty one after a final line break included."""
        if "\r" in self.text:
            return LineStarts([0, *(match.end() for match in LINE_BREAK.finditer(self.text))])
        return LineStarts([0, *accumulate(len(each) + 1 for each in self.text.split("\n")[:-1])])

    @cached_property
    def line_break(self) -> str:
        if "\r" not in self.text:
            return "\n"
        pairs = self.text.count("\r\n")
        counts = {"\r\n": pairs, **{each: self.text.count(each) - pairs for each in "\n\r"}}
        return max(counts, key=lambda each: (counts[each], -self.text.find(each)))

    def edited(self, start: int, end: int, text: str, version: int | None) -> "Document":
        """With these characters replaced. Only the lines around them are split afresh."""
        after = Document(
            self.uri, "".join((self.text[:start], text, self.text[end:])), version, self.language_id
        )
        starts, growth = self.line_starts, len(text) - (end - start)
        # One more line above, since a `\n` typed after a `\r` joins it.
        line, last = bisect_right(starts, start) - 1, bisect_right(starts, end)
        first = max(line - 1, 0)
        begin, stop = starts[first], self.start_of(last) + growth
        inner = [match.end() for match in LINE_BREAK.finditer(after.text, begin, stop)]
        moved = starts.grown(last - 1, growth)
        if inner != [moved[each] for each in range(first + 1, min(last + 1, len(moved)))]:
            every = moved[:]
            every[first + 1 : last + 1] = inner
            moved = LineStarts(every)
        lines = self.lines.copy()
        lines[first:last] = split_lines(after.text[begin:stop])
        vars(after).update(line_starts=moved, lines=lines)
        return after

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
    lines = LINE_BREAK.split(text) if "\r" in text else text.split("\n")
    return lines if lines[-1] else lines[:-1]


def join_lines(lines: Sequence[str]) -> str:
    return "\n".join(lines) + "\n" if lines else ""


def without_blank_edges(lines: Sequence[str]) -> list[str]:
    return filled_span(lines).of(lines)


def filled_span(lines: Sequence[str]) -> Span:
    """From the first line that is not blank to the last."""
    filled = [number for number, line in enumerate(lines) if line.strip()]
    return Span(filled[0], filled[-1] + 1) if filled else Span(0, 0)
