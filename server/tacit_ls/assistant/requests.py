"""What a door hands to the Assistant, and what it gets back."""

import re
from dataclasses import dataclass, replace

from tacit_ls.context.attachments import Attachment
from tacit_ls.context.passages import Cited
from tacit_ls.context.target import Diagnostic
from tacit_ls.review.batches import Offered
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Range, Span
from tacit_ls.tools.kit import Problem


@dataclass(frozen=True)
class Place:
    """Where the user was when they asked. They may have typed on since."""

    snapshot: Snapshot
    selection: Range | None = None
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def lines(self) -> Span:
        if self.selection is None:
            return Span(0, len(self.snapshot.document.lines))
        start, end = sorted((self.selection.start, self.selection.end))
        return Span(start.line, max(end.line + bool(end.column), start.line + 1))

    @property
    def is_a_word(self) -> bool:
        """Whether no more is selected than a name, or one character."""
        if self.selection is None:
            return False
        document = self.snapshot.document
        start, end = map(document.offset, (self.selection.start, self.selection.end))
        return re.fullmatch(r"(?s)\w+|\r\n|.", document.text[start:end]) is not None

    def at_start(self) -> "Place":
        selection = self.selection
        return replace(self, selection=selection and Range(selection.start, selection.start))


@dataclass(frozen=True)
class Outcome:
    suggestion: Shown
    replaced: Shown | None = None
    """The Suggestion that this one refines."""


@dataclass(frozen=True)
class Exchange:
    message: str
    reply: str


@dataclass(frozen=True)
class ChatRequest:
    message: str
    place: Place | None = None
    conversation: str | None = None
    attachments: tuple[Attachment, ...] = ()
    history: tuple[Exchange, ...] | None = None
    """In place of the turns that we remember, from a client that keeps its own."""
    problems: tuple[Problem, ...] = ()
    """Anywhere in the workspace, for the agent."""


@dataclass(frozen=True)
class ChatReply:
    conversation: str
    text: str
    redacted: Exchange
    """This turn without its secrets, which is how a client may store it."""
    suggestion: Offered | None = None
    warnings: tuple[str, ...] = ()
    sources: tuple[Cited, ...] = ()
    """The code that the model was shown, from elsewhere than the selection."""
    replaced: Offered | None = None
    """The agent's earlier Suggestion, which this turn has taken the place of."""
    is_ours: bool = False
    """The text is Tacit's and not the model's, so it was not streamed."""
    is_unfinished: bool = False
    """The agent was stopped before its task was done."""
