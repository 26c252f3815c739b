"""Telling a shorter version of the Target from a reply that shows only the part that changes."""

import re
from collections.abc import Sequence

from tacit_ls.agent.reply.echo import is_whole_definitions
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.reply.wishes import wants_fewer_definitions
from tacit_ls.context.target import Target
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.text.likeness import essence, is_closer, likeness, words
from tacit_ls.text.omissions import is_marker

_LONG_LINES = 30
_FEW_LINES = 3
_ASSIGNED = re.compile(r"(\w+)(?:: [^=\n]+)? =")
_IMPORT_WORDS = {"import", "from", "as", "use", "using", "const", "require", "static", "type"}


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
    original = target.span.of(source.lines)
    old, new = _telling(original), _telling(lines)
    is_copied = len({*new} & {*old}) >= len(new) / 3
    share = len(new) / (len(old) or 1)
    is_excerpt = len(old) > _LONG_LINES and share < (0.25 if is_copied else 0.1)
    is_excerpt |= not may_shrink and _is_a_revised_few(old, new)
    if is_excerpt and _has_most_code(lines, original, source):
        is_excerpt = False
    if is_excerpt or (not may_shrink and _drops_from_a_file(new, source, target)):
        raise Refusal("fragment", f"the reply has only a part of the {len(target.span)} lines")


def require_its_end(code: Sequence[str], source: Source, span: Span) -> None:
    """For a fence that was never closed. Models forget that, but they also stop half way."""
    old, new = _telling(span.of(source.lines)), _telling(code)
    if not old or not new or _has_kin(old[-1], new[-1:]) or old[-1] in new:
        return
    ends_alike = new[-1].split()[0] == old[-1].split()[0] == "return"
    ends_earlier = _has_kin(new[-1], old[:-1]) or any(each.startswith(new[-1]) for each in old)
    if ends_earlier and not ends_alike:
        raise Refusal("cut_off", "the reply stops in the middle of its code", "Ask again.")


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


def drops_on_purpose(code: Sequence[str], source: Source, instruction: str) -> bool:
    """Asked to remove something, a reply may lack definitions because they are what should go."""
    theirs = Outline.of_fragment(code, source.language)
    dropped = {each.name for each in source.outline.definitions} - {
        each.name for each in theirs.definitions
    }
    ours = [essence(each.code.of(source.lines)) for each in source.outline.definitions]
    is_a_plain_cut = all(
        essence(each.code.of(code)) in ours for each in theirs.definitions if not each.children
    )
    is_named = bool(dropped & words([instruction]))
    return is_a_plain_cut or is_named or wants_fewer_definitions(instruction)


def below_the_opening(
    code: Sequence[str], source: Source, target: Target, *, may_remove: bool
) -> Target:
    """Asked about a whole file, a model often leaves out what is above the first definition."""
    ours, end = source.outline, len(source.lines)
    if target.is_selected or target.span != Span(0, end) or not ours.top_level:
        return target
    rest = Span(ours.top_level[0].span.start, end)
    theirs = Outline.of_fragment(code, source.language)
    if not theirs.top_level or not is_whole_definitions(source, rest):
        return target
    old = [line for each in ours.imports for line in each.of(source.lines)]
    new = [line for each in theirs.imports for line in each.of(code)]
    used = words([line for each in theirs.top_level for line in each.code.of(code)])
    lacks_an_import = (words(old) - words(new) - _IMPORT_WORDS) & used or (
        not new and "*" in "".join(old)
    )
    lacks_the_header = ours.header_end and not theirs.header_end
    lacks_the_rest = _sets_up(ours) and not _sets_up(theirs)
    if may_remove:  # What the reply no longer uses may be what was to go.
        opening = "\n".join(source.lines[: rest.start])
        lacks_the_rest = lacks_the_rest and bool(used & {*_ASSIGNED.findall(opening)})
    is_short = lacks_an_import or lacks_the_header or lacks_the_rest
    return Target(rest, is_selected=False, cursor=rest.start) if is_short else target


def _sets_up(outline: Outline) -> bool:
    """Whether it has statements, such as constants, between its imports and its definitions."""
    between = range(outline.header_end, outline.top_level[0].span.start)
    return any(each.start in between and each not in outline.imports for each in outline.statements)


def _telling(lines: Sequence[str]) -> list[str]:
    return [line for line in essence(lines) if not is_closer(line) and line not in ("{", "[")]


def _has_most_code(new: Sequence[str], old: Sequence[str], source: Source) -> bool:
    """A short function without its long docstring is still all of the function."""
    theirs, ours = (Outline.of_fragment(each, source.language) for each in (new, old))
    now, was = (sum(map(len, each.code_tokens())) for each in (theirs, ours))
    return bool(theirs.definitions) and now > was * 0.6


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
    spans = [*outline.imports, *(each.span for each in outline.top_level)]
    spoken_for = {number for span in spans for number in span}
    loose = _telling([line for n, line in enumerate(source.lines) if n not in spoken_for])
    lost = {*loose} - {*new}
    added = {*new} - {*essence(source.lines)}
    is_shorter = len(new) < len(_telling(source.lines))
    return len(lost) - len(added) >= 2 or (len(lost) >= _FEW_LINES and is_shorter)
