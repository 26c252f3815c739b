"""What a tool is given to work with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.search import Hit
from tacit_ls.learning.lesson import Lesson
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.syntax.languages import is_code, language_of
from tacit_ls.tools.sight import Sight
from tacit_ls.workspace.sandbox.sandbox import Sandbox
from tacit_ls.workspace.stage import Stage


@dataclass(frozen=True)
class Problem:
    """One of the editor's diagnostics."""

    uri: str
    line: int | None
    message: str


class Knowledge(Protocol):
    """What Tacit knows beyond the files."""

    async def catalog(self) -> Catalog: ...

    async def alike(self, catalog: Catalog, question: str) -> list[Hit]: ...

    async def lessons(self, about: str = "") -> list[Lesson]: ...

    async def remember(self, note: str) -> None: ...


@dataclass
class Kit:
    stage: Stage
    sandbox: Sandbox
    settings: Settings
    mask: Mask
    knowledge: Knowledge
    room: int = 2000
    """Tokens for one result. The Toolbox masks each, and cuts the middle out of a longer one."""
    problems: Sequence[Problem] = ()
    pins: set[str] = field(default_factory=set)
    """Files that are shown with every request."""
    sight: Sight = field(default_factory=Sight)
    exits: dict[str, int | None] = field(default_factory=dict)
    """How each command ended when it was last run."""
    is_apart: bool = False
    """The Stage is on a parallel task's worktree."""

    def shown(self, name: str, text: str) -> str:
        """Mask a whole file before taking part of it, since half of a secret looks harmless."""
        return self.mask.hide(text, is_code=is_code(language_of(name)))
