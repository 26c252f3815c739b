"""The one place that converts between an editor's columns and ours."""

from bisect import bisect_right
from enum import StrEnum

from tacit_ls.text.document import Document, Position


class Columns(StrEnum):
    """What an editor counts when it names a column."""

    UTF8 = "utf-8"
    UTF16 = "utf-16"
    UTF32 = "utf-32"

    def width(self, text: str) -> int:
        if self is Columns.UTF32 or text.isascii():
            return len(text)
        if self is Columns.UTF8:
            return len(text.encode("utf-8", "surrogatepass"))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2

    def read(self, document: Document, line: int, column: int) -> Position:
        """A column past the line's end, or inside a character, moves back to a real one."""
        text = document.line(line)
        cuts = range(1, min(column, len(text)) + 1)
        return Position(line, bisect_right(cuts, column, key=lambda cut: self.width(text[:cut])))

    def write(self, document: Document, offset: int) -> tuple[int, int]:
        line = bisect_right(document.line_starts, offset) - 1
        return line, self.width(document.text[document.start_of(line) : offset])
