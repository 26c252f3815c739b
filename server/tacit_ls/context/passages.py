"""A Passage: lines from elsewhere that may be shown with a request, and choosing among them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tacit_ls.context.names.resolver import Found
from tacit_ls.syntax.languages import is_code, language_of
from tacit_ls.text.document import Document, Span
from tacit_ls.text.tokens import count_tokens

_HEAD_LINES = 14
_BODY_LINES = 30
_TYPE_LINES = 60
_COMMENT_LINES = 6
_LINES_ABOVE = 40
_MEMBERS = 24
_LONGEST_LINE = 400
_ABOVE = re.compile(r"\s*(?:#|//|/\*|\*|@|\[\w)")
_CONSTRUCTORS = ("__init__", "constructor", "__construct", "initialize")
# What a file's heading and fence cost, and the mark for lines left out.
_FILE_TOKENS = 8
_GAP_TOKENS = 6
_BODIES_SHARE = 0.7
_BODY_SHARE = 0.4


@dataclass(frozen=True)
class Passage:
    name: str
    document: Document = field(repr=False)
    why: str
    core: Sequence[int]
    """Lines that are shown all together, or not at all."""
    rest: Sequence[int] = ()
    """More, as far as there is room, the most telling first."""
    is_essential: bool = True
    """Else it waits until the others have had their `rest`."""
    line: int = 0
    """The one that it is there for."""

    @property
    def place(self) -> str:
        return f"{self.name}:{self.line + 1}"

    @property
    def is_code(self) -> bool:
        return is_code(language_of(self.name))


@dataclass(frozen=True)
class Cited:
    name: str
    lines: Span

    def __str__(self) -> str:
        first, last = self.lines.start + 1, self.lines.end
        return f"{self.name}:{first}-{last}" if last > first else f"{self.name}:{first}"


@dataclass(frozen=True)
class Excerpt:
    """What is shown of one file."""

    name: str
    lines: Sequence[str] = field(repr=False)
    """All of the file's, masked."""
    numbers: Sequence[int]

    @property
    def cited(self) -> Cited:
        return Cited(self.name, max(self.runs, key=len))

    @property
    def runs(self) -> list[Span]:
        """Only blank lines are left out inside a run."""
        runs: list[Span] = []
        for number in self.numbers:
            if runs and self._is_a_small_blank(range(runs[-1].end, number)):
                runs[-1] = Span(runs[-1].start, number + 1)
            else:
                runs.append(Span(number, number + 1))
        return runs

    def _is_a_small_blank(self, gap: range) -> bool:
        return len(gap) < 3 and not any(self.lines[each].strip() for each in gap)


def definition(found: Found, why: str, *, is_essential: bool = True) -> Passage:
    """Its signature under that of its type. Then its comment and its body."""
    file, symbol = found.file, found.symbol
    holders = [each for each in file.facts.named(symbol.owner) if each.span.covers(symbol.span)]
    core = [*(each.start for each in holders[:1]), *islice(symbol.head, _HEAD_LINES)]
    comment = _comment_above(file.lines, symbol.start)
    # Of a long comment its start, and the line that closes it.
    rest = [*comment[:_COMMENT_LINES], *comment[-1:], *_body_of(found)]
    return Passage(file.name, file.document, why, core, rest, is_essential, line=symbol.start)


def _comment_above(lines: Sequence[str], line: int) -> range:
    """With the decorators. The file may have been cut short since it was indexed."""
    first = line
    while max(line - _LINES_ABOVE, 0) < first <= len(lines) and _ABOVE.match(lines[first - 1]):
        first -= 1
    return range(first, line)


def _body_of(found: Found) -> Sequence[int]:
    """A long type is shown as its members' signatures, its constructors' first."""
    symbol = found.symbol
    body = range(symbol.head_end, symbol.end)
    if symbol.role != "type":
        return body[:_BODY_LINES]
    members = found.file.facts.members(symbol)
    if len(body) <= _BODY_LINES or not members:
        return body[:_TYPE_LINES]
    constructors = [each for each in members if each.name in (*_CONSTRUCTORS, symbol.name)]
    public = [each for each in members if not each.name.startswith(("_", "#"))]
    shown = (*constructors, *public)[:_MEMBERS]
    heads = [line for each in shown for line in islice(each.head, _HEAD_LINES)]
    opening = range(symbol.head_end, members[0].start)[:_COMMENT_LINES]
    return [*opening, *heads][:_TYPE_LINES]


def choose(
    passages: Sequence[Passage], masked: Callable[[Passage], Sequence[str]], budget: int
) -> list[Excerpt]:
    """Every signature before any body: to know that a name exists is most of the help."""
    page = _Page(masked, budget)
    essential = [each for each in passages if each.is_essential and page.add_core(each)]
    page.add_rests(essential, _BODIES_SHARE)
    others = [each for each in passages if not each.is_essential and page.add_core(each)]
    page.add_rests([*essential, *others], 1)
    return page.excerpts()


class _Page:
    def __init__(self, masked: Callable[[Passage], Sequence[str]], room: int) -> None:
        self._masked, self._room = masked, room
        self._lines: dict[str, Sequence[str]] = {}
        self._shown: dict[str, set[int]] = {}

    def add_core(self, passage: Passage) -> bool:
        """Whether it is on the page now."""
        name, shown = passage.name, self._shown.get(passage.name, set())
        new = [each for each in self._usable(passage, passage.core) if each not in shown]
        cost = _GAP_TOKENS + (0 if shown else _FILE_TOKENS + count_tokens(name))
        # Counted before they are masked, since most of the files that are offered are not shown.
        cost += sum(count_tokens(passage.document.lines[each]) + 1 for each in new)
        if not new:
            return bool(shown)
        if cost > self._room:
            return False
        if name not in self._lines:
            self._lines[name] = self._masked(passage)
        self._room -= cost
        self._shown.setdefault(name, set()).update(new)
        return True

    def add_rests(self, passages: Sequence[Passage], share: float) -> None:
        floor = self._room * (1 - share)
        for passage in passages:
            shown, lines = self._shown[passage.name], passage.document.lines
            allowance = (self._room - floor) * (1 if len(passages) == 1 else _BODY_SHARE)
            for number in self._usable(passage, passage.rest):
                if number in shown:
                    continue
                stands_alone = number - 1 not in shown and number + 1 not in shown
                cost = count_tokens(lines[number]) + 1 + (_GAP_TOKENS if stands_alone else 0)
                if cost > allowance:
                    break
                shown.add(number)
                allowance, self._room = allowance - cost, self._room - cost

    def excerpts(self) -> list[Excerpt]:
        """By name and not by weight, so that the prompt's front stays the same."""
        return [
            Excerpt(name, self._lines[name], sorted(numbers))
            for name, numbers in sorted(self._shown.items())
        ]

    def _usable(self, passage: Passage, numbers: Iterable[int]) -> list[int]:
        lines = passage.document.lines
        return [
            each for each in numbers if 0 <= each < len(lines) and len(lines[each]) < _LONGEST_LINE
        ]
