"""The Target: the lines that a request may change."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tacit_ls.errors import TacitError
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Range, Span
from tacit_ls.text.likeness import words


@dataclass(frozen=True)
class Target:
    span: Span
    is_selected: bool = True
    """False when Tacit chose the lines, from a cursor or for want of one."""
    cursor: int | None = None
    whole: Span | None = None
    """What was asked for, if that was too long to show. A patch may reach all of it."""

    def is_blank(self, source: Source) -> bool:
        return not any(line.strip() for line in self.span.of(source.lines))


@dataclass(frozen=True)
class Diagnostic:
    line: int | None
    message: str


def find_target(source: Source, selection: Range | None) -> Target:
    count = len(source.lines)
    if selection is None:
        return Target(Span(0, count), is_selected=False)
    start, end = sorted((selection.start, selection.end))
    if start.line >= max(len(source.document.line_starts), count + 1):
        raise TacitError(
            "bad_range",
            f"{source.name} has {count} lines, so line {start.line + 1} is not in it. "
            "Select the code again.",
        )
    if start != end and start.line < count:
        last = end.line if end.column else end.line - 1
        return Target(Span(start.line, min(last + 1, count)))

    line = source.document.line(start.line)
    here = Span(start.line, start.line + 1)
    if not line.strip():
        # An empty line stays below the new code. One that holds only indentation is used up.
        span = here if line else Span(start.line, start.line)
    elif around := source.outline.around(here):
        span = around[-1].span
    else:
        span = next(iter(source.outline.statements_at(start.line)), here)
    return Target(Span(span.start, min(span.end, count)), is_selected=False, cursor=start.line)


def narrow(
    source: Source,
    target: Target,
    instruction: str,
    diagnostics: Sequence[Diagnostic],
    fits: Callable[[Span], bool],
) -> Target | None:
    """The part of an overlong Target that the request is about, if that can be told and fits."""
    flagged = [each.line for each in diagnostics if each.line is not None]
    named = _lines_named(source, target.span, instruction)
    heads = [each.head for each in source.outline.within(target.span)]
    cursor = target.cursor
    pointed = [] if cursor is None or any(cursor in head for head in heads) else [cursor]
    lines = [line for line in flagged if line in target.span] or pointed or named
    if not lines:
        return None
    core = Span(min(lines), max(lines) + 1)
    statements = [each for each in source.outline.statements_at(core.start) if each.covers(core)]
    for span in (*statements[:1], core):
        if target.span.covers(span) and fits(span):
            return replace(target, span=span, is_selected=True, whole=target.span)
    return None


def _lines_named(source: Source, span: Span, instruction: str) -> list[int]:
    """Lines with the rarest name or number that the instruction spells out."""
    quoted = re.findall(r"[`'\"](\w+)", instruction)
    codelike = (word for word in words([instruction]) if re.search(r"_|\d|[a-z][A-Z]", word))
    mentioned = {*quoted, *codelike}
    found = {line: mentioned & words([source.lines[line]]) for line in span}
    counts = Counter(word for each in found.values() for word in each)
    # "Change step_7 to 500" is about step_7, wherever else 500 may stand.
    rarest = min(counts, key=lambda word: (word.isdigit(), counts[word], word), default=None)
    return [line for line, each in found.items() if rarest in each]
