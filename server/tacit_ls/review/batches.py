"""Changes to many files, offered as one Suggestion and decided together or file by file."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from tacit_ls.errors import TacitError
from tacit_ls.review.desk import Desk
from tacit_ls.review.suggestion import Shown, State, Suggestion

_MOST_BATCHES = 50


@dataclass(eq=False)
class Batch:
    parts: list[Suggestion]
    """One for each file."""
    warnings: tuple[str, ...] = ()
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    is_held: bool = False

    @property
    def is_ordinary(self) -> bool:
        """One edited or new file is shown as any other Suggestion is."""
        return len(self.parts) == 1 and self.parts[0].kind in ("edit", "create")

    @property
    def state(self) -> State:
        states = {each.state for each in self.parts}
        order = (State.PENDING, State.REFINED, State.ACCEPTED, State.REJECTED, State.IGNORED)
        return next(each for each in order if each in states)


@dataclass(frozen=True)
class ShownBatch:
    id: str
    state: State
    files: tuple[Shown, ...]
    warnings: tuple[str, ...]

    @property
    def pending(self) -> list[Shown]:
        return [each for each in self.files if each.state is State.PENDING]


Offered = Shown | ShownBatch


class Batches:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._by_id: dict[str, Batch] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def holding(self, id: str) -> Batch | None:
        """The one that has this id, or a part that has."""
        holders = (each for each in self._by_id.values() if id in [part.id for part in each.parts])
        return self._by_id.get(id) or next(holders, None)

    def waiting(self, batch: Batch | None) -> list[Suggestion]:
        return [each for each in (batch.parts if batch else ()) if self._desk.is_pending(each.id)]

    def open(self) -> list[Batch]:
        return [each for each in self._by_id.values() if self.waiting(each) and not each.is_held]

    async def offer(self, batch: Batch) -> Offered:
        if batch.is_ordinary:
            batch.parts[0].warnings += batch.warnings
        self._by_id[batch.id] = batch
        for part in batch.parts:
            part.is_a_part = True
            await self._desk.offer(part)
        if len(self._by_id) > _MOST_BATCHES:
            oldest = min(self._by_id.values(), key=lambda each: bool(self.waiting(each)))
            await self.ignore(self._by_id.pop(oldest.id))
        return self.show(batch)

    def show(self, batch: Batch) -> Offered:
        files = tuple(map(self._desk.show, batch.parts))
        if batch.is_ordinary:
            return files[0]
        own = (f"{each.name}: {warning}" for each in files for warning in each.warnings)
        return ShownBatch(batch.id, batch.state, files, (*batch.warnings, *own))

    async def accept(self, id: str, hunks: Sequence[str] | None) -> Offered:
        await self._desk.accept_together(self._chosen(id, hunks))
        return self.show(self._by_id[id])

    async def reject(self, id: str, hunks: Sequence[str] | None, reason: str | None) -> Offered:
        for part, own in self._chosen(id, hunks).items():
            await self._desk.reject(part, own, reason)
            reason = None  # It would become a note for each file.
        return self.show(self._by_id[id])

    async def supersede(self, batch: Batch | None) -> Offered | None:
        waiting = self.waiting(batch)
        for part in waiting:
            await self._desk.supersede(part.id)
        return self.show(batch) if batch and waiting else None

    async def ignore(self, batch: Batch) -> None:
        for part in self.waiting(batch):
            await self._desk.ignore(part.id)

    def swap(self, earlier: Suggestion, later: Suggestion) -> None:
        if batch := self.holding(earlier.id):
            batch.parts[batch.parts.index(earlier)], later.is_a_part = later, True

    @contextmanager
    def held(self, batch: Batch | None) -> Iterator[None]:
        """While the agent builds on it, a decision would pull the ground from under it."""
        batch = batch or Batch([])
        batch.is_held = bool(self.waiting(batch))
        try:
            yield
        finally:
            batch.is_held = False

    def require_free(self, id: str) -> None:
        if (batch := self.holding(id)) and batch.is_held:
            message = "The agent is still building on this. Wait for it to finish, or stop it."
            raise TacitError("busy", message)

    def _chosen(self, id: str, hunks: Sequence[str] | None) -> dict[str, list[str] | None]:
        batch = self._by_id[id]
        if not (waiting := self.waiting(batch)):
            message = f"This suggestion was already {batch.state}. Ask again for a new one."
            raise TacitError("already_decided", message)
        if hunks is None:
            return {each.id: None for each in waiting}
        pending = {hunk.id: each.id for each in waiting for hunk in each.pending}
        if not hunks or set(hunks) - pending.keys():
            message = f"Name hunks that are still pending: {', '.join(pending)}. Nothing was done."
            raise TacitError("unknown_hunk", message)
        return {
            pending[one]: [each for each in hunks if pending[each] == pending[one]] for one in hunks
        }
