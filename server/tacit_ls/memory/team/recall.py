"""Finding active lessons by their words, with PostgreSQL's full text or SQLite's FTS5.

A word is indexed as a mark of it and its repository, so no search walks another repository's.
"""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sql

from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.schema import lessons, recall, word_counts

_MOST_ASKED = 200
# Ranking costs a little for each lesson that has any of the words, so common words find none.
_MOST_RANKED = 300
_MOST_OF_THE_COMMON = 30
_PAGE = 2000
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W_][^\W_A-Z]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_EMPTY = frozenset(
    re.findall(
        r"\w+",
        "an and are as at be by do for from how if in is it me of on or our "
        "that the this to we what with you",
    )
)
_MATCHING = {
    "postgresql": "SELECT text, CAST(words AS text) FROM recall"
    " WHERE words @@ CAST(:query AS tsquery) LIMIT :most",
    "sqlite": "SELECT text, recall.words FROM recall_words JOIN recall"
    " ON number = recall_words.rowid WHERE recall_words MATCH :query LIMIT :most",
}
_OR_AND = {"postgresql": (" | ", " & "), "sqlite": (" OR ", " AND ")}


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


def latest(connection: sql.Connection, repository: str, most: int) -> list[str]:
    # As a range, or PostgreSQL may walk every repository's by `number` to find a small one's.
    its = recall.c.repository.between(repository, repository)
    query = sql.select(recall.c.text).where(its)
    order = (recall.c.repository.desc(), recall.c.number.desc())
    return [*connection.scalars(query.order_by(*order).limit(most))]


def by_words(connection: sql.Connection, repository: str, question: str, most: int) -> list[str]:
    """Their texts, best first. A word weighs more the fewer lessons have it."""
    asked = word_counts.c.word.in_(_marks(repository, question)[:_MOST_ASKED])
    counts: dict[str, int] = dict(connection.execute(word_counts.select().where(asked)).all())
    rare: list[str] = []
    common: list[str] = []
    total = 0
    for word in sorted(counts, key=lambda each: (counts[each], each)):
        total += counts[word]
        (rare if total <= _MOST_RANKED else common).append(word)

    dialect = connection.dialect.name
    either, both = _OR_AND[dialect]
    found: dict[str, str] = {}

    def search(query: str, most: int) -> None:
        if query:
            values = {"query": query, "most": most}
            found.update(connection.execute(sql.text(_MATCHING[dialect]), values).all())

    search(either.join(rare), _MOST_RANKED)
    for size in range(min(3, len(common)), 0, -1):
        before = len(found)
        search(both.join(common[:size]), _MOST_OF_THE_COMMON)
        if len(found) > before and len(found) >= most:
            break
    weights = {word: math.log(1 + 1000 / count) for word, count in counts.items()}

    def rank(text: str) -> tuple[float, int, str]:
        words = found[text].replace("'", "").split()
        return -sum(weights.get(each, 0) for each in words), len(words), text

    return sorted(found, key=rank)[:most]


def _marks(repository: str, text: str) -> list[str]:
    words = (each.casefold() for each in _WORD.findall(text))
    stems = dict.fromkeys(_ENDING.sub("", each) for each in words if each not in _EMPTY)
    marked = (f"{repository} {each}".encode(errors="replace") for each in stems)
    return [f"w{hashlib.blake2b(each, digest_size=7).hexdigest()}" for each in marked]
