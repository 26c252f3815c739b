"""Bringing the Index up to date with the Observations.

Each lesson is worked out afresh from the Episodes that bear on it, never adjusted step by step.
So the order in which they arrived does not matter, and a rebuild gives the same lessons.
"""

import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from pydantic import ValidationError

from tacit_ls.learning import conventions, procedures
from tacit_ls.learning.entries import (
    CONVENTION,
    CORRECTED,
    DECISION,
    DECISIONS,
    EPISODE,
    RECALLABLE,
    REJECTION,
    REWRITE,
    Decision,
    decode,
    encode,
    plain,
    request_key,
    token_mark,
    used_mark,
    word_mark,
)
from tacit_ls.learning.episode import Episode
from tacit_ls.learning.examples import Likeness, Recallable, example_of
from tacit_ls.learning.given import Given
from tacit_ls.learning.ids import mark, short_id
from tacit_ls.learning.rewrites.finding import find_rewrites
from tacit_ls.learning.rewrites.judging import Sighting, judge, sightings
from tacit_ls.learning.rewrites.pattern import Pattern
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.logs import log_failure
from tacit_ls.memory.index import Entries, Entry
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.text.document import Span

KINDS = ("corrected", "survived", "rejected", "task_complete", *DECISIONS)
"""The Observations that teach something."""

# How many Episodes a lesson is worked out from, so that a save costs the same after years.
_FIRST, _LATEST = 8, 60
_REVERSALS = 20
_MOST_SIGHTINGS = 20_000


@dataclass
class _Stale:
    """What the new Observations bear on, and so must be worked out again."""

    marks: set[str] = field(default_factory=set)
    """All that the changed Episodes have or had."""
    families: dict[str, str] = field(default_factory=dict)
    """Of Swaps, each with its language."""
    topics: set[tuple[str, str]] = field(default_factory=set)
    """Of conventions, each after its language."""
    has_news: bool = False


class Learner:
    def __init__(self) -> None:
        self._sightings: dict[tuple[str, str, int], list[Sighting]] = {}

    def learn(
        self,
        entries: Entries,
        new: Iterable[Observation],
        on_progress: Callable[[float], None] = lambda _: None,
    ) -> None:
        stale = _Stale()
        for observation in new:
            try:
                self._take(entries, observation, stale)
            except (ValueError, LookupError, RecursionError) as error:
                log_failure("learning.skipped", error)  # One odd row must not stop all learning.
        touched = self._touched(entries, stale)
        for number, (family, language) in enumerate(stale.families.items()):
            on_progress(number / len(stale.families))
            entries.drop(REWRITE, family)
            for rewrite in _found_in(entries, family, language):
                self._keep(entries, rewrite, family)
        for source, rewrites in touched.items():
            entries.drop(REWRITE, source)
            for rewrite in rewrites:
                self._keep(entries, rewrite, source)
        for language, topic in stale.topics:
            _count_votes(entries, language, topic)
        if stale.has_news or stale.families or stale.topics or touched:
            entries.set_facts(stamp=uuid.uuid4().hex)

    def forget(self) -> None:
        self._sightings.clear()
        _episode.cache_clear()

    def _take(self, entries: Entries, seen: Observation, stale: _Stale) -> None:
        if seen.kind in DECISIONS:
            _take_decision(entries, seen, stale)
        elif seen.details.get("paused"):
            return
        elif seen.kind == "rejected":
            _take_rejection(entries, seen)
        elif seen.kind == "task_complete":
            stale.has_news |= procedures.take(entries, seen)
        if seen.kind in ("corrected", "survived") or seen.details.get("undone"):
            _take_episode(entries, seen, stale)

    def _touched(self, entries: Entries, stale: _Stale) -> dict[str, list[Rewrite]]:
        """Rules whose evidence is as it was, and whose record may not be."""
        if not stale.marks:
            return {}
        by_source: dict[str, list[Rewrite]] = {}
        for entry in entries.of_kind(REWRITE):
            if entry.source not in stale.families:
                by_source.setdefault(entry.source, []).append(rewrite_in(entry.body))
        return {
            source: [_as_given(entries, each) or each for each in rewrites]
            for source, rewrites in by_source.items()
            if any(
                used_mark(each.id) in stale.marks or stale.marks.issuperset(_marks(each, side))
                for each in rewrites
                for side in (each.before, each.after)
                if side.fixed
            )
        }

    def _keep(self, entries: Entries, rewrite: Rewrite, source: str) -> None:
        used = entries.marked([used_mark(rewrite.id)], _LATEST)
        found = [*used, *entries.marked([used_mark(rewrite.id), CORRECTED], _REVERSALS)]
        if rewrite.evidence:
            found += (each for key in rewrite.evidence for each in entries.with_key(EPISODE, key))
            found += entries.marked(_marks(rewrite, rewrite.before), _LATEST)
            found += entries.marked([*_marks(rewrite, rewrite.after), CORRECTED], _REVERSALS)
        in_order = _oldest_first(found)
        history = [(_episode(each.body), self._sighted(rewrite, each)) for each in in_order]
        horizon = used[-1].time if len(used) == _LATEST else ""
        judged = judge(rewrite, history, horizon)
        entries.add(REWRITE, judged.id, source, judged.since, encode(judged))

    def _sighted(self, rewrite: Rewrite, entry: Entry) -> list[Sighting]:
        if len(self._sightings) > _MOST_SIGHTINGS:
            self._sightings.clear()
        key = (repr(rewrite.before), rewrite.after.key, hash(entry.body))
        if key not in self._sightings:
            self._sightings[key] = sightings(rewrite, _episode(entry.body))
        return self._sightings[key]


@lru_cache(maxsize=2 * (_FIRST + _LATEST))
def _episode(body: str) -> Episode:
    return decode(Episode, body)


@lru_cache(maxsize=4096)
def rewrite_in(body: str) -> Rewrite:
    return decode(Rewrite, body)


def _marks(rewrite: Rewrite, side: Pattern) -> list[str]:
    """Those of every Episode that this side of a rule could match."""
    telling = sorted(side.fixed - set(".()[]{}"), key=lambda each: (-len(each), each))[:3]
    return [token_mark(rewrite.language, each) for each in telling or ["*"]]


def _take_episode(entries: Entries, seen: Observation, stale: _Stale) -> None:
    """One place is one piece of evidence, so this replaces what was known of it."""
    episode = Episode.of(seen)
    earlier = entries.with_key(EPISODE, episode.key)
    if earlier and _episode(earlier[0].body).updated > episode.updated:
        return
    for entry in earlier:
        _note_what_it_bears_on(_episode(entry.body), stale)
    stale.marks.update(entries.drop(EPISODE, episode.key))
    entries.drop(RECALLABLE, episode.key)
    if seen.kind == "rejected":
        return
    body = encode(episode)
    episode = _episode(body)
    marks = _note_what_it_bears_on(episode, stale) | {*map(used_mark, episode.lessons)}
    if episode.trees:
        near = episode.trees[0].root.walk(Span(episode.span.start - 3, episode.span.end + 3))
        written = {each.key.replace("'", '"') for each in near if not each.children}
        marks |= {token_mark(episode.family, each) for each in (*written, "*")}
    stale.marks |= marks
    entries.add(EPISODE, episode.key, episode.key, episode.time, body, marks)
    votes = conventions.votes(episode).items()
    ids = tuple(conventions.id_of(episode.family, *each) for each in votes)
    if episode.is_corrected and (example := example_of(episode, ids)):
        _add_recallable(entries, example, episode.time)


def _note_what_it_bears_on(episode: Episode, stale: _Stale) -> set[str]:
    """Returns the marks by which those lessons find it."""
    if not episode.is_corrected:
        return set()
    language, votes = episode.family, conventions.votes(episode)
    families = episode.families
    stale.families |= dict.fromkeys(sorted(families), language)
    stale.topics |= {(language, topic) for topic in votes}
    return {
        CORRECTED,
        *families,
        *(mark("vote", language, topic, str(way)) for topic, way in votes.items()),
    }


def _found_in(entries: Entries, family: str, language: str) -> Iterator[Rewrite]:
    found = {*entries.marked([family], _FIRST, newest=False), *entries.marked([family], _LATEST)}
    if len(found) < 2:
        return iter(())
    episodes = [_episode(each.body) for each in _oldest_first(found)]
    return find_rewrites(language, [swap for each in episodes for swap in each.swaps_in(family)])


def _oldest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted({*entries}, key=lambda each: (each.time, each.key))


def _count_votes(entries: Entries, language: str, topic: str) -> None:
    cast = sorted(
        (each.time, each.key, way)
        for way in (True, False)
        for each in entries.marked([mark("vote", language, topic, str(way))], _LATEST)
    )[-_LATEST:]
    source = f"{language} {topic}"
    entries.drop(CONVENTION, source)
    if found := conventions.convention(language, topic, [(key, way) for _, key, way in cast]):
        entries.add(CONVENTION, found.id, source, cast[0][0], encode(found))


def _take_rejection(entries: Entries, seen: Observation) -> None:
    source, hunks = seen.suggestion or seen.id, seen.details.get("hunks")
    is_whole = not isinstance(hunks, dict) or all(state == "rejected" for state in hunks.values())
    if seen.instruction and is_whole and not seen.details.get("undone"):
        key = request_key(seen.path or "", seen.target or "", seen.instruction)
        entries.add(REJECTION, key, source, seen.timestamp, plain(seen.shown_text or ""))
    if seen.reason and seen.reason.strip():
        request = seen.instruction or ""
        language = family_of(seen.language or "")
        likeness = Likeness.of(f"{request} {seen.reason}", seen.target or "", language)
        note = Recallable(short_id(seen.id), "note", seen.id, likeness, language, seen.path or "")
        if not PLACEHOLDER.search(request + seen.reason):
            _add_recallable(
                entries, replace(note, request=request, text=seen.reason.strip()), seen.timestamp
            )


def _take_decision(entries: Entries, seen: Observation, stale: _Stale) -> None:
    decision = Decision(seen.kind, seen.id, seen.detail("lesson"), seen.details)
    if seen.kind in ("noted", "proposed"):
        try:
            given = Given.model_validate(seen.details.get("content"))
        except ValidationError:
            return  # A later release's, or in a grammar that has changed.
        decision = replace(decision, lesson=given.id)
        entries.drop(RECALLABLE, given.id)
        entries.drop(REWRITE, given.id)
        if given.note:
            note = Recallable(given.id, "note", given.id, Likeness.of(given.note), text=given.note)
            _add_recallable(entries, note, seen.timestamp)
        else:
            entries.add(REWRITE, given.id, given.id, seen.timestamp, encode(given.rewrite()))
            stale.marks.add(used_mark(given.id))
    entries.add(DECISION, decision.lesson, seen.id, seen.timestamp, encode(decision))
    stale.has_news = True


def _as_given(entries: Entries, rewrite: Rewrite) -> Rewrite | None:
    """A given rule without what judging has added to it."""
    if rewrite.evidence:
        return None
    decisions = (decode(Decision, each.body) for each in entries.with_key(DECISION, rewrite.id))
    return next(
        Given.model_validate(each.details["content"]).rewrite()
        for each in decisions
        if "content" in each.details
    )


def _add_recallable(entries: Entries, lesson: Recallable, time: str) -> None:
    words = {
        *lesson.likeness.said,
        *lesson.likeness.names,
        *lesson.likeness.shapes,
        f"*{lesson.kind}",
    }
    marks = {word_mark(lesson.language, each) for each in words}
    entries.add(RECALLABLE, lesson.id, lesson.source, time, encode(lesson), marks)
