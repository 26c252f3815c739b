"""Suggestions that are in the buffer before the user has decided, for editors with no diff view."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from tacit_ls.errors import TacitError
from tacit_ls.review.becoming import follow, is_undone
from tacit_ls.review.desk import Desk
from tacit_ls.review.journal import Journal
from tacit_ls.review.observer import QUIET_SECONDS, UNDO_SECONDS, Observer
from tacit_ls.review.suggestion import Shown, State, Suggestion
from tacit_ls.review.undoing import undoing
from tacit_ls.review.watch import Watch, touches, watch_rejected
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.change import FileChange
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.likeness import essence
from tacit_ls.text.uris import identity, path_of
from tacit_ls.workspace.files import remove_if_empty

_MOST_TRIALS = 50
_SETTLING_SECONDS = 1


@dataclass(eq=False)
class _Trial:
    watch: Watch
    before: Document
    has_arrived: bool = False
    """Until the editor reports the edit, its absence is no undo."""
    has_left: bool = False
    """Nor is its presence a redo, until the editor reports that it was undone."""

    @property
    def suggestion(self) -> Suggestion:
        return self.watch.suggestion

    @property
    def is_open(self) -> bool:
        return self.suggestion.state is State.PENDING

    def place_in(self, now: Document) -> Span:
        return follow(self.watch.then.lines, self.watch.span, now.lines)[1]

    def is_undone_in(self, now: Document) -> bool:
        watch = self.watch
        return now.lines == self.before.lines or is_undone(
            watch.then.lines, watch.span, watch.version, now.lines
        )

    def is_untouched_in(self, now: Document) -> bool:
        ours = self.watch.span.of(self.watch.then.lines)
        return essence(self.place_in(now).of(now.lines)) == essence(ours)


class Trials:
    """A save keeps what is on trial, and the editor's undo rejects it. A redo opens it again."""

    def __init__(self, buffers: Buffers, desk: Desk, journal: Journal, observer: Observer) -> None:
        self._buffers, self._desk = buffers, desk
        self._journal, self._observer = journal, observer
        self._trials: dict[str, _Trial] = {}
        self._applying = asyncio.Lock()
        self._timers: list[asyncio.TimerHandle] = []
        self.on_change: Callable[[str, Shown | None], None] = lambda *_: None
        """Told the file, and the Suggestion if the change is that it was decided."""
        buffers.watch(self._on_typing)

    def __contains__(self, id: str) -> bool:
        return id in self._trials and self._trials[id].is_open

    def places(self, document: Document) -> dict[str, Span]:
        """The lines of each open trial in this file, by its Suggestion's id, oldest first."""
        trials = (each for each in self._in(document.uri) if each.is_open)
        return {each.suggestion.id: each.place_in(document) for each in trials}

    async def settled(self) -> None:
        """An editor asks for lenses the moment that it has applied an edit."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_SETTLING_SECONDS), self._applying:
                return

    async def begin(self, id: str) -> None:
        suggestion = self._desk.find(id)
        try:
            await self._desk.courier.between_keystrokes(suggestion.base, partial(self._apply, id))
        except TacitError as error:
            await self._desk.ignore(id)
            _leave_no_empty_file(suggestion)
            why = (
                "the code was changed while the model wrote"
                if error.code == "conflict"
                else "the editor did not take the edit"
            )
            raise TacitError(error.code, f"Nothing was applied, as {why}. Ask again.") from error
        if len(self._trials) > _MOST_TRIALS:
            self._drop(next(iter(self._trials.values())))
        self._on_typing()
        self.on_change(suggestion.uri, None)

    async def keep(self, id: str) -> Shown:
        trial = self._trials[id]
        self._look()
        if not trial.is_open:
            raise TacitError("already_decided", "This edit has been undone. Redo it to keep it.")
        self._keep(trial)
        await self._observer.settled()
        return self._desk.show(trial.suggestion)

    async def undo(self, id: str, reason: str | None) -> Shown:
        trial = self._trials[id]
        await self._desk.courier.catch_up(trial.suggestion.uri)
        if id not in self:
            return self._desk.show(trial.suggestion)
        now = self._desk.now(trial.suggestion)
        is_done, name = trial.is_undone_in(now.document), trial.suggestion.origin.path or ""
        edits = [] if is_done else undoing(trial.before, trial.watch.then, now.document, name)
        if edits is None:
            raise TacitError(
                "conflict",
                "You have typed in the lines of this edit, and undoing it would lose that. "
                "Nothing was changed. Use the editor's own undo, which takes that back first.",
            )
        change = FileChange(now.document, tuple(edits))
        del self._trials[id]  # Or the editor's report of our edit would pass for its own undo.
        try:
            if edits:
                await self._desk.courier.deliver(now, change, is_awaited=True)
        finally:
            self._trials[id] = trial
        undone = replace(now.document, text=change.text)
        self._reject(trial, undone, {}, reason)
        self._on_typing()
        await self._observer.settled()
        return self._desk.show(trial.suggestion)

    def saved(self, uri: str) -> None:
        self._look()
        for trial in self._in(uri):
            if trial.is_open:
                self._keep(trial)

    def closing(self, uri: str) -> None:
        self._look(keep_corrected=uri)
        for trial in self._in(uri):
            self._drop(trial)

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()
        for uri in {each.suggestion.uri for each in self._trials.values()}:
            self.closing(uri)

    async def _apply(self, id: str) -> None:
        async with self._applying:
            watch, before, edits = await self._desk.apply_undecided(id)
            self._make_way(before, edits)
            self._trials[id] = _Trial(watch, before)

    def _in(self, uri: str) -> list[_Trial]:
        key = identity(uri)
        return [each for each in self._trials.values() if identity(each.suggestion.uri) == key]

    def _make_way(self, before: Document, edits: Sequence[LineEdit]) -> None:
        """Whoever asks for more of the same lines has taken what is there."""
        for trial in self._in(before.uri):
            place = trial.place_in(before)
            if any(touches(place, each.span) for each in edits):
                if trial.is_open:
                    self._keep(trial)
                else:
                    self._drop(trial)
        self._observer.overwritten(before, edits)

    def _on_typing(self) -> None:
        for timer in self._timers:
            timer.cancel()
        for trial in self._trials.values():
            if not trial.has_arrived and (now := self._buffers.get(trial.suggestion.uri)):
                trial.has_arrived = now.document.lines != trial.before.lines
        if self._trials:
            later = asyncio.get_running_loop().call_later
            self._timers = [later(UNDO_SECONDS, self._look), later(QUIET_SECONDS, self._rest)]

    def _rest(self) -> None:
        for uri in {each.suggestion.uri for each in self._trials.values()}:
            self._look(keep_corrected=uri)
            if not self._in(uri):
                self._observer.look(uri)

    def _look(self, keep_corrected: str | None = None) -> None:
        """`keep_corrected` is a file in which to have worked on an edit is to have kept it."""
        for trial in [*self._trials.values()]:
            buffer = self._buffers.get(trial.suggestion.uri)
            if buffer is None or not trial.has_arrived:
                continue
            now, is_settling = buffer.document, trial in self._in(keep_corrected or "")
            if trial.is_undone_in(now):
                trial.has_left = True
                if trial.is_open:
                    self._reject(trial, now, {"undone": True}, None)
            elif not trial.is_untouched_in(now):
                if trial.is_open and is_settling and essence(trial.place_in(now).of(now.lines)):
                    self._keep(trial)
            elif not trial.is_open and trial.has_left:
                trial.has_left = False
                trial.suggestion.reopen()
                self.on_change(now.uri, None)

    def _keep(self, trial: _Trial) -> None:
        del self._trials[trial.suggestion.id]
        final = trial.suggestion.text_with(State.PENDING)
        self._decide(trial.watch, State.ACCEPTED, {}, final_text=final)
        self._desk.on_accepted([trial.suggestion])

    def _reject(
        self, trial: _Trial, now: Document, details: dict[str, object], reason: str | None
    ) -> None:
        watch = watch_rejected(trial.suggestion, now)
        watch.is_over |= trial.suggestion.creates_file
        self._decide(watch, State.REJECTED, details, reason=reason)

    def _drop(self, trial: _Trial) -> None:
        del self._trials[trial.suggestion.id]
        _leave_no_empty_file(trial.suggestion)
        if trial.is_open:
            trial.watch.is_over = True
            self._decide(trial.watch, State.IGNORED, {})

    def _decide(
        self, watch: Watch, state: State, details: dict[str, object], **fields: object
    ) -> None:
        suggestion = watch.suggestion
        suggestion.decide(suggestion.pending, state)
        self._desk.file_away(suggestion)

        def record() -> bool:
            watch.branch = self._journal.write(suggestion, state.value, details, **fields)
            return True

        self._observer.in_turn(record)
        self._observer.watch(watch)
        self.on_change(suggestion.uri, self._desk.show(suggestion))


def _leave_no_empty_file(suggestion: Suggestion) -> None:
    if suggestion.creates_file and (path := path_of(suggestion.uri)):
        remove_if_empty(path)
