"""Everything that a user can do with one repository's lessons. Every method blocks."""

from collections.abc import Sequence
from pathlib import Path

from tacit_ls.assistant.arms import find_shelf
from tacit_ls.assistant.lessons.decisions import Decisions
from tacit_ls.assistant.lessons.forgetting import Choice, Loss, behind, chains_of, find_loss, forget
from tacit_ls.assistant.lessons.membership import Membership
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning import shared
from tacit_ls.learning.arms import Comparison, compare
from tacit_ls.learning.history import Proposal, find_in_history
from tacit_ls.learning.lesson import Lesson
from tacit_ls.learning.library import Library, Progress
from tacit_ls.learning.progress import Period, periods
from tacit_ls.memory.index import wipe
from tacit_ls.memory.store import Store
from tacit_ls.workspace.workspace import Workspace


class Lessons(Decisions):
    def __init__(self, home: Home, store: Store, workspace: Workspace) -> None:
        self.library = Library(home, store, workspace.repository)
        self.team = Membership(home, store, workspace, self.library)
        super().__init__(self.library)
        self._home, self._store, self._workspace = home, store, workspace

    def all(self) -> list[Lesson]:
        return self.library.lessons()

    def share(self, ids: Sequence[str], *, everywhere: bool) -> tuple[Path, int]:
        """The file, and how many it gained."""
        lessons = [self.shareable(id) for id in ids]
        root = None if everywhere else self._workspace.repository.root
        file = shared.file_in(root) if root else self._home.lessons_file
        added = shared.add_shared(file, lessons, root)
        if not everywhere:  # Nobody needs asking about their own.
            waiting = self.library.catch_up().awaiting_approval
            for id in sorted({each.id for each in lessons} & waiting.keys()):
                self.approve(id)
        return file, added

    def forget(self, id: str) -> Loss:
        lesson = self.find(id)
        shared.remove_shared(self._home.lessons_file, lesson.id)
        return self.forget_observations(behind(lesson))

    def resting_on_the_same(self, id: str) -> list[Lesson]:
        """The other lessons that would lose evidence if this one were forgotten."""
        lesson, keys = self.find(id), self._workspace.repository.checkout().keys
        chains = chains_of(self._store.read(keys), behind(lesson))
        others = (each for each in self.all() if each.id != lesson.id and each.kind != "example")
        return [each for each in others if not chains.isdisjoint(each.sources)]

    def would_lose(self, choice: Choice) -> Loss:
        keys = self._workspace.repository.checkout().keys
        return find_loss(self._home, self._store, keys, choice)

    def forget_observations(self, choice: Choice) -> Loss:
        return forget(self._home, self._store, self._workspace.repository, choice)

    def rebuild(self, on_progress: Progress) -> None:
        if id := self._store.identify(self._workspace.repository.checkout().keys):
            wipe(self._home.lessons_folder, id)
        self.library.catch_up(on_progress)

    def learn_from_history(self, commits: int, on_progress: Progress) -> list[Proposal]:
        """Those that the user has not yet decided about."""
        found = find_in_history(self._workspace, commits, on_progress)
        self.propose([each.given for each in found])
        waiting = self.library.catch_up().awaiting_approval
        return [each for each in found if each.given.id in waiting]

    def name_of(self, path: Path) -> str:
        """As Observations have it."""
        full, root = path.resolve(), self._workspace.repository.root.resolve()
        if not full.is_relative_to(root):
            raise TacitError(
                "bad_request", f"{path} is not in {root}. Run this in its own repository."
            )
        return "/".join(full.relative_to(root).parts)

    def progress(self) -> list[Period]:
        return periods(self._store.read(self._workspace.repository.checkout().keys))

    def comparison(self) -> Comparison | None:
        """Of the latest split between adapters, if there has been one."""
        repository = self._workspace.repository
        shelf = find_shelf(self._home, repository)
        split = shelf and shelf.read().split
        return compare(split, self._store.read(repository.checkout().keys)) if split else None

    def close(self) -> None:
        self.library.close()
        self._store.close()
