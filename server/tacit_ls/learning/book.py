"""A repository's lessons at one moment, with what the user has decided about each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from pydantic import JsonValue

from tacit_ls.learning.conventions import Convention
from tacit_ls.learning.entries import CONVENTION, DECISION, PROCEDURE, REWRITE, Decision, decode
from tacit_ls.learning.examples import Likeness, Recallable
from tacit_ls.learning.given import Given
from tacit_ls.learning.ids import mark
from tacit_ls.learning.learner import rewrite_in
from tacit_ls.learning.procedures import Procedure
from tacit_ls.learning.rewrites.applying import Rulebook
from tacit_ls.learning.rewrites.finding import without_repeats
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.memory.index import Entries

Standing = Literal["active", "proposed", "muted", "withdrawn"]


@dataclass(frozen=True)
class Essence:
    """What a rule takes out and puts in. It names a habit however wide its rule has grown.

    It holds marks and no code, so it can outlive evidence that was forgotten.
    """

    language: str
    went: frozenset[str]
    came: frozenset[str]

    @classmethod
    def of(cls, rewrite: Rewrite) -> "Essence":
        went = rewrite.removes if rewrite.removes or rewrite.adds else rewrite.before.fixed
        return cls(rewrite.language, _marks(went), _marks(rewrite.adds))

    @classmethod
    def read(cls, decision: Decision) -> "Essence | None":
        match decision.details.get("essence"):
            case [str(language), list(went), list(came)]:
                return cls(language, frozenset(map(str, went)), frozenset(map(str, came)))
        return None

    def written(self) -> JsonValue:
        return [self.language, [*sorted(self.went)], [*sorted(self.came)]]

    def is_shown_by(self, example: Recallable) -> bool:
        has_any = bool(self.went or self.came) and self.language == example.language
        return has_any and self.went <= example.went and self.came <= example.came


def _marks(tokens: frozenset[str]) -> frozenset[str]:
    return frozenset(map(mark, tokens - set(".()")))


@dataclass(frozen=True)
class Book:
    learned: Sequence[Rewrite] = ()
    conventions: Sequence[Convention] = ()
    decisions: Sequence[Decision] = ()
    """Oldest first."""
    offered: Mapping[str, Given] = field(default_factory=dict)
    """In the repository's own file, approved or not."""
    everywhere: Mapping[str, Given] = field(default_factory=dict)
    procedures: Sequence[Procedure] = ()
    """Oldest first."""
    team: Mapping[str, Given] = field(default_factory=dict)
    """Active on the team server. Oldest first."""

    @classmethod
    def read(
        cls,
        entries: Entries | None,
        offered: Iterable[Given],
        everywhere: Iterable[Given],
        team: Iterable[Given] = (),
    ) -> "Book":
        bodies = {
            kind: [each.body for each in reversed(entries.of_kind(kind))] if entries else []
            for kind in (REWRITE, CONVENTION, DECISION, PROCEDURE)
        }
        return cls(
            [rewrite_in(each) for each in bodies[REWRITE]],
            [decode(Convention, each) for each in bodies[CONVENTION]],
            [decode(Decision, each) for each in bodies[DECISION]],
            {each.id: each for each in offered},
            {each.id: each for each in everywhere},
            [decode(Procedure, each) for each in bodies[PROCEDURE]],
            {each.id: each for each in team},
        )

    @cached_property
    def given(self) -> dict[str, tuple[Given, str]]:
        """Each with where it came from."""
        found = {id: (each, "repository") for id, each in self.offered.items()}
        for each in self.decisions:
            if each.kind in ("noted", "proposed"):
                origin = str(each.details.get("origin", "you"))
                found[each.lesson] = Given.model_validate(each.details["content"]), origin
        for id, given in self.team.items():
            if id not in found or found[id][1] != "you":
                found[id] = given, "team"
        return found | {id: (each, "everywhere") for id, each in self.everywhere.items()}

    @cached_property
    def rewrites(self) -> list[Rewrite]:
        """A given rule that the user's own corrections also made is left out."""
        own = without_repeats(each for each in self.learned if each.evidence)
        known = {each.key for each in own}
        judged = {each.id: each for each in self.learned if not each.evidence}
        given = (
            judged.get(id) or each.rewrite()
            for id, (each, _) in self.given.items()
            if not each.note
        )
        return [*own, *(each for each in given if each.key not in known)]

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(each for each in self.rewrites if self.standing(each.id) == "active")

    @cached_property
    def awaiting_approval(self) -> dict[str, Given]:
        listed = {each.id for each in self.rewrites}
        return {
            id: each
            for id, (each, _) in self.given.items()
            if (each.note or id in listed) and self.standing(id) == "proposed"
        }

    @cached_property
    def covered(self) -> frozenset[str]:
        """The Episodes whose correction an active rewrite makes."""
        return frozenset(
            key for each in self.rewrites if each.state == "active" for key in each.evidence
        )

    @cached_property
    def team_notes(self) -> dict[str, Likeness]:
        return {
            id: Likeness.of(each.note)
            for id, each in self.team.items()
            if each.note and self.given[id][1] == "team"
        }

    def standing(self, id: str) -> Standing:
        if self._latest(id, "muted", "unmuted") == "muted":
            return "muted"
        _, origin = self.given.get(id, (None, "you"))
        if origin == "repository" and id not in self.offered:
            return "withdrawn"
        needs_approval = origin in ("repository", "history")
        return "proposed" if needs_approval and not self._latest(id, "approved") else "active"

    def is_announced(self, id: str) -> bool:
        return bool(self._latest(id, "announced"))

    def folders_without(self, id: str) -> list[str]:
        folders: list[str] = []
        for each in self._about.get(id, ()):
            if each.kind == "unmuted":
                folders.clear()
            elif each.kind == "excluded":
                folders.append(str(each.details.get("folder", "")))
        return folders

    def acts(self, id: str, path: str) -> bool:
        here = path.rpartition("/")[0]
        # The root stands for its own files only, or "not in this folder" there would mean "never".
        return self.standing(id) == "active" and not any(
            here == folder or path.startswith(f"{folder}/") for folder in self.folders_without(id)
        )

    def may_show(self, lesson: Recallable, path: str) -> bool:
        """An example is silent wherever the rule or the convention that it shows is."""
        if not all(self.acts(id, path) for id in (lesson.id, *lesson.conventions)):
            return False
        return not any(
            (lesson.source in rewrite.evidence or essence.is_shown_by(lesson))
            and (rewrite.state == "retired" or not self.acts(rewrite.id, path))
            for rewrite, essence in self._held_back
        )

    @cached_property
    def _held_back(self) -> list[tuple[Rewrite, Essence]]:
        return [
            (each, self._essences[each.id])
            for each in self.rewrites
            if each.state == "retired"
            or self.standing(each.id) == "muted"
            or self.folders_without(each.id)
        ]

    @cached_property
    def _essences(self) -> dict[str, Essence]:
        return {each.id: Essence.of(each) for each in self.rewrites}

    @cached_property
    def _about(self) -> dict[str, list[Decision]]:
        """A decision also holds for the same habit learned again under another id."""
        kin: dict[Essence | None, set[str]] = {}
        for id, essence in self._essences.items():
            kin.setdefault(essence, set()).add(id)
        about: dict[str, list[Decision]] = {}
        for each in self.decisions:
            for id in {each.lesson, *kin.get(Essence.read(each), ())}:
                about.setdefault(id, []).append(each)
        return about

    def _latest(self, id: str, *kinds: str) -> str | None:
        return next(
            (each.kind for each in reversed(self._about.get(id, ())) if each.kind in kinds), None
        )
