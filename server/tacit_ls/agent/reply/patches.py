"""Replies that describe a change: search and replace blocks, and unified diffs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tacit_ls.agent.reply.blocks import Block
from tacit_ls.agent.reply.layout import indented
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span, filled_span, split_lines, without_blank_edges
from tacit_ls.text.edits import LineEdit, apply_line_edits, diff_lines
from tacit_ls.text.indent import first_indent, indent_of, shift
from tacit_ls.text.likeness import essence

_SEARCH = re.compile(r"\s*(?:<{4,9}|-{5,9}) ?(?:SEARCH|ORIGINAL|FIND)>?\s*", re.IGNORECASE)
_DIVIDER = re.compile(r"\s*={5,9}\s*")
_REPLACE = re.compile(r"\s*(?:>{4,9}|\+{5,9}) ?(?:REPLACE|UPDATED)\s*", re.IGNORECASE)
_HUNK = re.compile(r"@@(?:$|.* @@)")
_DIFF_HEADER = re.compile(r"diff --git |index \w+\.\.|\*\*\* (?:Begin|End|Update) |\\ No newline")


@dataclass
class Patch:
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)


def find_patches(lines: Sequence[str], blocks: Sequence[Block], source: Source) -> list[Patch]:
    """Empty for a reply that is plain code."""
    if any(map(_SEARCH.fullmatch, lines)) and not any(map(_SEARCH.fullmatch, source.lines)):
        return list(_search_and_replace(lines))
    if source.extension in ("diff", "patch") or any(
        line.startswith("@@ -") for line in source.lines
    ):
        return []
    bodies = [block for block in blocks if block.is_fenced] or [Block(list(lines))]
    diffs = [block for block in bodies if _is_diff(block, source)]
    return [patch for block in diffs for patch in _hunks(block.lines, source)]


def apply_patches(patches: Sequence[Patch], source: Source, reach: Span) -> list[LineEdit]:
    """Every patch must match exactly one place, and a place in `reach` wins over any other."""
    lines = list(source.lines)
    for patch in patches:
        edit = _locate(patch, lines, reach, source)
        growth = len(edit.lines) - len(edit.span)
        if edit.span.end <= reach.start and edit.span:
            reach = reach.moved(growth)
        elif edit.span.start <= reach.end:
            reach = Span(reach.start, reach.end + growth)
        lines = apply_line_edits(lines, [edit])
    return diff_lines(source.lines, lines)


def _search_and_replace(lines: Sequence[str]) -> Iterator[Patch]:
    patch, side = None, None
    for line in lines:
        if patch is None or side is None:
            if _SEARCH.fullmatch(line):
                patch = Patch()
                side = patch.old
            elif _REPLACE.fullmatch(line):
                raise Refusal("bad_patch", "a REPLACE mark has no SEARCH above it")
        elif _DIVIDER.fullmatch(line) and side is patch.old:
            side = patch.new
        elif _REPLACE.fullmatch(line) and side is patch.new:
            yield patch
            patch = None
        elif any(mark.fullmatch(line) for mark in (_SEARCH, _DIVIDER, _REPLACE)):
            raise Refusal("bad_patch", "the marks of a search and replace block are out of order")
        else:
            side.append(line)
    if patch is not None:
        raise Refusal("bad_patch", "a search and replace block is not finished")


def _is_diff(block: Block, source: Source) -> bool:
    lines = block.lines
    has_files = any(line.startswith("--- ") for line in lines) and any(
        line.startswith("+++ ") for line in lines
    )
    if has_files or any(_HUNK.match(line) for line in lines):
        return True
    if block.label in ("diff", "patch", "udiff"):
        return any(line.startswith(("+", "-")) for line in lines)
    # Unlabelled, it may be a YAML list or a formula, unless it removes lines that the file has.
    known = set(essence(source.lines))
    removed = [line for line in lines if line.startswith("-")]
    return (
        any(line.startswith("+") for line in lines)
        and bool(removed)
        and all(line[1:].strip() in known and line.strip() not in known for line in removed)
    )


def _hunks(lines: Sequence[str], source: Source) -> list[Patch]:
    """Line numbers are ignored: models get them wrong."""
    marked = [number for number, line in enumerate(lines) if line.startswith(("+", "-", "@@"))]
    known = set(essence(source.lines))
    patches = [Patch()]
    for number, line in enumerate(lines):
        follows = lines[number + 1] if number + 1 < len(lines) else ""
        if line.startswith("+++ ") and number and lines[number - 1].startswith("--- "):
            _require_this_file(line[4:], source)
        elif line.startswith("@@") or (line.startswith("--- ") and follows.startswith("+++ ")):
            patches.append(Patch())
        elif line.startswith(("-", "+")):
            (patches[-1].old if line[0] == "-" else patches[-1].new).append(line[1:])
        elif not _DIFF_HEADER.match(line):
            is_prose = line[:1].strip() and line.strip() not in known
            if is_prose and number > marked[-1]:
                break
            if not (is_prose and number < marked[0]):
                patches[-1].old.append(line.removeprefix(" "))
                patches[-1].new.append(line.removeprefix(" "))
    return [patch for patch in patches if patch.old != patch.new]


def _require_this_file(header: str, source: Source) -> None:
    name = header.split("\t")[0].strip().rpartition("/")[2]
    is_a_real_name = "." in name and not re.match(r"file|new|modified|after|updated", name)
    if is_a_real_name and "." in source.name and name != source.name.rpartition("/")[2]:
        raise Refusal("outside_target", f"the diff is for {name}, not {source.name}")


def _locate(patch: Patch, lines: list[str], reach: Span, source: Source) -> LineEdit:
    old, new = patch.old, patch.new
    while old and new and not old[-1].strip() and not new[-1].strip():
        old, new = old[:-1], new[:-1]
    while old and new and not old[0].strip() and not new[0].strip():
        old, new = old[1:], new[1:]
    if not essence(old):
        if filled_span(reach.of(lines)):
            raise Refusal("bad_patch", "a patch does not say which lines it changes")
        return LineEdit(reach, tuple(new))

    exact = [LineEdit(span, tuple(new)) for span in _runs(lines, old, loosely=False)]
    loose = [_refitted(old, new, span, lines, source) for span in _runs(lines, old, loosely=True)]
    partial = list(_within_lines(old, new, lines, reach))
    # Inside the Target, then partly in it, then anywhere.
    for is_wanted in (reach.covers, reach.overlaps, bool):
        for candidates in (exact, loose, partial):
            found = [edit for edit in candidates if is_wanted(edit.span)]
            if len(found) > 1:
                raise Refusal("bad_patch", f"`{essence(old)[0]}` matches in several places")
            if found:
                return found[0]
    raise Refusal(
        "bad_patch", f"the lines to replace, from `{essence(old)[0]}`, are not in the code"
    )


def _runs(lines: Sequence[str], wanted: Sequence[str], *, loosely: bool) -> list[Span]:
    """Where `wanted` stands. Loosely, neither indentation nor blank lines count."""
    if loosely:
        counted = [number for number, line in enumerate(lines) if line.strip()]
        have, want = essence(lines), essence(wanted)
    else:
        counted = list(range(len(lines)))
        have, want = [line.rstrip() for line in lines], [line.rstrip() for line in wanted]
    return [
        Span(counted[at], counted[at + len(want) - 1] + 1)
        for at, line in enumerate(have)
        if line == want[0] and have[at : at + len(want)] == want
    ]


def _refitted(
    old: list[str], new: list[str], span: Span, lines: list[str], source: Source
) -> LineEdit:
    """The patch has the right lines at the wrong indentation, and its new lines the same fault."""
    found, new = span.of(lines), without_blank_edges(new)
    if not new:
        return LineEdit(span, ())
    if first_indent(new) == first_indent(old):
        anchored = indented(new, source, first_indent(found), found)
    elif first_indent(new) == first_indent(found):
        anchored = new
    else:  # The new lines start at another depth, so the first old line anchors them.
        anchor = without_blank_edges(old)[0]
        anchored = indented([anchor, *new], source, first_indent(found), found)[1:]
    return LineEdit(span, tuple(anchored))


def _within_lines(
    old: list[str], new: list[str], lines: list[str], reach: Span
) -> Iterator[LineEdit]:
    """A search for part of one line."""
    if len(old) != 1:
        return
    part = re.escape(old[0].strip())
    whole_words = re.compile(rf"(?:(?<!\w)|(?!\w)){part}(?:(?!\w)|(?<!\w))")
    for number in reach:
        line = lines[number]
        for match in whole_words.finditer(line):
            rest = [shift(each, first_indent(new), indent_of(line)) for each in new]
            text = line[: match.start()] + "\n".join(rest).strip() + line[match.end() :]
            yield LineEdit(Span(number, number + 1), tuple(split_lines(text)))
