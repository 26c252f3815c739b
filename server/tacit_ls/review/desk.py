"""The Suggestions of one workspace, from the offer to the decision."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.limits import PENDING_CHARACTERS, PENDING_SUGGESTIONS
from tacit_ls.review.becoming import Version
from tacit_ls.review.delivery import Courier, Editor
from tacit_ls.review.edited import hunks_as_edited
from tacit_ls.review.journal import Journal
from tacit_ls.review.observer import Observer
from tacit_ls.review.suggestion import Hunk, Shown, State, Suggestion
from tacit_ls.review.watch import Watch, watch_accepted, watch_rejected
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.change import FileChange, Kind
from tacit_ls.text.document import Document
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.tracking import Drift
from tacit_ls.workspace.workspace import Workspace

_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class _Placed:
    """Hunks, moved to where they belong in the file as it is now."""

    suggestion: Suggestion
    hunks: Sequence[Hunk]
    now: Snapshot
    drift: Drift
    edits: list[LineEdit]
    change: FileChange


class Desk:
    def __init__(
        self, workspace: Workspace, journal: Journal, observer: Observer, editor: Editor
    ) -> None:
        self._workspace, self._journal, self._observer = workspace, journal, observer
        self.courier = Courier(editor, workspace.buffers)
        self._pending: dict[str, Suggestion] = {}
        self._decided: dict[str, State] = {}
        self._deciding = asyncio.Lock()
        self.on_accepted: Callable[[Sequence[Suggestion]], None] = lambda _: None

    def is_pending(self, id: str) -> bool:
        return id in self._pending

    def knows(self, id: str) -> bool:
        return id in self._pending or id in self._decided

    def find(self, id: str) -> Suggestion:
        if self._decided.get(id) is State.IGNORED:
            raise TacitError(
                "already_decided",
                "This suggestion was dropped undecided, as the oldest is when over "
                f"{PENDING_SUGGESTIONS:,} wait, or fewer in large files. Ask again for a new one.",
            )
        if id in self._decided:
            message = f"This suggestion was already {self._decided[id]}. Ask again for a new one."
            raise TacitError("already_decided", message)
        if id not in self._pending:
            message = f"There is no suggestion {id!r}: the server may have restarted. Ask again."
            raise TacitError("unknown_suggestion", message)
        return self._pending[id]

    async def offer(self, suggestion: Suggestion) -> Shown:
        self._pending[suggestion.id] = suggestion
        await self._journal.record(suggestion, "suggested")
        while oldest := self._one_too_many():
            await self.ignore(oldest)
        return self.show(suggestion)

    async def accept(self, id: str, hunk_ids: Sequence[str] | None, text: str | None) -> Shown:
        async with self._deciding:
            suggestion = self.find(id)
            hunks = suggestion.choose(hunk_ids)
            is_partial = hunk_ids is not None or len(hunks) < len(suggestion.hunks)
            if text is not None and (is_partial or suggestion.kind in ("delete", "move")):
                message = "`text` stands for the whole proposal, so it cannot go with single hunks."
                raise TacitError("bad_request", message)
            as_offered = suggestion.version(State.PENDING, State.ACCEPTED)
            if text is not None:
                hunks = hunks_as_edited(suggestion, text)
            placed = await self._apply(suggestion, hunks)
            if text is not None:
                suggestion.hunks = hunks
            shown = await self._settle_accepted(placed, None if text is None else as_offered)
            self.on_accepted([suggestion])
            return shown

    async def accept_together(self, chosen: Mapping[str, Sequence[str] | None]) -> None:
        """These hunks of these Suggestions, as one edit. If one is in conflict, none is applied."""
        async with self._deciding:
            wanted = [(self.find(id), self.find(id).choose(ids)) for id, ids in chosen.items()]
            for suggestion, _ in wanted:
                await self.courier.catch_up(suggestion.uri)
            placed = [self._place(*each) for each in wanted]
            failures = await self.courier.deliver_all([(each.now, each.change) for each in placed])
            arrived = [each for each in placed if each.now.document.uri not in failures]
            for each in arrived:
                await self._settle_accepted(each, None)
            self.on_accepted([each.suggestion for each in arrived])
            if failure := next(iter(failures.values()), None):
                names = ", ".join(map(self._workspace.name_of, failures))
                partly = f" The other files were changed, and these were not: {names}."
                raise TacitError(failure.code, failure.message + partly) if arrived else failure

    async def apply_undecided(self, id: str) -> tuple[Watch, Document, list[LineEdit]]:
        """Hands a Suggestion over to its trial. Returns the text before, and the edits of code."""
        async with self._deciding:
            suggestion = self.find(id)
            placed = await self._apply(suggestion, suggestion.pending)
            drift, edits = placed.drift, placed.edits
            del self._pending[id]
            version = suggestion.version(State.PENDING)
            watch = watch_accepted(suggestion, version, drift, edits)
            return watch, drift.now, _without_imports(suggestion.pending, edits)

    async def reject(self, id: str, hunk_ids: Sequence[str] | None, reason: str | None) -> Shown:
        async with self._deciding:
            suggestion = self.find(id)
            shown, branch = await self._settle(
                suggestion, suggestion.choose(hunk_ids), State.REJECTED, reason
            )
            if suggestion.state is State.REJECTED and suggestion.kind == "edit":
                self._follow(watch_rejected(suggestion), branch)
            return shown

    async def ignore(self, *ids: str) -> None:
        # Ignored is not rejected: the user may never have looked.
        async with self._deciding:
            ignored = [self._pending[id] for id in ids if id in self._pending]
            for each in ignored:
                each.decide(each.pending, State.IGNORED)
                self.file_away(each)
            await self._journal.record_all(ignored, State.IGNORED.value)

    async def supersede(self, id: str) -> Shown | None:
        """Its successor's Observations name it, which is all the record it needs."""
        async with self._deciding:
            if (suggestion := self._pending.get(id)) is None:
                return None
            suggestion.decide(suggestion.pending, State.REFINED)
            self.file_away(suggestion)
            return self.show(suggestion)

    async def close(self) -> None:
        await self.ignore(*self._pending)

    def show(self, suggestion: Suggestion) -> Shown:
        hunks, warnings = suggestion.pending, suggestion.warnings
        try:
            drift = Drift(suggestion.base, self.now(suggestion))
        except TacitError:  # The file has outgrown the limit, say. A rejection must still count.
            drift = Drift(suggestion.base, Snapshot(Document(suggestion.uri, "")))
        edits = suggestion.placed(hunks, drift)
        if edits is None:
            drift, edits = Drift(suggestion.base, suggestion.base), [hunk.edit for hunk in hunks]
            warnings = [
                *warnings,
                "The code has changed since, so this cannot be accepted as it is.",
            ]
        return Shown(
            suggestion.id,
            suggestion.state,
            self._workspace.name_of(suggestion.uri),
            suggestion.as_file_change(drift.now, edits, self._kind_now(suggestion)),
            {hunk.id: edit for hunk, edit in zip(hunks, edits, strict=True)},
            drift.around(suggestion.change.span),
            suggestion.text_with(State.PENDING, State.ACCEPTED),
            tuple(warnings),
            suggestion.lessons,
            suggestion.new_uri and self._workspace.name_of(suggestion.new_uri),
        )

    def _one_too_many(self) -> str | None:
        """Each holds its file as it then was. A task's files have a limit of their own."""
        single = [each for each in self._pending.values() if not each.is_a_part]
        texts = {id(each.base.document): len(each.base.document.text) for each in single}
        is_over = len(single) > PENDING_SUGGESTIONS or sum(texts.values()) > PENDING_CHARACTERS
        return single[0].id if is_over else None

    async def _apply(self, suggestion: Suggestion, hunks: Sequence[Hunk]) -> _Placed:
        await self.courier.catch_up(suggestion.uri)
        placed = self._place(suggestion, hunks)
        if placed.edits:
            await self.courier.deliver(placed.now, placed.change)
        return placed

    def _place(self, suggestion: Suggestion, hunks: Sequence[Hunk]) -> _Placed:
        now, exists, new_uri = self.now(suggestion), self._workspace.exists, suggestion.new_uri
        drift = Drift(suggestion.base, now)
        edits = suggestion.placed(hunks, drift)
        if edits is None or (new_uri and (exists(new_uri) or not exists(suggestion.uri))):
            what = self._workspace.name_of(suggestion.uri) if suggestion.number else "The code"
            raise TacitError(
                "conflict",
                f"{what} has changed since this was suggested, and accepting would overwrite "
                "that. Nothing was applied. Undo the change, or ask again.",
            )
        change = suggestion.as_file_change(now.document, edits, self._kind_now(suggestion))
        return _Placed(suggestion, hunks, now, drift, edits, change)

    async def _settle_accepted(self, placed: _Placed, version: Version | None) -> Shown:
        suggestion, drift, edits = placed.suggestion, placed.drift, placed.edits
        shown, branch = await self._settle(suggestion, placed.hunks, State.ACCEPTED, None)
        self._observer.overwritten(drift.now, _without_imports(placed.hunks, edits), but=suggestion)
        if suggestion.kind in ("edit", "create"):
            version = version or suggestion.version(State.ACCEPTED)
            self._follow(watch_accepted(suggestion, version, drift, edits), branch)
        return shown

    def _follow(self, watch: Watch, branch: str | None) -> None:
        watch.branch = branch
        self._observer.watch(watch)

    async def _settle(
        self, suggestion: Suggestion, hunks: Sequence[Hunk], state: State, reason: str | None
    ) -> tuple[Shown, str | None]:
        suggestion.decide(hunks, state)
        self.file_away(suggestion)
        final = suggestion.text_with(State.ACCEPTED) if state is State.ACCEPTED else None
        branch = await self._journal.record(
            suggestion, state.value, final_text=final, reason=reason
        )
        return self.show(suggestion), branch

    def file_away(self, suggestion: Suggestion) -> None:
        if suggestion.state is not State.PENDING:
            self._pending.pop(suggestion.id, None)
            self._decided[suggestion.id] = suggestion.state
        if len(self._decided) > _MOST_REMEMBERED:
            del self._decided[next(iter(self._decided))]

    def _kind_now(self, suggestion: Suggestion) -> Kind:
        is_there = suggestion.creates_file and self._workspace.exists(suggestion.uri)
        return "edit" if is_there else suggestion.kind

    def now(self, suggestion: Suggestion) -> Snapshot:
        if not self._workspace.exists(suggestion.uri):
            return Snapshot(Document(suggestion.uri, ""))
        return self._workspace.snapshot(suggestion.uri)


def _without_imports(hunks: Sequence[Hunk], edits: Sequence[LineEdit]) -> list[LineEdit]:
    """An import among another Suggestion's lines takes nothing from it."""
    return [edit for hunk, edit in zip(hunks, edits, strict=True) if not hunk.is_import]
