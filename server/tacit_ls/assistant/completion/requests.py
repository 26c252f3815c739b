"""What a door asks of completions, and is told about them."""

from dataclasses import dataclass

from tacit_ls.learning.uptake import Uptake
from tacit_ls.settings.schema import CompletionMode
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.edits import Edit


@dataclass(frozen=True)
class CompletionRequest:
    snapshot: Snapshot
    line: int
    offset: int
    is_invoked: bool
    """Whether the user asked, and did not merely type."""
    selected: Edit | None = None
    """The highlighted entry of the editor's own list, which the completion must continue."""


@dataclass(frozen=True)
class CompletionStatus:
    mode: CompletionMode = "off"
    reason: str | None = None
    """Why they are off, or not as they should be, and what to do."""
    model: str | None = None
    family: str | None = None
    off_languages: tuple[str, ...] = ()
    quiet: tuple[Uptake, ...] = ()
