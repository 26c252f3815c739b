"""One repository's lessons, kept level with its Observations. Every method blocks."""

import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning import shared
from tacit_ls.learning.book import Book
from tacit_ls.learning.entries import RECALLABLE, REJECTION
from tacit_ls.learning.examples import Recallable
from tacit_ls.learning.given import Given
from tacit_ls.learning.learner import KINDS, Learner
from tacit_ls.learning.lesson import Lesson, listing
from tacit_ls.learning.recall import MOST, Query, recall, unembedded
from tacit_ls.learning.team_copy import TeamCopy
from tacit_ls.learning.uptake import INTENT, MOST_COUNTED, Uptake, uptakes
from tacit_ls.memory.index import Entries, Index
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.workspace.repository import Repository

if TYPE_CHECKING:
    from tacit_ls.memory.vectors import Vectors

Progress = Callable[[str, float | None], None]
Result = TypeVar("Result")


class Library:
    def __init__(self, home: Home, store: Store, repository: Repository) -> None:
        self._home, self._store, self._repository = home, store, repository
        self.book = Book()
        self.problems: list[str] = []
        """What is wrong with a `lessons.toml`."""
        self.team: TeamCopy | None = None
        """None unless the settings put this repository in a team."""
        self._learner, self._learning = Learner(), threading.Lock()
        self._index: Index | None = None
        self._id: str | None = None
        self._read_from: object = None
        self._vectors: tuple[str, Vectors | None] = ("", None)

    def catch_up(self, on_progress: Progress = lambda *_: None) -> Book:
        with self._learning:
            return self._despite_damage(lambda: self._catch_up(on_progress))

    def recall(self, query: Query, path: str, request: str) -> tuple[list[Recallable], list[str]]:
        """The nearest examples and notes, and the answers to this request that were rejected."""
        book = self.book
        with self._entries(is_known=True) as entries:
            if entries is None:
                return [], []
            vectors = self._loaded_vectors(entries) if query.vector else None
            recalled = recall(entries, query, vectors, lambda each: book.may_show(each, path))
            return recalled, [each.body for each in entries.with_key(REJECTION, request)]

    def lessons(self, id: str | None = None) -> list[Lesson]:
        def read() -> list[Lesson]:
            book = self.catch_up()
            with self._entries() as entries:
                return listing(book, entries, id)

        return self._despite_damage(read)

    def uptakes(self) -> list[Uptake]:
        keys = self._repository.checkout().keys
        return uptakes(self._store.outcomes(keys, INTENT, MOST_COUNTED))

    def has_more_than_a_prompt_holds(self) -> bool:
        with self._entries(is_known=True) as entries:
            return entries is not None and len(entries.of_kind(RECALLABLE, MOST + 1)) > MOST

    def lacks_vectors(self) -> bool:
        with self._entries(is_known=True) as entries:
            return entries is not None and bool(unembedded(entries, 1))

    def to_embed(self, model: str, limit: int) -> dict[int, str]:
        if self._index is None:
            return {}
        with self._index.open(writes=True) as entries:
            if entries.facts().get("embedder") != model:
                entries.clear_vectors()
                entries.set_facts(embedder=model, vectors="")
            return unembedded(entries, limit)

    def keep_vectors(self, vectors: Mapping[int, Sequence[float]]) -> None:
        from tacit_ls.memory.vectors import packed

        if self._index is None:  # All was forgotten while they were being made.
            return
        with self._index.open(writes=True) as entries:
            for number, vector in vectors.items():
                entries.set_vector(number, packed(vector))
            entries.set_facts(vectors=uuid.uuid4().hex)

    def record(self, *observations: Observation) -> None:
        self._store.append(self._repository.checkout().keys, observations)

    def close(self) -> None:
        if self._index:
            self._index.close()

    def _despite_damage(self, work: Callable[[], Result]) -> Result:
        """A damaged cache is set aside as it is found, so a second try makes it again."""
        try:
            return work()
        except TacitError as error:
            if error.code != "cache_damaged":
                raise
            self._store.tell(error)
            return work()

    def _catch_up(self, on_progress: Progress) -> Book:
        files = self._files()
        last = self._last()
        if self._id and not last:  # All its Observations have gone. A restore may change its id.
            self.close()
            self._index = None
        with self._entries() as entries:  # This finds the id, if it is not known.
            facts = entries.facts() if entries else {}
        last = last or self._last()
        try:
            if self._index and self._id and facts.get("cursor", "") != last:
                with self._index.open(writes=True) as entries:
                    self._learn(entries, self._id, on_progress)
                    facts = entries.facts()
        finally:  # On a disk that cannot be written, what was learned earlier still acts.
            read_from = facts.get("stamp"), files
            if read_from != self._read_from:
                with self._entries() as entries:
                    self.book, self._read_from = Book.read(entries, *files), read_from
                self.book.rulebook  # noqa: B018 - filed now, so that no request waits for it
        return self.book

    def _last(self) -> str:
        return self._store.last(self._id) if self._id else ""

    def _learn(self, entries: Entries, id: str, on_progress: Progress) -> None:
        cursor, last = entries.facts().get("cursor", ""), self._store.last(id)
        if not self._store.has(cursor):  # Something was forgotten, or a backup was restored.
            entries.clear()
            self._learner.forget()
            cursor = ""
        new = self._store.between(
            id, cursor, last, KINDS, lambda done: on_progress("Reading observations", done)
        )
        self._learner.learn(entries, new, lambda done: on_progress("Finding rules", done))
        entries.set_facts(cursor=last)

    @contextmanager
    def _entries(self, *, is_known: bool = False) -> Iterator[Entries | None]:
        """None until the repository has an Observation. Finding its id runs git."""
        if self._index is None and not is_known and self._store.exists():
            self._id = self._store.identify(self._repository.checkout().keys)
            self._index = Index(self._home.lessons_folder, self._id) if self._id else None
        if self._index is None:
            yield None
            return
        with self._index.open() as entries:
            yield entries

    def _files(self) -> tuple[tuple[Given, ...], tuple[Given, ...], tuple[Given, ...]]:
        """The repository's lessons, the user's for everywhere, and the team's."""
        self.problems = []

        def read(file: Path, root: Path | None = None) -> tuple[Given, ...]:
            try:
                return shared.read_shared(file, root)
            except TacitError as error:
                self.problems.append(error.message)
                return ()

        team = copy.read()[1] if (copy := self.team) else ()
        root = self._repository.root
        return read(shared.file_in(root), root), read(self._home.lessons_file), team

    def _loaded_vectors(self, entries: Entries) -> "Vectors | None":
        stamp = entries.facts().get("vectors", "")
        if stamp != self._vectors[0]:
            from tacit_ls.memory.vectors import Vectors

            rows = entries.vectors(RECALLABLE)
            self._vectors = stamp, Vectors(rows) if rows else None
        return self._vectors[1]
