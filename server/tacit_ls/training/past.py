"""What has happened in one repository. All of it blocks."""

from contextlib import closing
from functools import cached_property
from pathlib import Path

from tacit_ls.home import Home
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.text.buffers import Buffers
from tacit_ls.training.outcomes import Outcome, outcomes_of
from tacit_ls.workspace.git import find_root
from tacit_ls.workspace.workspace import Workspace


class Past:
    def __init__(self, home: Home, folder: Path) -> None:
        self.home, self.workspace = home, Workspace(find_root(folder) or folder, Buffers())
        self._private: dict[str, bool] = {}

    @cached_property
    def observations(self) -> list[Observation]:
        """Oldest first."""
        with closing(Store(self.home.store_file)) as store:
            return [*store.read(self.workspace.repository.checkout().keys)]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return outcomes_of(self.observations)

    def is_private(self, path: str) -> bool:
        """A file may have been made private since."""
        if path not in self._private:
            uri = (self.workspace.repository.root / path).as_uri()
            self._private[path] = "\0" in path or self.workspace.is_private(uri)
        return self._private[path]
