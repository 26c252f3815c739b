"""What a user does to lessons. Each act is an Observation, so a rebuild keeps it. All block."""

from collections.abc import Sequence

from pydantic import JsonValue, ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.learning import shared
from tacit_ls.learning.book import Essence
from tacit_ls.learning.given import Given
from tacit_ls.learning.lesson import Lesson
from tacit_ls.learning.library import Library
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import PLACEHOLDER, Mask

_SHORTEST_ID = 4


class Decisions:
    def __init__(self, library: Library) -> None:
        self._library = library

    def find(self, id: str) -> Lesson:
        """The start of an id will do."""
        id = id.strip().lower()
        found = self._library.lessons(id) if len(id) >= _SHORTEST_ID else []
        if len(found) != 1:
            what = "more than one lesson" if found else "no lesson"
            raise TacitError(
                "unknown_lesson", f"There is {what} {id!r} here. `tacit lessons` lists their ids."
            )
        return found[0]

    def add(self, mask: Mask, **content: str) -> Given:
        if not any(each.strip() for each in content.values()):
            raise TacitError("bad_lesson", 'Say what to remember, as in "Remember: we use pytest".')
        if any(mask.hide(each) != each or PLACEHOLDER.search(each) for each in content.values()):
            raise TacitError(
                "bad_lesson", "That holds a secret, and a lesson may not. Say it without."
            )
        try:
            given = Given.model_validate(content)
        except ValidationError as invalid:
            raise TacitError(
                "bad_lesson", f"That is no lesson: {shared.explain(invalid)}."
            ) from None
        self._library.record(_with_content("noted", given, "you"), _about("unmuted", given.id))
        return given

    def propose(self, lessons: Sequence[Given]) -> None:
        known = self._library.catch_up().given
        self._library.record(
            *(
                _with_content("proposed", each, "history")
                for each in lessons
                if each.id not in known
            )
        )

    def approve(self, id: str) -> None:
        """Its content is recorded too, so the approval is of that and nothing later."""
        id = self.find(id).id
        offered = self._library.book.offered.get(id)
        content = [_with_content("proposed", offered, "repository")] if offered else []
        self._library.record(*content, _about("approved", id), _about("unmuted", id))

    def mute(self, id: str) -> None:
        self._decide("muted", id)

    def unmute(self, id: str) -> None:
        self._decide("unmuted", id)

    def exclude(self, id: str, folder: str) -> None:
        self._decide("excluded", id, folder=folder)

    def announce(self, rewrites: Sequence[Rewrite]) -> None:
        self._library.record(*(_about("announced", each.id, each) for each in rewrites))

    def shareable(self, id: str) -> Given:
        lesson, book = self.find(id), self._library.book
        if lesson.id in book.given:
            return book.given[lesson.id][0]
        if lesson.kind in ("note", "convention"):
            return Given(
                note=f"In {lesson.language}: {lesson.text}" if lesson.language else lesson.text
            )
        rewrite = self._rewrite(lesson.id)
        if rewrite and (given := Given.of(rewrite)):
            return given
        why = (
            "cannot be written as a pattern that reads back the same"
            if rewrite
            else "is one example of your own code"
        )
        raise TacitError(
            "bad_lesson", f'Lesson {lesson.id} {why}. Put it in words: tacit lessons add "..."'
        )

    def _decide(self, kind: str, id: str, **details: JsonValue) -> None:
        id = self.find(id).id
        self._library.record(_about(kind, id, self._rewrite(id), **details))

    def _rewrite(self, id: str) -> Rewrite | None:
        return next((each for each in self._library.book.rewrites if each.id == id), None)


def _about(kind: str, id: str, rewrite: Rewrite | None = None, **details: JsonValue) -> Observation:
    if rewrite:
        details["essence"] = Essence.of(rewrite).written()
    return Observation(kind=kind, details={"lesson": id, **details})


def _with_content(kind: str, given: Given, origin: str) -> Observation:
    return _about(
        kind,
        given.id,
        None,
        content=given.model_dump(mode="json", exclude_defaults=True),
        origin=origin,
    )
