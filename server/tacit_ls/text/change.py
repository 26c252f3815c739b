"""A change to one file, before anyone has been asked about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import Edit, LineEdit, apply_edits, apply_line_edits, diff_lines

Kind = Literal["edit", "create", "delete", "move"]


@dataclass(frozen=True)
class FileChange:
    """As an editor is asked to make it."""

    document: Document
    edits: tuple[Edit, ...]
    kind: Kind = "edit"
    new_uri: str | None = None

    @property
    def text(self) -> str:
        return apply_edits(self.document.text, self.edits)

    @property
    def is_reported(self) -> bool:
        """Whether an editor that makes it will tell us of a change to an open buffer."""
        return self.kind == "edit" and bool(self.edits) and self.document.version is not None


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
