"""A proposal that the user changed before accepting it."""

from tacit_ls.errors import TacitError
from tacit_ls.review.suggestion import Hunk, Suggestion
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, split_lines
from tacit_ls.text.edits import diff_lines
from tacit_ls.text.likeness import essence


def hunks_as_edited(suggestion: Suggestion, text: str) -> list[Hunk]:
    """`text` is the Target's new text, or the whole file's as a diff view shows it."""
    lines, base, change = split_lines(text), suggestion.base.document.lines, suggestion.change
    span, imports = change.span, [hunk for hunk in suggestion.hunks if hunk.is_import]
    below = base[span.end :]
    with_imports = Change(Span(span.start, len(base)), (), change.imports).applied_to(base)
    for above, kept in ((with_imports, imports), (base[: span.start], [])):
        end = len(lines) - len(below)
        is_whole_file = lines[: len(above)] == above and lines[end:] == below and end >= len(above)
        if is_whole_file and essence([*above, *below]):
            lines, imports = lines[len(above) : end], kept
            break
    else:
        _require_only_the_target(lines, base, span)
    edits = [edit.moved(span.start) for edit in diff_lines(span.of(base), lines)]
    edited = [Hunk(f"edited-{number}", edit) for number, edit in enumerate(edits, start=1)]
    return [*imports, *edited]


def _require_only_the_target(lines: list[str], base: list[str], span: Span) -> None:
    """A whole file that differs outside the Target would otherwise be pasted into it."""
    outside = {*essence(base)} - {*essence(span.of(base))}
    if len(outside) >= 3 and len(outside & {*essence(lines)}) > 0.6 * len(outside):
        message = (
            "`text` changes the file outside the target. Accept first, and edit the rest after."
        )
        raise TacitError("bad_request", message)
