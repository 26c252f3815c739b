"""A Suggestion, and where its hunks belong after the user has gone on typing."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from tacit_ls.errors import TacitError
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.becoming import Version
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.change import Change, FileChange, Kind
from tacit_ls.text.document import Document, Span, join_lines, split_lines
from tacit_ls.text.edits import Edit, LineEdit, apply_line_edits, diff_lines, minimal_edits
from tacit_ls.text.tracking import Drift
from tacit_ls.text.unified import unified


class State(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    REFINED = "refined"
    IGNORED = "ignored"


@dataclass
class Hunk:
    id: str
    edit: LineEdit
    """In the lines of the Suggestion's base."""
    is_import: bool = False
    state: State = State.PENDING


@dataclass(frozen=True)
class Influence:
    """A lesson that shaped a Suggestion."""

    id: str
    kind: str
    text: str
    evidence: int = 0
    lines: tuple[int, ...] = ()
    """Those that it rewrote, counted within the Target's new text."""


@dataclass(eq=False)
class Suggestion:
    base: Snapshot
    change: Change
    origin: Observation
    """What every Observation of this Suggestion says about where it came from."""
    mask: Mask
    kind: Kind = "edit"
    new_uri: str | None = None
    verbatim: str | None = None
    """All of a new file. Its lines do not say how they end."""
    number: int | None = None
    """Among the files of a Batch, whose hunks all have ids of their own."""
    is_a_part: bool = False
    written: Change | None = None
    """The model's own, if lessons have rewritten it."""
    lessons: tuple[Influence, ...] = ()
    skipped: tuple[str, ...] = ()
    """Lessons that the user does not want this time."""
    first: "Suggestion | None" = None
    """Where a chain of refinements began."""
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    state: State = State.PENDING
    hunks: list[Hunk] = field(init=False)
    warnings: list[str] = field(init=False)

    def __post_init__(self) -> None:
        edits = self.change.edits_in(self.base.document.lines)
        tagged = [
            *((each, True) for each in self.change.imports),
            *((each, False) for each in edits),
        ]
        if not tagged and self.kind != "edit":  # There must be something to accept.
            tagged = [(LineEdit(Span(0, 0), ()), False)]
        prefix = f"{self.number}." if self.number else ""
        self.hunks = [Hunk(f"{prefix}{at}", *each) for at, each in enumerate(tagged, start=1)]
        self.warnings = list(self.change.warnings)

    @property
    def uri(self) -> str:
        return self.base.document.uri

    @property
    def creates_file(self) -> bool:
        return self.kind == "create"

    @property
    def pending(self) -> list[Hunk]:
        return [hunk for hunk in self.hunks if hunk.state is State.PENDING]

    def choose(self, ids: Sequence[str] | None) -> list[Hunk]:
        """The pending hunks with these ids, or all of them."""
        waiting = [hunk.id for hunk in self.pending]
        if ids is not None and (not ids or set(ids) - set(waiting)):
            message = f"Name hunks that are still pending: {', '.join(waiting)}. Nothing was done."
            raise TacitError("unknown_hunk", message)
        is_whole = ids is None or self.kind in ("delete", "move")
        return [hunk for hunk in self.pending if is_whole or hunk.id in (ids or ())]

    def decide(self, hunks: Sequence[Hunk], state: State) -> None:
        for hunk in hunks:
            hunk.state = state
        if not self.pending:
            is_used = any(hunk.state is State.ACCEPTED for hunk in self.hunks)
            self.state = State.ACCEPTED if is_used else state

    def reopen(self) -> None:
        self.decide(self.hunks, State.PENDING)
        self.state = State.PENDING

    def text_with(self, *states: State) -> str:
        """The Target's text with the hunks in these states applied."""
        span = self.change.span
        edits = [
            hunk.edit.moved(-span.start)
            for hunk in self.hunks
            if hunk.state in states and not hunk.is_import
        ]
        return join_lines(apply_line_edits(span.of(self.base.document.lines), edits))

    def version(self, *states: State) -> Version:
        """With only the hunks in these states, as a user who took part of it saw it."""
        original = self.change.span.of(self.base.document.lines)
        written = shown = split_lines(self.text_with(*states))
        for edit in reversed(diff_lines(self.change.lines, (self.written or self.change).lines)):
            ours = edit.span.of(self.change.lines)
            places = Document("", join_lines(written)).places_of(ours)
            if places:
                at = min(places, key=lambda place: abs(place - edit.span.start))
                written = [*written[:at], *edit.lines, *written[at + len(ours) :]]
        beside = (
            line for each in self.change.imports for line in each.span.of(self.base.document.lines)
        )
        return Version(original, written, shown, tuple(beside))

    def placed(self, hunks: Sequence[Hunk], drift: Drift) -> list[LineEdit] | None:
        """The hunks' edits in the document as it is now. None if one would overwrite typing."""
        if self.kind == "delete" and hunks and drift.then.lines != drift.now.lines:
            return None
        edits = [self._follow(hunk, drift) for hunk in hunks]
        if None not in edits:
            return [edit for edit in edits if edit]
        target = self.change.span
        if not target or (found := drift.moved_whole(target)) is None:
            return None
        edits = [
            edit if hunk.is_import else hunk.edit.moved(found.start - target.start)
            for hunk, edit in zip(hunks, edits, strict=True)
        ]
        return None if None in edits else [edit for edit in edits if edit]

    def as_file_change(self, now: Document, edits: Sequence[LineEdit], kind: Kind) -> FileChange:
        text = self.verbatim
        if text and not now.text and split_lines(text) == apply_line_edits([], edits):
            return FileChange(now, (Edit(0, 0, text),), kind)
        return FileChange(now, tuple(minimal_edits(now, edits)), kind, self.new_uri)

    def _follow(self, hunk: Hunk, drift: Drift) -> LineEdit | None:
        edit, target = hunk.edit, self.change.span
        if drift.then.text == drift.now.text or not (edit.span or edit.lines):
            return edit
        if edit.span:
            found = drift.intact(edit.span)
            return LineEdit(found, edit.lines) if found else None
        # New lines replace nothing, so they hold on to a neighbour, in the Target if there is one.
        at = edit.span.start
        within = target if target and not hunk.is_import else Span(0, len(drift.then.lines))
        for line in (at - 1, at):
            if line in within and (found := drift.intact(Span(line, line + 1))):
                return edit.moved(found.start - line)
        return edit if at == 0 and (hunk.is_import or not drift.now.text.strip()) else None


@dataclass(frozen=True)
class Shown:
    """A Suggestion at one moment, in the lines of `document`."""

    id: str
    state: State
    name: str
    change: FileChange
    """All that is still pending."""
    hunks: dict[str, LineEdit]
    """Those still pending, by id."""
    target: Span
    text: str
    """What the Target becomes if the rest is accepted."""
    warnings: tuple[str, ...]
    lessons: tuple[Influence, ...] = ()
    new_name: str | None = None

    @property
    def document(self) -> Document:
        return self.change.document

    @property
    def diff(self) -> str:
        change = self.change
        old = None if change.kind == "create" else change.document.text
        return unified(
            self.name, old, None if change.kind == "delete" else change.text, self.new_name
        )

    @property
    def start_after(self) -> int:
        """The Target's first line, once the imports above it are in."""
        above = (each for each in self.hunks.values() if each.span.start < self.target.start)
        return self.target.start + sum(len(each.lines) - len(each.span) for each in above)
