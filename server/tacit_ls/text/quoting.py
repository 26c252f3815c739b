"""Replacing text that a model has quoted from a file, perhaps not to the letter."""

from difflib import get_close_matches

from tacit_ls.errors import TacitError
from tacit_ls.text.document import LINE_BREAK, Document, Span, split_lines, without_blank_edges
from tacit_ls.text.edits import Edit, LineEdit, apply_edits, to_edit
from tacit_ls.text.indent import first_indent, shift


def replace_quoted(text: str, old: str, new: str, *, everywhere: bool) -> str:
    document = Document("", text)
    old, new = (LINE_BREAK.sub(document.line_break, each) for each in (old, new))
    edits = _exact(text, old, new) or _but_for_indentation(document, old, new)
    if not edits:
        raise TacitError("no_match", f"`old` is not in the file.{_nearest(document, old)}")
    if len(edits) > 1 and not everywhere:
        lines = ", ".join(str(len(LINE_BREAK.split(text[: each.start]))) for each in edits[:10])
        raise TacitError(
            "no_match",
            f"`old` is in {len(edits)} places (lines {lines}), so nothing was changed. "
            "Quote more around the one you mean, or set `all` to true.",
        )
    return apply_edits(text, edits)


def _exact(text: str, old: str, new: str) -> list[Edit]:
    edits: list[Edit] = []
    while (at := text.find(old, edits[-1].end if edits else 0)) >= 0:
        edits.append(Edit(at, at + len(old), new))
    return edits


def _but_for_indentation(document: Document, old: str, new: str) -> list[Edit]:
    """Whole lines, all of them off by the same amount. The new ones are moved as far."""
    wanted, lines = without_blank_edges(split_lines(old)), document.lines
    edits: list[Edit] = []
    for start in (
        at for at, line in enumerate(lines) if wanted and line.strip() == wanted[0].strip()
    ):
        span = Span(start, start + len(wanted))
        depths = first_indent(wanted), first_indent(span.of(lines))
        is_there = [shift(each, *depths).rstrip() for each in wanted] == [
            each.rstrip() for each in span.of(lines)
        ]
        if is_there and not (edits and edits[-1].end > document.start_of(start)):
            moved = (shift(each, *depths) for each in without_blank_edges(split_lines(new)))
            edits.append(to_edit(document, LineEdit(span, tuple(moved))))
    return edits


def _nearest(document: Document, old: str) -> str:
    wanted = without_blank_edges(split_lines(old))
    stripped = [each.strip()[:200] for each in document.lines[:20_000]]
    close = get_close_matches(wanted[0].strip()[:200], stripped, n=1) if wanted else []
    if not close:
        return " Read the file again, and quote it exactly."
    start = stripped.index(close[0])
    return " The nearest is:\n" + "\n".join(document.lines[start : start + min(len(wanted), 20)])
