"""Which lessons bear on one request, and how the model is told of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tacit_ls.agent import prompts
from tacit_ls.assistant.lessons.rewriting import rewrite_change
from tacit_ls.learning.book import Book
from tacit_ls.learning.entries import plain, request_key
from tacit_ls.learning.examples import Likeness, Recallable
from tacit_ls.learning.lesson import describe
from tacit_ls.learning.library import Library
from tacit_ls.learning.recall import MOST, Query
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.logs import log_failure
from tacit_ls.model.messages import Model
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.suggestion import Influence
from tacit_ls.settings.schema import LessonKind
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import join_lines
from tacit_ls.text.likeness import words

_MOST_PROCEDURES = 8
_NEGATED = re.compile(
    r"(?i)(?:\b(?:not|never|without|avoid|instead of|rather than)|n't)(?: \w+)?(?: \S+)?"
)
# "Print the total" says what to do, and "use print" says how.
_SAYS_HOW = re.compile(r"(?i)`[^`]+`|[\w.]+\(|\b(?:use|using|keep|with)(?: \w+)? [\w.]+")


@dataclass(frozen=True)
class Advice:
    """What memory has to say about one request."""

    book: Book
    kinds: frozenset[LessonKind]
    path: str = ""
    language: str = ""
    recalled: Sequence[Recallable] = ()
    rejected: Sequence[str] = ()
    """Earlier answers to this same request."""
    is_paused: bool = False
    skipped: tuple[str, ...] = ()
    only: frozenset[str] | None = None
    """The rewrites that may apply, if not all."""
    instruction: str = ""
    is_refinement: bool = False
    likeness: Likeness | None = None
    """The request's."""

    def recalling(
        self, library: Library, target: str, vector: list[float] | None = None
    ) -> "Advice":
        """With the examples, notes and rejections nearest to this request. This blocks."""
        likeness = Likeness.of(self.instruction, target, self.language)
        query = Query(family_of(self.language), likeness, vector)
        request = request_key(self.path, target, self.instruction)
        recalled, rejected = library.recall(query, self.path, request)
        return replace(self, recalled=recalled, rejected=rejected, likeness=likeness)

    def suited_to(self, model: Model) -> "Advice":
        """A tiny model copies an example's strings too, so it sees none that a rewrite covers."""
        if not model.is_tiny or "rewrites" not in self.kinds:
            return self
        needed = [each for each in self.recalled if each.source not in self.book.covered]
        return replace(self, recalled=needed)

    def for_the_prompt(self) -> list[tuple[str, Influence | None]]:
        """What changes least comes first, for the server's prefix cache."""
        said: list[tuple[str, Influence | None]] = []
        for id, given in self.book.everywhere.items():
            if given.note:
                said.append((prompts.rule(given.note), Influence(id, "note", given.note)))
        for id in self._team_notes():
            note = self.book.team[id].note
            said.append((prompts.rule(note), Influence(id, "note", note)))
        for convention in self.book.conventions:
            if convention.language == family_of(self.language):
                influence = Influence(
                    convention.id, "convention", convention.text, len(convention.evidence)
                )
                said.append((prompts.rule(convention.text), influence))
        for each in sorted(self.recalled, key=lambda each: each.kind != "note"):
            text = (
                prompts.rule(each.text, each.request)
                if each.text
                else prompts.example(each.before, each.after)
            )
            said.append((text, Influence(each.id, each.kind, describe(each).text, 1)))
        wanted = [(text, each) for text, each in said if each and self._wants(each.id, each.kind)]
        return [*wanted, *((prompts.rejected(each), None) for each in self.rejected[-1:])]

    def procedures(self) -> list[str]:
        """For the agent alone."""
        wanted = [each for each in self.book.procedures if self._wants(each.id, "note")]
        return [prompts.rule(each.text) for each in wanted[-_MOST_PROCEDURES:]]

    def was_rejected(self, source: Source, mask: Mask, change: Change) -> bool:
        versions = (change, self.rewrite(source, change)[0]) if self.rejected else ()
        return any(plain(mask.hide(join_lines(each.lines))) in self.rejected for each in versions)

    def rewrite(self, source: Source, change: Change) -> tuple[Change, list[Influence]]:
        """A fault in a rule must not cost the user the model's own change."""
        try:
            return rewrite_change(source, change, self.book.rulebook, self.path, self._may_apply)
        except (LookupError, ValueError, RecursionError) as error:
            log_failure("rewriting.failed", error)
            return change, []

    def _team_notes(self) -> list[str]:
        """The nearest and then the latest, in an order that no request changes."""
        notes, asked = self.book.team_notes, self.likeness or Likeness()
        shown = {each.id for each in self.recalled}
        wanted = [id for id in notes if id not in shown and self._wants(id, "note")]
        nearest = {*sorted(wanted, key=lambda id: asked.to(notes[id]))[-MOST:]}
        return [id for id in wanted if id in nearest]

    def _wants(self, id: str, kind: str) -> bool:
        return f"{kind}s" in self.kinds and id not in self.skipped and self.book.acts(id, self.path)

    def _may_apply(self, rewrite: Rewrite) -> bool:
        """The user's words outrank their habit."""
        names = {each for each in rewrite.removes if each.isidentifier()}
        said = _NEGATED.sub("", self.instruction)
        asked = words([said] if self.is_refinement else _SAYS_HOW.findall(said))
        is_asked_for = (
            bool(names) and max(sorted(names), key=len) in asked and not rewrite.adds & asked
        )
        is_allowed = self.only is None or rewrite.id in self.only
        return is_allowed and self._wants(rewrite.id, "rewrite") and not is_asked_for
