"""What a door hands to the Assistant, and what it gets back."""

from dataclasses import dataclass

from tacit_ls.context.target import Diagnostic
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Range


@dataclass(frozen=True)
class Place:
    """Where the user was when they asked. They may have typed on since."""

    snapshot: Snapshot
    selection: Range | None = None
    diagnostics: tuple[Diagnostic, ...] = ()


@dataclass(frozen=True)
class Outcome:
    suggestion: Shown
    replaced: Shown | None = None
    """The Suggestion that this one refines."""


@dataclass(frozen=True)
class ChatReply:
    conversation: str
    text: str
    suggestion: Shown | None = None
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Status:
    endpoint: str | None
    """None for the embedded model."""
    model: str | None
    window: int | None
    problem: str | None
    problem_code: str | None
    files: int
    warnings: tuple[str, ...]
