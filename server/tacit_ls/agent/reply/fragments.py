"""Telling a shorter version of the Target from a reply that shows only the part that changes."""

import re
from collections.abc import Sequence

from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.context.target import Target
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.text.likeness import essence, is_closer, likeness, words
from tacit_ls.text.omissions import is_marker

_LONG_LINES = 30
_FEW_LINES = 3


def require_a_definition(code: Sequence[str], source: Source, span: Span) -> None:
    """A body without its signature, or one changed line, would wipe out the rest."""
    theirs = Outline.of_fragment(code, source.language)
    names = [each.name for each in source.outline.within(span)]
    text = "\n".join(code)
    binds_it = any(re.search(rf"{re.escape(name)}(?:\b[^(\n]*=|:)", text) for name in names)
    # What does not parse is the syntax check's to explain, if it at least starts the same way.
    has_signature = theirs.errors and {*names} & words(code)
    is_marker_only = code and all(is_marker(line) or is_closer(line) for line in essence(code))
    if not (theirs.definitions or binds_it or has_signature or is_marker_only):
        raise Refusal("fragment", f"the reply is not the whole of `{names[0]}`")


def require_the_whole(
    lines: Sequence[str], source: Source, target: Target, *, may_shrink: bool
) -> None:
    old, new = _telling(target.span.of(source.lines)), _telling(lines)
    is_copied = len({*new} & {*old}) >= len(new) / 3
    share = len(new) / (len(old) or 1)
    is_excerpt = len(old) > _LONG_LINES and share < (0.25 if is_copied else 0.1)
    if not is_excerpt and not may_shrink:
        is_excerpt = _is_a_revised_few(old, new) or _drops_from_a_file(new, source, target)
    if is_excerpt:
        raise Refusal("fragment", f"the reply has only a part of the {len(target.span)} lines")


def names_only_a_part(code: Sequence[str], source: Source, span: Span) -> bool:
    """Asked about a whole file or class, a model often sends just the function that changes."""
    ours = {each.key for each in source.outline.definitions if span.covers(each.code)}
    theirs = {each.key for each in Outline.of_fragment(code, source.language).definitions}
    is_collection = span == Span(0, len(source.lines)) or any(
        each.statements for each in source.outline.within(span)
    )
    # One name that went while another came may be a renaming.
    is_all_new = not theirs & ours and len(theirs) < len(ours)
    return is_collection and bool(theirs) and (theirs < ours or is_all_new)


def _telling(lines: Sequence[str]) -> list[str]:
    return [line for line in essence(lines) if not is_closer(line) and line not in ("{", "[")]


def _has_kin(line: str, lines: Sequence[str]) -> bool:
    return line in lines or any(likeness([line], [each]) >= 0.6 for each in lines[:200])


def _is_a_revised_few(old: Sequence[str], new: Sequence[str]) -> bool:
    """Nothing but a few of the old lines, some changed, and not in the old lines' frame."""
    is_few = len(old) - len(new) >= _FEW_LINES and 0 < len(new) * 2 < len(old)
    if not is_few or {*new} <= {*old} or (len(new) > 1 and likeness(old[:1], new[:1]) >= 0.6):
        return False
    return all(_has_kin(line, old) for line in new)


def _drops_from_a_file(new: Sequence[str], source: Source, target: Target) -> bool:
    """With no selection nobody asked for the rest of a file's settings or statements to go."""
    if target.is_selected or target.cursor is not None:
        return False
    outline = source.outline
    spoken_for = {
        n for span in (*outline.imports, *(e.span for e in outline.top_level)) for n in span
    }
    loose = _telling([line for n, line in enumerate(source.lines) if n not in spoken_for])
    lost = {*loose} - {*new}
    return len(lost) - len({*new} - {*essence(source.lines)}) >= 2 or (
        len(lost) >= _FEW_LINES and len(new) < len(_telling(source.lines))
    )
