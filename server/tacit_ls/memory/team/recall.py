"""Finding active lessons by their words, with PostgreSQL's full text or SQLite's FTS5.

A word is indexed as a mark of it and its repository, so no search walks another repository's.
"""

import hashlib
import heapq
import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain

import sqlalchemy as sql

from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.schema import lessons, recall, word_counts

# Planning these takes as long as running them, and an index is always the way.
_SETUP = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET jit = off"

_MOST_ASKED = 200
# Ranking costs a little for each lesson found, so a common word cannot bring all that have it.
_MOST_FOUND = {"rare": 120, "pairs": 80, "common": 10}
_MOST_PAIRED, _MOST_LESSONS_OF_A_PAIRED_WORD = 6, 2000
_PAGE = 2000
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W_][^\W_A-Z]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_EMPTY = frozenset(
    """an and are as at be by do for from how if in is it me of on or our that the this to we what
    with you""".split()  # noqa: SIM905
)
_MATCHING = {
    "postgresql": "SELECT text, array_to_string(tsvector_to_array(words), ' ') AS words"
    " FROM recall WHERE words @@ CAST(%s AS tsquery)",
    "sqlite": "SELECT text, recall.words FROM recall_words JOIN recall"
    " ON number = recall_words.rowid WHERE recall_words MATCH ?",
}
_OR_AND = {"postgresql": (" | ", " & "), "sqlite": (" OR ", " AND ")}
# The words are one value, so that one prepared statement serves every question.
_COUNTS = {
    "postgresql": "SELECT word, lessons FROM word_counts"
    " WHERE word = ANY (ARRAY(SELECT json_array_elements_text(CAST(%s AS json))))",
    "sqlite": "SELECT word, lessons FROM word_counts"
    " WHERE word IN (SELECT value FROM json_each(?))",
}
# A range, or PostgreSQL may walk every repository's by `number` to find a small one's.
_LATEST = sql.text(
    "SELECT text FROM recall WHERE repository BETWEEN :repository AND :repository"
    " ORDER BY repository DESC, number DESC LIMIT :most"
)


def add(
    database: Database, connection: sql.Connection, new: Sequence[tuple[str, str, str]]
) -> None:
    """Each is a lesson's id, repository and text."""
    marks = [_marks(repository, text) for _, repository, text in new]
    rows = [
        {"lesson": id, "repository": repository, "text": text, "words": " ".join(words)}
        for (id, repository, text), words in zip(new, marks, strict=True)
    ]
    connection.execute(recall.insert(), rows)
    if counts := Counter(each for words in marks for each in words):
        adding = database.insert(word_counts)
        sums = {"lessons": word_counts.c.lessons + adding.excluded.lessons}
        connection.execute(
            adding.on_conflict_do_update(index_elements=["word"], set_=sums),
            [{"word": word, "lessons": count} for word, count in counts.items()],
        )


def remove(connection: sql.Connection, id: str) -> None:
    removing = recall.delete().where(recall.c.lesson == id).returning(recall.c.words)
    its = word_counts.c.word.in_(re.findall(r"\w+", connection.scalar(removing) or ""))
    connection.execute(word_counts.update().where(its).values(lessons=word_counts.c.lessons - 1))
    connection.execute(word_counts.delete().where(its, word_counts.c.lessons <= 0))


def rebuild(database: Database, connection: sql.Connection) -> None:
    connection.execute(recall.delete())
    connection.execute(word_counts.delete())
    active = sql.select(lessons.c.id, lessons.c.repository, lessons.c.text)
    found = connection.execute(active.where(lessons.c.state == "active").order_by("changed"))
    for page in found.partitions(_PAGE):
        add(database, connection, [(id, repository, text) for id, repository, text in page])


def search(
    database: Database, repository: str, question: str, most: int
) -> tuple[list[str], list[str]]:
    """The texts found by words, and the latest. If there are over `most`, one list shows that."""

    def read(connection: sql.Connection) -> tuple[list[str], list[str]]:
        if len(found := by_words(connection, repository, question, 2 * most)) > most:
            return found, []
        return found, [*connection.scalars(_LATEST, {"repository": repository, "most": most + 1})]

    return database.look_up(read, _SETUP)


def by_words(connection: sql.Connection, repository: str, question: str, most: int) -> list[str]:
    """Their texts, best first. A word weighs more the fewer lessons have it."""
    dialect, asked = connection.dialect.name, _marks(repository, question)[:_MOST_ASKED]
    counted = connection.exec_driver_sql(_COUNTS[dialect], (json.dumps(asked),))
    counts: dict[str, int] = dict(counted.all())
    queries = _queries(counts, *_OR_AND[dialect])
    if not queries:
        return []
    searching = _searching(dialect, tuple((name, len(each)) for name, each in queries.items()))
    found = connection.exec_driver_sql(searching, (*chain(*queries.values()),)).all()
    weights = {word: math.log(1 + 10_000 / count) for word, count in counts.items()}
    ranks = {
        text: (-sum(map(weights.__getitem__, weights.keys() & words.split())), len(words), text)
        for text, words in found
    }
    return [text for _, _, text in heapq.nsmallest(most, ranks.values())]


def _queries(counts: dict[str, int], either: str, both: str) -> dict[str, list[str]]:
    """Any one of the rare words, any two of the next rarest, and the rarest of those alone."""
    words = sorted(counts, key=lambda each: (counts[each], each))
    rare = sum(total <= _MOST_FOUND["rare"] for total in accumulate(map(counts.__getitem__, words)))
    others = words[rare : rare + _MOST_PAIRED]
    paired = [each for each in others if counts[each] <= _MOST_LESSONS_OF_A_PAIRED_WORD]
    # Searched for one by one, the rarest first, so the commonest are seldom reached.
    pairs = [
        f"{word}{both}({either.join(paired[at + 1 :])})" for at, word in enumerate(paired[:-1])
    ]
    queries = {
        "rare": [either.join(words[:rare])],
        "pairs": pairs or [both.join(others[:2])],
        "common": ["".join(others[:1])],
    }
    return {name: each for name, each in queries.items() if all(each)}


@cache
def _searching(dialect: str, searches: tuple[tuple[str, int], ...]) -> str:
    return " UNION ALL ".join(
        f"SELECT * FROM ({' UNION ALL '.join([_MATCHING[dialect]] * count)}"
        f" LIMIT {_MOST_FOUND[name]}) AS {name}"
        for name, count in searches
    )


def _marks(repository: str, text: str) -> list[str]:
    words = (each.casefold() for each in _WORD.findall(text))
    stems = dict.fromkeys(_ENDING.sub("", each) for each in words if each not in _EMPTY)
    marked = (f"{repository} {each}".encode(errors="replace") for each in stems)
    return [f"w{hashlib.blake2b(each, digest_size=7).hexdigest()}" for each in marked]
