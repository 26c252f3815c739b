"""The comment, decorators and `export` around a definition, which models tend to leave off."""

import re

from tacit_ls.context.target import Target
from tacit_ls.syntax.definitions import Definition
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.text.likeness import words

_KINDS_OF_METHOD = {"staticmethod", "classmethod", "property"}


def _counterparts(
    lines: list[str], source: Source, span: Span
) -> tuple[Definition, Definition] | None:
    """The one definition that `span` is, and its new version."""
    ours = source.outline.within(span)
    theirs = Outline.of_fragment(lines, source.language).top_level
    if len(ours) != 1 or not theirs:
        return None
    return ours[0], next((each for each in theirs if each.name == ours[0].name), theirs[0])


def lost_trimmings(code: list[str], source: Source, target: Target) -> tuple[str, ...]:
    pair = _counterparts(code, source, target.span)
    if pair is None:
        return ()
    old, new = pair
    marks = r"@[\w.]+|^\s*(?:export|pub)\b" if target.is_selected else r"^\s*(?:export|pub)\b"

    def marks_of(definition: Definition, lines: list[str]) -> set[str]:
        opening = lines[definition.code.start : definition.head.start + 1]
        return {mark.strip() for line in opening for mark in re.findall(marks, line)}

    lost = marks_of(old, source.lines) - marks_of(new, code)
    return tuple(f"This removes `{mark}`." for mark in sorted(lost))


def with_trimmings(lines: list[str], source: Source, span: Span, instruction: str) -> list[str]:
    """Keep the comment and decorators above a definition, which the user did not select."""
    pair = _counterparts(lines, source, span)
    if pair is None or pair[0].span != span:
        return lines
    old, new = pair
    comment = source.lines[old.span.start : old.code.start] if new.span == new.code else []
    decorators = source.lines[old.code.start : old.head.start]
    is_decoration = all(re.match(r"\s*(?:@|#?\[)", line) for line in decorators[:1])
    is_mentioned = words(decorators[:1]) & words([instruction]) or "decorat" in instruction
    changes_kind = old.parameters != new.parameters and words(decorators) & _KINDS_OF_METHOD
    if new.code.start < new.head.start or not is_decoration or is_mentioned or changes_kind:
        decorators = []
    return [*lines[: new.code.start], *comment, *decorators, *lines[new.code.start :]]
