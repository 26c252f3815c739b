"""Finding the examples and notes nearest to a request, by words, shape and meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from tacit_ls.learning.entries import RECALLABLE, decode, word_mark
from tacit_ls.learning.examples import Likeness, Recallable
from tacit_ls.memory.index import Entries

if TYPE_CHECKING:
    from tacit_ls.memory.vectors import Vectors

MOST = 5
_LEAST_SIMILARITY = 0.3
_CANDIDATES = 10
_MOST_WORDS = 24
# Ranking costs a little for each entry that has any of the words, so common words are left out.
_MOST_RANKED = 200
_LATEST_EXAMPLES = 2


@dataclass(frozen=True)
class Query:
    language: str
    likeness: Likeness
    vector: Sequence[float] | None = None


def recall(
    entries: Entries,
    query: Query,
    vectors: "Vectors | None",
    may_show: Callable[[Recallable], bool],
) -> list[Recallable]:
    """A habit shows in any code, so the latest corrections and notes fill what room is left."""
    by_meaning = vectors.nearest(query.vector, _CANDIDATES) if vectors and query.vector else {}
    notes = entries.last_added([word_mark("", "*note")], MOST)
    examples = entries.last_added([word_mark(query.language, "*example")], MOST)
    numbers = {*_by_words(entries, query, has_notes=bool(notes)), *by_meaning, *notes, *examples}
    lessons = {each.number: recallable_in(each.body) for each in entries.numbered([*numbers])}
    usable = {
        number: each
        for number, each in lessons.items()
        if each.language in ("", query.language) and may_show(each)
    }
    similarity = {
        number: max(query.likeness.to(each.likeness), by_meaning.get(number, 0))
        for number, each in usable.items()
    }
    near = [number for number in usable if similarity[number] > _LEAST_SIMILARITY]
    ranked = sorted(near, key=lambda number: (-similarity[number], -number))
    # What the user said in so many words must not be crowded out by examples.
    said = [
        number
        for number in dict.fromkeys([*ranked, *notes])
        if number in usable and not usable[number].language
    ]
    latest = [number for number in examples if number in usable][:_LATEST_EXAMPLES]
    distinct: dict[tuple[str, ...], Recallable] = {}
    for each in (usable[number] for number in [*said[: MOST - 2], *ranked, *said, *latest]):
        distinct.setdefault((each.text, each.before, each.after), each)
    return list(distinct.values())[:MOST]


@lru_cache(maxsize=512)
def recallable_in(body: str) -> Recallable:
    return decode(Recallable, body)


def _by_words(entries: Entries, query: Query, *, has_notes: bool) -> list[int]:
    likeness = query.likeness
    words = [*sorted(likeness.said), *sorted(likeness.names, key=lambda each: (-len(each), each))]
    words = [*[*dict.fromkeys(words)][:_MOST_WORDS], *sorted(likeness.shapes)[:4]]
    languages = {query.language, ""} if has_notes else {query.language}
    marks = [word_mark(language, each) for each in words for language in sorted(languages)]
    counts = entries.counts(marks, _MOST_RANKED + 1)
    rare: list[str] = []
    for mark in sorted(counts, key=counts.__getitem__):
        if sum(counts[each] for each in (*rare, mark)) <= _MOST_RANKED:
            rare.append(mark)
    common = [each for each in counts if each not in rare][:3]
    return [*entries.best(rare, _CANDIDATES), *(entries.last_added(common, MOST) if common else ())]


def unembedded(entries: Entries, limit: int) -> dict[int, str]:
    found = entries.without_vectors(RECALLABLE, limit)
    return {each.number: recallable_in(each.body).gist for each in found}
