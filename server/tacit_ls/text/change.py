"""A change to one file, before anyone has been asked about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.text.document import Span
from tacit_ls.text.edits import LineEdit, apply_line_edits, diff_lines


@dataclass(frozen=True)
class Change:
    span: Span
    """The lines that it replaces. Nothing else in the file changes, imports aside."""
    lines: tuple[str, ...]
    imports: tuple[LineEdit, ...] = ()
    warnings: tuple[str, ...] = ()

    def applied_to(self, lines: Sequence[str]) -> list[str]:
        return apply_line_edits(lines, [*self.imports, LineEdit(self.span, self.lines)])

    def edits_in(self, lines: Sequence[str]) -> list[LineEdit]:
        """The runs of lines within the span that really differ."""
        edits = diff_lines(self.span.of(lines), self.lines)
        return [edit.moved(self.span.start) for edit in edits]
