"""One Suggestion's place in a file, after the user has decided. Looking at it blocks."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import NamedTuple

from tacit_ls.review.becoming import (
    Became,
    Version,
    became,
    changed_here_and_elsewhere,
    follow,
    written_instead,
)
from tacit_ls.review.journal import Journal
from tacit_ls.review.suggestion import State, Suggestion
from tacit_ls.syntax.imports import imports_of
from tacit_ls.syntax.scope import scope_of
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Span, join_lines, split_lines
from tacit_ls.text.edits import LineEdit, apply_edits, minimal_edits, written_lines
from tacit_ls.text.likeness import essence
from tacit_ls.text.tracking import Drift


@dataclass(frozen=True)
class Doubt:
    """The last change before a save left the buffer equal to the disk, so it may be a reload."""

    before: Document
    followed: frozenset[str]
    """The lines of all the file's Suggestions, which one Replace All may correct together."""


class _Recorded(NamedTuple):
    kind: str
    correction: list[str]


@dataclass(eq=False)
class Watch:
    suggestion: Suggestion
    then: Document
    span: Span
    """The accepted text in `then`, or after a rejection the Target."""
    version: Version
    is_rejected: bool = False
    stale: Document | None = None
    """The text before the edit, which is all we have until the editor reports it."""
    branch: str | None = None
    began: float = field(default_factory=time.monotonic)
    since: datetime = field(default_factory=lambda: datetime.now(UTC))
    is_over: bool = False
    is_covered: bool = False
    """By a later Suggestion. Only an undo of both still says something about this one."""
    pasts: Sequence[Document] = ()
    """The file before earlier Suggestions. To go back to one of those is no correction."""
    _recorded: _Recorded | None = None

    @property
    def key(self) -> str:
        return self.suggestion.first.id if self.suggestion.first else self.suggestion.id

    def look(
        self,
        now: Document,
        journal: Journal,
        doubted: Doubt | None = None,
        *,
        corrections_only: bool = False,
    ) -> bool:
        """True if it recorded."""
        if self.is_over or now is self.stale:
            return False
        source = self._masked(now)
        found = self._became(source)
        if found and found.kind == "corrected" and self._is_a_past(now):
            found = None if self.is_rejected else replace(found, kind="undone")
        if found is None or (corrections_only and found.kind != "corrected"):
            return False
        if self.is_covered and found.kind != "undone":
            return False
        final = found.span.of(source.lines)
        state = _Recorded(found.kind, final if found.kind == "corrected" else [])
        if state == self._recorded or not journal.knows(self.suggestion):
            return False
        is_reload = doubted and (
            journal.branch() != self.branch
            or changed_here_and_elsewhere(
                self._masked(doubted.before), source, found.span, doubted.followed
            )
        )
        is_removed = found.kind == "lost" and not essence(final)
        if (found.kind == "lost" and not is_removed) or (is_reload and found.kind != "survived"):
            self.is_over = bool(is_reload)
            return False
        if self._recorded and self._recorded.kind == "undone" and found.kind == "survived":
            journal.write(
                self.suggestion, "accepted", {}, final_text=join_lines(self.version.shown)
            )
        self._recorded = state
        self._record(found, source, journal)
        return True

    def is_back_in(self, now: Document) -> bool:
        """Whether the file is exactly as before the edit, as an editor's undo leaves it."""
        return self.stale is not None and now is not self.stale and now.text == self.stale.text

    def reloaded(self, now: Document) -> None:
        """What another program did to the place is not the user's doing."""
        was, place = follow(self.then.lines, self.span, now.lines)
        known = [was.of(self.then.lines), self._recorded and self._recorded.correction]
        self.is_over |= place.of(now.lines) not in known

    def end_under(self, before: Document, edits: Sequence[LineEdit], journal: Journal) -> bool:
        """What another Suggestion does to the place is no correction. True if it recorded."""
        ours = written_lines(self.version.original, self.span.of(self.then.lines))
        span = Span(min(ours), max(ours) + 1).moved(self.span.start) if ours else self.span
        _, place = follow(self.then.lines, span, before.lines)
        if self.is_rejected:
            place = Span(place.start - 1, place.end + 1)
        if not any(touches(place, each.span) for each in edits):
            return False
        has_recorded = self.look(before, journal, corrections_only=True)
        self.is_covered = True
        return has_recorded

    def _is_a_past(self, now: Document) -> bool:
        def place_in(document: Document) -> list[str]:
            return essence(follow(self.then.lines, self.span, document.lines)[1].of(document.lines))

        return any(place_in(each) == place_in(now) for each in self.pasts)

    def _became(self, now: Source) -> Became | None:
        then, hide = self._masked(self.then), self.suggestion.mask.hide
        version = self.version.with_each(
            lambda lines: split_lines(hide(join_lines(lines), is_code=then.is_code))
        )
        return (written_instead if self.is_rejected else became)(then, self.span, version, now)

    def _record(self, found: Became, now: Source, journal: Journal) -> None:
        span, version = found.span, found.version
        # A correction is learned from, so it keeps enough around it to be understood.
        scope = scope_of(now, span) if found.kind == "corrected" else scope_of(now, span, 20)
        details: dict[str, object] = {
            "first": self.key,
            "since": self.since.isoformat(timespec="microseconds"),
        }
        details["written"] = join_lines(version.written) if version.written != version.shown else ""
        fields: dict[str, object] = {
            "line": span.start,
            "before": join_lines(now.lines[scope.start : span.start]),
            "after": join_lines(now.lines[span.end : scope.end]),
            "target": join_lines(version.original),
            "shown_text": join_lines(version.shown),
            "final_text": join_lines(span.of(now.lines)),
        }
        if first := self.suggestion.first:
            fields["instruction"] = first.origin.instruction
        if found.kind == "corrected":
            imports = imports_of(now)
            earlier = imports_of(self._masked(self.suggestion.base.document))
            details["file_imports"] = imports
            details["added_imports"] = [each for each in imports if each not in earlier]
        if found.kind == "undone":
            journal.write(self.suggestion, "rejected", details | {"undone": True})
        elif found.kind == "lost":  # No correction, but nor is it there to be learned from.
            journal.write(self.suggestion, "removed", details)
        else:
            journal.write(self.suggestion, found.kind, details, **fields)

    def _masked(self, document: Document) -> Source:
        source = Source(document, self.suggestion.origin.path or "")
        text = self.suggestion.mask.hide(document.text, is_code=source.is_code)
        return replace(source, document=replace(document, text=text))


def touches(place: Span, edit: Span) -> bool:
    """New lines at either edge of a place count."""
    return place.overlaps(edit) if edit else place.start <= edit.start <= place.end


def watch_accepted(
    suggestion: Suggestion, version: Version, drift: Drift, edits: Sequence[LineEdit]
) -> Watch:
    """`edits` were made to the document that `drift` ends at."""
    before, accepted = drift.now, split_lines(suggestion.text_with(*_in_the_file(suggestion)))
    then = replace(before, text=apply_edits(before.text, minimal_edits(before, edits)))
    near = drift.around(suggestion.change.span).start
    near += sum(len(each.lines) - len(each.span) for each in edits if each.span.start < near)
    start = min(then.places_of(accepted), key=lambda place: abs(place - near), default=near)
    if first := suggestion.first:  # What a Refine changed is a correction too.
        version = first.version(*State)
    span = Span(start, min(start + len(accepted), len(then.lines)))
    return Watch(suggestion, then, span, version, stale=before if edits else None)


def _in_the_file(suggestion: Suggestion) -> list[State]:
    """On trial, nothing is accepted yet and all of it is there."""
    is_on_trial = suggestion.pending == suggestion.hunks
    return [State.PENDING if is_on_trial else State.ACCEPTED]


def watch_rejected(suggestion: Suggestion, since: Document | None = None) -> Watch:
    """What was typed before `since` was not written in the Suggestion's place."""
    version, base = (suggestion.first or suggestion).version(*State), suggestion.base.document
    span, then = suggestion.change.span, since or base
    place = follow(base.lines, span, then.lines)[1]
    is_changed = place.of(then.lines) != span.of(base.lines)
    return Watch(suggestion, then, place, version, is_rejected=True, is_over=is_changed)
