"""A lesson of any kind, as it is shown to the user."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from tacit_ls.learning.book import Book
from tacit_ls.learning.conventions import Convention
from tacit_ls.learning.entries import CORRECTED, RECALLABLE, used_mark
from tacit_ls.learning.examples import Recallable
from tacit_ls.learning.ids import short_id
from tacit_ls.learning.recall import recallable_in
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.memory.index import Entries

_MOST_LISTED = 30
_MOST_EVIDENCE_SHOWN = 5


@dataclass(frozen=True)
class Evidence:
    path: str
    time: str
    before: str
    after: str


@dataclass(frozen=True)
class Lesson:
    id: str
    kind: str
    text: str
    language: str = ""
    state: str = "active"
    origin: str = "corrections"
    sources: tuple[str, ...] = ()
    """The Suggestions or Observations that it was learned from."""
    evidence: tuple[Evidence, ...] = ()
    """The latest of those."""
    limits: tuple[str, ...] = ()
    kept: int = 0
    changed: int = 0
    """How often the user kept what it shaped, and how often not."""

    @property
    def success_rate(self) -> float | None:
        return self.kept / (self.kept + self.changed) if self.kept + self.changed else None

    def as_json(self) -> dict[str, object]:
        fields = asdict(self) | {"successRate": self.success_rate, "count": len(self.sources)}
        del fields["sources"]
        return fields


def describe(lesson: Rewrite | Convention | Recallable) -> Lesson:
    if isinstance(lesson, Convention):
        return Lesson(
            lesson.id, "convention", lesson.text, lesson.language, sources=lesson.evidence
        )
    if isinstance(lesson, Recallable):
        text = lesson.text or f"{lesson.before} -> {lesson.after}"
        return Lesson(lesson.id, lesson.kind, text, lesson.language, sources=(lesson.source,))
    return Lesson(
        lesson.id,
        "rewrite",
        str(lesson),
        lesson.language,
        lesson.state,
        sources=lesson.evidence,
        limits=tuple(_limits(lesson)),
        kept=lesson.kept,
        changed=lesson.reversed,
    )


def listing(book: Book, entries: Entries | None, id: str | None = None) -> list[Lesson]:
    """Of examples only the latest, unless one is asked for by its id."""
    found = [each for each in _all(book, entries, id) if id is None or each.id.startswith(id)]
    filled = (_filled(each, book, entries) for each in {each.id: each for each in found}.values())
    return [each for each in filled if each.state != "withdrawn"]


def _limits(rewrite: Rewrite) -> Iterator[str]:
    for hole in rewrite.before.holes().values():
        if allowed := hole.only or hole.kinds:
            yield f"only where {hole} is {' or '.join(allowed)}"
    if rewrite.conditions and "" not in rewrite.conditions:  # An empty one is any ordinary site.
        yield f"only {' or '.join(rewrite.conditions)}"
    yield from (f"only where the function has `{each}`" for each in rewrite.needs)
    yield from (f"not {each}" for each in rewrite.exceptions)
    yield from (f"adds {each}" for each in rewrite.imports)


def _all(book: Book, entries: Entries | None, id: str | None) -> Iterator[Lesson]:
    yield from map(describe, book.rewrites)
    yield from map(describe, book.conventions)
    yield from (
        Lesson(each.id, "note", each.text, origin="tasks", sources=each.evidence)
        for each in book.procedures
    )
    yield from (
        Lesson(key, "note", each.note) for key, (each, _) in book.given.items() if each.note
    )
    if entries:
        explained = {key for each in book.rewrites for key in each.evidence}
        if id:
            recent = entries.with_key_starting(RECALLABLE, id)
        else:
            recent = entries.of_kind(RECALLABLE, _MOST_LISTED)
        found = (recallable_in(entry.body) for entry in recent)
        for each in {(each.text, each.before, each.after): each for each in found}.values():
            if each.id not in book.given and (id or each.source not in explained):
                state = "active" if book.may_show(each, each.path) else "muted"
                yield replace(describe(each), state=state)


def _filled(lesson: Lesson, book: Book, entries: Entries | None) -> Lesson:
    standing = book.standing(lesson.id)
    folders = (f"not in {each or '.'}/" for each in book.folders_without(lesson.id))
    lesson = replace(
        lesson,
        state=lesson.state if standing == "active" else standing,
        origin=book.given[lesson.id][1] if lesson.id in book.given else lesson.origin,
        limits=(*lesson.limits, *folders),
    )
    if entries is None:
        return lesson
    if lesson.kind != "rewrite":
        changed = entries.count(used_mark(lesson.id), CORRECTED)
        lesson = replace(
            lesson, kept=entries.count(used_mark(lesson.id)) - changed, changed=changed
        )
    evidence = []
    for key in lesson.sources[-_MOST_EVIDENCE_SHOWN:]:
        for entry in entries.with_key(RECALLABLE, short_id("example", key)):
            example = recallable_in(entry.body)
            evidence.append(Evidence(example.path, entry.time, example.before, example.after))
    return replace(lesson, evidence=tuple(evidence))
