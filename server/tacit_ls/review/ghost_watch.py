"""Following a completion that was taken, in case the user corrects it."""

from dataclasses import dataclass

from tacit_ls.review.becoming import Became, Version
from tacit_ls.review.ghost import Ghost, solid
from tacit_ls.review.journal import Journal
from tacit_ls.review.suggestion import State, Suggestion
from tacit_ls.review.watch import Doubt, Watch
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import LINE_BREAK, Document, Span

# A Watch compares and parses the whole file at each save, and completions are many.
_MOST_CHARACTERS = 150_000


@dataclass(eq=False)
class GhostWatch(Watch):
    """A completion shares its lines with the user's own typing, which is no correction."""

    taken: str = ""

    def look(
        self,
        now: Document,
        journal: Journal,
        doubted: Doubt | None = None,
        *,
        corrections_only: bool = False,
    ) -> bool:
        """Most are never touched again, and telling that needs no diff."""
        is_untouched = now.text.count(self.taken) >= max(self.then.text.count(self.taken), 1)
        if is_untouched and not self._would_be_news():
            return False
        return super().look(now, journal, doubted, corrections_only=corrections_only)

    def _would_be_news(self) -> bool:
        """That it survived matters only to a lesson that shaped it, or to undo a correction."""
        return (
            self._recorded.kind != "survived" if self._recorded else bool(self.suggestion.lessons)
        )

    def _became(self, now: Source) -> Became | None:
        found = super()._became(now)
        if found is None or found.kind == "lost":
            return found
        is_intact = solid(self.suggestion.mask.hide(self.taken)) in solid(
            "".join(found.span.of(now.lines))
        )
        if found.kind == "corrected" and not is_intact:
            return found
        if found.kind == "undone":  # That rejects nothing, and only takes back what was recorded.
            return found if self._recorded else None
        return Became("survived", found.span, found.version) if self._would_be_news() else None


def watch_taken(ghost: Ghost, now: Document) -> GhostWatch | None:
    if len(now.text) > _MOST_CHARACTERS:
        return None

    def lines_with(text: str) -> list[str]:
        return LINE_BREAK.split(ghost.before + text + ghost.after)

    version = Version(lines_with(""), lines_with(ghost.written), lines_with(ghost.text))
    line = Span(ghost.line, ghost.line + 1)
    suggestion = Suggestion(
        ghost.base,
        Change(line, tuple(version.shown)),
        ghost.origin,
        ghost.mask,
        written=Change(line, tuple(version.written)) if ghost.lessons else None,
        lessons=ghost.lessons,
        id=ghost.id,
    )
    suggestion.decide(suggestion.hunks, State.ACCEPTED)
    span = Span(ghost.line, min(ghost.line + len(version.shown), len(now.lines)))
    return GhostWatch(suggestion, now, span, version, taken=ghost.text)
