"""Taking a change back out of a text that has been typed in since."""

import re
from collections.abc import Sequence
from itertools import pairwise

from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import (
    Edit,
    LineEdit,
    apply_line_edits,
    common_edges,
    diff_lines,
    diff_text,
    differences,
    lines_with_breaks,
)

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)


def taken_back(before: Document, after: Document, now: Document) -> list[Edit] | None:
    """Edits to `now` that undo what turned `before` into `after`. None if typing would be lost.

    Lines come back with the very breaks that they had.
    """
    # With one more break, the last line is like any other.
    end = before.line_break
    if end == "\n" and any(each.text.endswith("\r") for each in (before, after, now)):
        end = "\r\n"
    old, ours, theirs = (lines_with_breaks(each.text + end) for each in (before, after, now))
    places = _places(ours, theirs)
    undoing: list[LineEdit] = []
    for edit in diff_lines(ours, old):
        moved = _moved(edit, ours, theirs, places)
        if moved is None:
            return None
        undoing += moved
    restored = _joined(apply_line_edits(theirs, undoing)).removesuffix(end)
    return [part for edit in diff_text(now.text, restored) for part in _trimmed(now.text, edit)]


def _joined(lines: Sequence[str]) -> str:
    """A bare CR that came to stand before an LF would make one line break of two."""
    return "".join(
        f"{line}\n" if line.endswith("\r") and following == "\n" else line
        for line, following in pairwise([*lines, ""])
    )


def _places(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each line is now, changed or not. A deleted one is left out."""
    places: dict[int, int] = {}
    done = Span(0, 0)
    end = Span(len(old), len(old)), Span(len(new), len(new))
    for was, now in (*differences(old, new), end):
        places |= {line: line + now.start - was.start for line in range(done.end, was.start)}
        places |= dict(zip(was, now, strict=False))
        done = was
    return places


def _moved(
    edit: LineEdit, ours: Sequence[str], theirs: Sequence[str], places: dict[int, int]
) -> list[LineEdit] | None:
    """Line by line, so that a line typed between two of ours stays."""
    span = edit.span
    if not span:
        above = (places[line] + 1 for line in reversed(range(span.start)) if line in places)
        return [edit.moved(next(above, 0) - span.start)]
    if any(line not in places for line in span):
        return None
    wanted: list[tuple[str, ...]] = [edit.lines, *[()] * (len(span) - 1)]
    if len(span) == len(edit.lines):
        wanted = [(each,) for each in edit.lines]
    moved = []
    for line, lines in zip(span, wanted, strict=True):
        at = places[line]
        if theirs[at] != ours[line]:
            merged = len(span) == len(edit.lines) and _merged(ours[line], lines[0], theirs[at])
            if not merged:
                return None
            lines = (merged,)
        moved.append(LineEdit(Span(at, at + 1), lines))
    return moved


def _merged(base: str, one: str, other: str) -> str | None:
    """A line with two changes, if they are to different words of it."""
    tokens = _TOKEN.findall(base)
    first, second = (diff_lines(tokens, _TOKEN.findall(each)) for each in (one, other))
    second = [each for each in second if each not in first]
    if any(a.span.overlaps(b.span) or a.span == b.span for a in first for b in second):
        return None
    return "".join(apply_line_edits(tokens, [*first, *second]))


def _trimmed(text: str, edit: Edit) -> list[Edit]:
    """No edit may end between the two characters of a line break."""
    old, new = lines_with_breaks(text[edit.start : edit.end]), lines_with_breaks(edit.text)
    if [*map(_break_of, old)] != [*map(_break_of, new)]:
        return [edit]
    edits, start = [], edit.start
    for was, now in zip(old, new, strict=True):
        head, tail = common_edges(was, now)
        edits.append(Edit(start + head, start + len(was) - tail, now[head : len(now) - tail]))
        start += len(was)
    return edits


def _break_of(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
