"""Cutting out of a reply whatever repeats the code around the Target, up to the whole file."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.definitions import Definition, Kind
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span, filled_span, without_blank_edges
from tacit_ls.text.indent import first_indent, indent_of
from tacit_ls.text.likeness import essence, gist, is_closer, likeness

_LITERALS = re.compile(r"\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])'|'[^'(){}\[\]]*'|(?:^|\s)(?:#|//) .*")


def without_echo(code: Sequence[str], source: Source, span: Span) -> tuple[list[str], list[str]]:
    """The part of `code` that stands for `span`, and the lines that were cut."""
    kept = _between_neighbours(code, source, span)
    if _repeats_definitions(kept.of(code), source, span):
        if is_whole_definitions(source, span):
            return _own_definitions(code, source, span)
        kept = _by_alignment(code, source, span)
    elif _repeats_lines(kept.of(code), source, span):
        kept = _by_alignment(code, source, span)
    return without_blank_edges(kept.of(code)), [*code[: kept.start], *code[kept.end :]]


def is_whole_definitions(source: Source, span: Span) -> bool:
    """Whether `span` holds definitions and nothing else, or is a gap between definitions."""
    inside = source.outline.within(span)
    covered = {line for each in inside for line in each.span}
    if not inside and any(each.kind is Kind.FUNCTION for each in source.outline.around(span)):
        return False
    return all(line in covered or not source.lines[line].strip() for line in span)


def _between_neighbours(code: Sequence[str], source: Source, span: Span) -> Span:
    """Without the lines that match the file's, right up to either edge of `span`."""
    filled = [number for number, line in enumerate(code) if line.strip()]
    theirs, original = gist(code), gist(span.of(source.lines))
    above = gist(source.lines[: span.start][-3 * len(code) - 50 :])
    below = [line for line in source.lines[span.end :] if line.strip()]
    following = gist(below[: len(code)])
    heads = [n for n in range(1, min(len(theirs), len(above)) + 1) if theirs[:n] == above[-n:]]
    head = max((n for n in heads if original[:n] != theirs[:n]), default=0)
    rest = [code[number] for number in filled[head:]]
    tails = [n for n in range(1, min(len(rest), len(below)) + 1) if theirs[-n:] == following[:n]]
    tail = max((n for n in tails if _is_tail_echo(rest, n, below, source, span)), default=0)
    if head + tail == len(filled):
        # Both neighbours and nothing between them is a deletion. One alone is the answer itself.
        return Span(filled[head], filled[head]) if head and tail else Span(0, len(code))
    return Span(filled[head], filled[len(filled) - tail - 1] + 1)


def _is_tail_echo(
    code: Sequence[str], count: int, below: Sequence[str], source: Source, span: Span
) -> bool:
    """A function's last `}` looks just like its class's, so brackets and depth must agree too."""
    original = span.of(source.lines)
    body, tail = code[:-count], code[-count:]
    was_balanced, is_balanced = (_balance(each) == _balance(original) for each in (code, body))
    if was_balanced and not is_balanced:
        return False
    depth = len(indent_of(tail[0])) - len(indent_of(code[0]))
    expected = len(indent_of(below[0])) - len(first_indent(original or below))
    is_its_own = gist(original)[-count:] == gist(tail)
    if all(map(is_closer, tail)):
        is_surplus = not was_balanced and not source.outline.errors
        own_depth = min(len(first_indent(original[::-1])) - len(first_indent(original)), 0)
        is_in_place = bool(original) and depth == expected and not is_its_own
        return is_balanced and (is_surplus or is_in_place or (depth < own_depth and expected <= 0))
    if is_its_own:
        return False
    return count > 2 or _sign(depth) == _sign(expected) or (tail[0] == below[0] and depth <= 0)


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _balance(lines: Sequence[str]) -> int:
    text = "".join(_LITERALS.sub("", line) for line in lines)
    return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))


def _twin(definition: Definition, source: Source, span: Span) -> Definition | None:
    """The file's definition outside `span` that this one in a reply is a copy of."""
    outline = source.outline
    own = [each for each in outline.definitions if each.head.overlaps(span)]
    around = [each for each in outline.around(span) if each not in own]
    has_overloads = bool(source.language and source.language.overloads)
    named = [
        each
        for each in outline.definitions
        if each.key == definition.key and each.kind == definition.kind
        if each in around or each.parent in (None, *around)
    ]
    if has_overloads and definition.kind is Kind.FUNCTION:
        same = [each for each in named if each.parameters == definition.parameters]
        named = same or [each for each in named if each in around]
    return None if any(each in own for each in named) else next(iter(named), None)


def _repeats_definitions(code: Sequence[str], source: Source, span: Span) -> bool:
    theirs = Outline.of_fragment(code, source.language).top_level
    heads = {source.lines[each.head.start].strip() for each in source.outline.around(span)}
    heads -= {*essence(span.of(source.lines))}
    return any(_twin(each, source, span) for each in theirs) or bool(heads & {*essence(code)})


def _repeats_lines(code: Sequence[str], source: Source, span: Span) -> bool:
    """Whether `code` starts or ends with the file's other lines, and mostly consists of them."""
    original = set(essence(span.of(source.lines)))
    others = set(essence(source.lines)) - original
    telling = [line for line in essence(code) if not is_closer(line) and line not in original]
    repeated = [line for line in telling if line in others]
    if not original or len(repeated) < 2 or len(repeated) < 0.6 * len(telling):
        return False
    edges = [line for line in essence(code) if not is_closer(line)]
    return edges[0] in others or edges[-1] in others


def _own_definitions(
    code: Sequence[str], source: Source, span: Span
) -> tuple[list[str], list[str]]:
    """Step inside any class that wraps the answer, and leave out its other members."""
    outline = Outline.of_fragment(code, source.language)
    level, statements, region = outline.top_level, outline.statements, Span(0, len(code))
    around = [each for each in source.outline.around(span) if not span.covers(each.code)]
    while wrapper := next((each for each in level if _twin(each, source, span) in around), None):
        level, statements = wrapper.children, list(wrapper.statements)
        end = max((each.end for each in (*statements, *(c.span for c in level))), default=0)
        region = Span(wrapper.head.end, max(end, wrapper.head.end))
    copies = [each.span for each in level if _twin(each, source, span)]
    others = set(essence([*source.lines[: span.start], *source.lines[span.end :]]))
    ours = {line for each in level if each.span not in copies for line in each.span}
    dropped = {line for each in copies for line in each}
    in_statements = {line for each in statements for line in each}
    comments = [Span(line, line + 1) for line in region if line not in in_statements]
    for each in (*statements, *comments):
        if (text := essence(each.of(code))) and others.issuperset(text):
            dropped.update(each)
    dropped -= ours
    kept: list[str] = []
    for line in region:
        follows_a_cut = line - 1 in dropped
        if not code[line].strip() and follows_a_cut:
            dropped.add(line)
        elif line not in dropped:
            kept.append(code[line])
    if not essence(kept):
        raise Refusal("outside_target", "the reply holds only code from outside the selection")
    cut = [text for line, text in enumerate(code) if line in dropped or line not in region]
    return without_blank_edges(kept), cut


def _by_alignment(code: Sequence[str], source: Source, span: Span) -> Span:
    """Line `code` up with the file, and take what falls between the Target's neighbours."""
    ours = [number for number, line in enumerate(source.lines) if line.strip()]
    theirs = [number for number, line in enumerate(code) if line.strip()]
    matcher = SequenceMatcher(None, essence(source.lines), essence(code), autojunk=len(code) > 2000)
    pairs = [
        (ours[match.a + step], theirs[match.b + step])
        for match in matcher.get_matching_blocks()
        for step in range(match.size)
    ]
    our_top, their_top = max((pair for pair in pairs if pair[0] < span.start), default=(-1, -1))
    after = (len(source.lines), len(code))
    our_end, their_end = min((pair for pair in pairs if pair[0] >= span.end), default=after)
    kept = Span(their_top + 1, their_end)
    # A neighbour that matched nothing was either left out, or changed and is still in `kept`.
    unmatched = essence(
        [*source.lines[our_top + 1 : span.start], *source.lines[span.end : our_end]]
    )
    original = essence(span.of(source.lines))
    for line in essence(kept.of(code)):
        as_ours = max((likeness([line], [each]) for each in original), default=0)
        as_theirs = max((likeness([line], [each]) for each in unmatched[:400]), default=0)
        if not is_closer(line) and as_theirs > max(as_ours, 0.6):
            raise Refusal(
                "outside_target", "the reply also rewrites the lines next to the selection"
            )
    if not filled_span(kept.of(code)):
        raise Refusal("outside_target", "the reply holds only code from outside the selection")
    return kept
