"""An Episode: what a model wrote in one place, and what that last became."""

from dataclasses import dataclass
from functools import cached_property

from tacit_ls.learning.rewrites.finding import families_of
from tacit_ls.learning.rewrites.rewrite import family_of
from tacit_ls.learning.rewrites.swaps import Swap, find_swaps
from tacit_ls.memory.observation import Observation
from tacit_ls.syntax.languages import language_called
from tacit_ls.syntax.trees import Branch, Tree
from tacit_ls.text.document import Span, split_lines
from tacit_ls.text.edits import written_lines

_MOST_LINES = 1000


@dataclass(frozen=True)
class Episode:
    key: str
    """The first Suggestion for the place. Refining it and saving again make no new evidence."""
    time: str
    path: str
    language: str
    instruction: str
    above: str
    below: str
    target: str
    written: str
    shown: str
    """`written`, after Tacit's own rewrites."""
    final: str
    is_corrected: bool
    imports: tuple[str, ...] = ()
    added_imports: tuple[str, ...] = ()
    lessons: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """Lessons of which the user said "not this time"."""
    updated: str = ""

    @classmethod
    def of(cls, seen: Observation) -> "Episode":
        shown = seen.shown_text or ""
        return cls(
            key=seen.detail("first") or seen.suggestion or seen.id,
            time=seen.detail("since") or seen.timestamp,
            path=seen.path or "",
            language=seen.language or "",
            instruction=seen.instruction or "",
            above=seen.before or "",
            below=seen.after or "",
            target=seen.target or "",
            written=seen.detail("written") or shown,
            shown=shown,
            final=shown if seen.final_text is None else seen.final_text,
            is_corrected=seen.kind == "corrected",
            imports=seen.listed("file_imports"),
            added_imports=seen.listed("added_imports"),
            lessons=seen.listed("lessons"),
            skipped=seen.listed("skipped"),
            updated=seen.timestamp,
        )

    @property
    def family(self) -> str:
        return family_of(self.language)

    @cached_property
    def span(self) -> Span:
        """Where the model's text is in its tree."""
        start = len(split_lines(self._context[0]))
        return Span(start, start + len(split_lines(self.written)))

    @cached_property
    def trees(self) -> tuple[Tree, Tree, Tree] | None:
        """As written, as shown, and final."""
        language = language_called(self.language)
        if language is None or max(self.written.count("\n"), self.final.count("\n")) > _MOST_LINES:
            return None
        above, below = map(split_lines, self._context)
        texts = (self.written, self.shown, self.final)
        parsed = {
            text: Tree.of([*above, *split_lines(text), *below], language) for text in {*texts}
        }
        written, shown, final = (parsed[text] for text in texts)
        return None if final.has_errors and not written.has_errors else (written, shown, final)

    @cached_property
    def swaps(self) -> list[Swap]:
        """What the user changed in the model's lines. What Tacit changed is no evidence."""
        if self.trees is None or not self.is_corrected:
            return []
        written, shown, final = (tree.root for tree in self.trees)
        ours = {(each.old.outer, each.new.key) for each in find_swaps(written, shown)}
        return [
            each
            for each in find_swaps(written, final)
            if self.is_by_the_model(each.old) and (each.old.outer, each.new.key) not in ours
        ]

    def swaps_in(self, family: str) -> list[tuple[str, Swap]]:
        """Each with this Episode's key, as `find_rewrites` takes them."""
        return [(self.key, each) for each in self.swaps if family in families_of(each, self.family)]

    @property
    def families(self) -> set[str]:
        """Of its Swaps."""
        return {each for swap in self.swaps for each in families_of(swap, self.family)}

    def is_by_the_model(self, branch: Branch) -> bool:
        return any(line - self.span.start in self._by_the_model for line in branch.lines)

    @cached_property
    def _by_the_model(self) -> set[int]:
        return written_lines(split_lines(self.target), split_lines(self.written))

    @cached_property
    def _context(self) -> tuple[str, str]:
        """Above and below. Both are left out if the text parses only without them."""
        language, lines = language_called(self.language), split_lines(self.written)
        if language and (self.above or self.below):
            whole = [*split_lines(self.above), *lines, *split_lines(self.below)]
            if Tree.of(whole, language).has_errors and not Tree.of(lines, language).has_errors:
                return "", ""
        return self.above, self.below
