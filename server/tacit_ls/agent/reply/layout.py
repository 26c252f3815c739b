"""Giving a model's code the indentation of the place where it goes."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span, filled_span, without_blank_edges
from tacit_ls.text.edits import differences
from tacit_ls.text.indent import (
    change_unit,
    first_indent,
    indent_of,
    indent_unit,
    opens_block,
    shift,
)
from tacit_ls.text.likeness import essence, is_closer, likeness


def layouts(code: Sequence[str], source: Source, span: Span) -> list[list[str]]:
    """The ways in which `code` could be meant to sit at `span`, likeliest first."""
    original = without_blank_edges(span.of(source.lines))
    starts_alike = bool(code and original) and _starts_alike(code, original)
    if not code or (source.is_prose and not starts_alike):
        return [list(code)]
    if not original:
        indents = _indents_for_new_code(code, source, span)
        return [indented(code, source, indent) for indent in indents]
    base = first_indent(original)
    if code[0] in original and not starts_alike:
        base = indent_of(code[0])  # It starts on a later line, which has a depth of its own.
    shifted = indented(code, source, base, original)
    if len(indent_of(code[0])) >= len(base) or len(code) == 1:
        return [shifted]
    ways = [shifted, indented([base + code[0].lstrip(), *code[1:]], source, base, original)]
    if _only_first_line_lost(code, base, indent_unit(source.lines) or "    "):
        ways.reverse()
    if starts_alike:
        ways.sort(key=lambda way: -_depths_kept(way, original))
    return ways


def indented(
    code: Sequence[str], source: Source, indent: str, original: Sequence[str] = ()
) -> list[str]:
    """`code` in the file's tabs or spaces, with its first line at `indent`."""
    strings = Outline.of_fragment(code, source.language).string_lines
    in_strings = {number for span in strings for number in span}
    theirs = indent_unit([line for number, line in enumerate(code) if number not in in_strings])
    ours = indent_unit(original) or indent_unit(source.lines)
    if theirs is None and ours == "\t":
        depths = {len(indent_of(line)) for line in code if re.match(r" {2,}[^ *]", line)}
        theirs = " " * min(*depths, 4) if depths else None
    convert: Callable[[str], str] = str
    if theirs and ours and theirs != ours:
        convert = partial(change_unit, old=theirs, new=ours)
    own = indent_of(convert(code[0]))
    moved = [shift(convert(line), own, indent) for line in code]
    # A string's own lines stay as written, unless the model had moved them with the code.
    for span in strings:
        as_moved = sum(line in original for line in span.of(moved))
        if as_moved <= sum(line in original for line in span.of(code)):
            moved[span.start : span.end] = span.of(code)
    return moved


def with_blank_edges_of(original: Sequence[str], code: Sequence[str]) -> list[str]:
    filled = filled_span(original)
    if not filled:
        return [*code, *original[1:]]
    return [*original[: filled.start], *code, *original[filled.end :]]


def blank_lines_between_definitions(source: Source, indent: str) -> list[str]:
    return ["", ""] if source.language is PYTHON and not indent else [""]


def _starts_alike(code: Sequence[str], original: Sequence[str]) -> bool:
    """Whether the first line is the original's, and not one that now wraps or precedes it."""
    first = original[0].strip()
    if code[0].strip() == first:
        return True
    is_later_line = code[0].strip() in essence(original)
    return not is_later_line and first not in essence(code) and likeness(code[:1], [first]) >= 0.5


def _depths_kept(code: Sequence[str], original: Sequence[str]) -> int:
    """How many lines are as deep as the original's lines that they keep or revise."""
    old, new = ([line for line in lines if line.strip()] for lines in (original, code))
    for was, now in reversed(differences(essence(old), essence(new))):
        if len(was) != len(now) or likeness(was.of(old), now.of(new)) < 0.6:
            del old[was.start : was.end], new[now.start : now.end]
    return sum(indent_of(one) == indent_of(other) for one, other in zip(old, new, strict=True))


def _only_first_line_lost(code: Sequence[str], base: str, unit: str) -> bool:
    """A server that trims the reply takes the first line's indentation and leaves the others'."""
    rest = [line for line in code[1:] if line.strip()]
    goes_on = re.search(r"(?:[(\[,\\=+|&]|=>)\s*$", code[0]) or rest[0].lstrip().startswith(".")
    deeper = opens_block(code[0]) or goes_on
    widths = [_width(indent_of(line)) for line in rest]
    if min(widths) < _width(base):
        return False
    if is_closer(rest[-1]) and widths[-1] == _width(base):
        return True
    return widths[0] == _width(base + unit if deeper else base)


def _width(indent: str) -> int:
    return len(indent.expandtabs(4))


def _indents_for_new_code(code: Sequence[str], source: Source, span: Span) -> list[str]:
    above = next((line for line in reversed(source.lines[: span.start]) if line.strip()), "")
    below = next((line for line in source.lines[span.end :] if line.strip()), "")
    unit = indent_unit(source.lines) or "    "
    deepest = indent_of(above) + unit if opens_block(above) else indent_of(above)
    if opens_block(above) or (below and is_closer(below)):
        likely = max(deepest, indent_of(below), key=len)
    elif len(indent_of(below)) < len(indent_of(code[0])) <= len(deepest):
        likely = indent_of(code[0])  # Where a block ends without a mark, the model's word counts.
    else:
        likely = indent_of(below)
    where_the_cursor_is = span.of(source.lines)[:1]
    return list(dict.fromkeys([*filter(None, where_the_cursor_is), likely, deepest]))
