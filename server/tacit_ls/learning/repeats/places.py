"""The places for a Repeat in one file, followed through typing."""

from dataclasses import dataclass

from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.rough import Difference


@dataclass(frozen=True)
class Spot:
    """A place for the change, in its file as that is now."""

    document: Document
    edit: LineEdit

    @property
    def span(self) -> Span:
        return self.edit.span


class Places:
    def __init__(self, then: Document, edits: list[LineEdit]) -> None:
        self.then, self._edits = then, edits
        self._last = then, [Spot(then, each) for each in edits]

    def in_text(self, now: Document) -> list[Spot]:
        """Those whose lines are still as they were."""
        document, spots = self._last
        if now is not document:
            spots = self._followed_to(now)
            self._last = now, spots
        return spots

    def _followed_to(self, now: Document) -> list[Spot]:
        difference = Difference.exact(self.then, now)
        return [
            Spot(now, each.moved(difference.forwards(each.span.start) - each.span.start))
            for each in self._edits
            if not any(was.overlaps(each.span) for was, _ in difference.places)
        ]
