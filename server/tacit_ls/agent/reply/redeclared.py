"""A constant or field from elsewhere in the file, which a reply has with another value.

In the Target it would override the real one, or not compile.
"""

import re
from dataclasses import replace

from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.symbols import Symbol
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span
from tacit_ls.text.edits import LineEdit, apply_line_edits
from tacit_ls.text.indent import indent_of
from tacit_ls.text.likeness import essence, words

_DECLARES = re.compile(r"\b(?:const|let|var|val|static|final|private|public)\b")


def without_redeclared(
    change: Change, source: Source, instruction: str
) -> tuple[Change, list[str]]:
    """And the lines that were cut."""
    span = change.span
    elsewhere = _values_beside(source, span)
    maybe_set = words([line.partition("=")[0] for line in change.lines])
    if not any(words([name]) <= maybe_set for _, name in elsewhere):
        return change, []  # Which saves parsing the file again.
    after = Outline(apply_line_edits(source.lines, [LineEdit(span, change.lines)]), source.language)
    written = Span(span.start, span.start + len(change.lines))
    is_beside_a_definition = bool(source.outline.within(span))
    others = {*essence(source.lines)} - {*essence(span.of(source.lines))}
    dropped: set[int] = set()
    for each in after.facts.starting_in(written):
        is_a_copy = (each.owner, each.name) in elsewhere and _stands_alone(each, after)
        if is_a_copy and (is_beside_a_definition or _is_set_once(each, after, instruction)):
            dropped.update(_with_its_trimmings(each.span, after, written, others))
    kept = [after.lines[line] for line in written if line not in dropped]
    if dropped and not essence(kept):
        raise Refusal(
            "outside_target",
            "the reply sets only what is defined outside the selection",
            "Select that, and ask again.",
        )
    return replace(change, lines=tuple(kept)), [after.lines[line] for line in sorted(dropped)]


def _values_beside(source: Source, span: Span) -> set[tuple[str, str]]:
    """Those of the Target's own class or file, by owner and name, that it does not set itself."""
    facts = source.outline.facts
    holders = [each for each in facts.around(span.start) if each.start < span.start]
    if holders:
        members = facts.members(holders[-1])
    else:
        members = [each for each in facts.symbols if not each.owner]
    values = [each for each in members if each.role == "value" and each.name != "_"]
    own = {(each.owner, each.name) for each in values if each.span.overlaps(span)}
    # C declares a variable before it defines it.
    defined = [each for each in values if "extern" not in source.lines[each.start]]
    return {(each.owner, each.name) for each in defined} - own


def _stands_alone(value: Symbol, outline: Outline) -> bool:
    """Not one that builds on the earlier value, or that holds only under a condition."""
    first, *rest = value.span.of(outline.lines)
    above = outline.lines[value.start - 1].lstrip() if value.start else ""
    is_in_a_branch = not value.owner and bool(indent_of(first))
    if value.role != "value" or is_in_a_branch or above.startswith(("#[cfg", "#if", "#el", "#und")):
        return False
    return value.name not in words([first.partition("=")[2], *rest])


def _is_set_once(value: Symbol, outline: Outline, instruction: str) -> bool:
    """Among a script's statements, a variable may well be set a second time."""
    if _DECLARES.search(outline.lines[value.start].partition("=")[0]):
        return True
    return value.name.isupper() and value.name not in words([instruction])


def _with_its_trimmings(span: Span, outline: Outline, written: Span, others: set[str]) -> Span:
    """With the comments and annotations that it has in the file, and the gap that sets it apart."""
    lines, start, end = outline.lines, span.start, min(span.end, written.end)
    while start > written.start and (above := lines[start - 1].strip()) in others:
        if not above.startswith(("#", "//", "/*", "*", "@")):
            break
        start -= 1
    is_last = not essence(lines[end : written.end])
    if is_last:
        while start > written.start and not lines[start - 1].strip():
            start -= 1
    elif start == written.start or not lines[start - 1].strip():
        while not lines[end].strip():
            end += 1
    return Span(start, end)
