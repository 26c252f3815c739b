"""Deciding a Suggestion, whether it waits on the Desk, is on trial, or is part of a Batch."""

from collections.abc import Sequence

from tacit_ls.assistant.requests import Outcome
from tacit_ls.errors import TacitError
from tacit_ls.review.batches import Batches, Offered
from tacit_ls.review.desk import Desk
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.review.trials import Trials


class Reviewing:
    def __init__(self, desk: Desk, trials: Trials, batches: Batches) -> None:
        self._desk, self._trials, self._batches = desk, trials, batches

    async def accept(
        self, id: str, hunks: Sequence[str] | None = None, text: str | None = None
    ) -> Offered:
        self._batches.require_free(id)
        if hunks is not None or text is not None:
            self._require_unapplied(id, "Keep all of it, and change what you like by hand.")
        if id in self._trials:
            return await self._trials.keep(id)
        if id in self._batches and text is not None:
            raise TacitError(
                "bad_request", "`text` stands for one file. Give that file's own `id`."
            )
        if id in self._batches:
            return await self._batches.accept(id, hunks)
        return await self._desk.accept(id, hunks, text)

    async def reject(
        self, id: str, hunks: Sequence[str] | None = None, reason: str | None = None
    ) -> Offered:
        self._batches.require_free(id)
        if hunks is not None:
            self._require_unapplied(id, "Undo all of it, or change what you like by hand.")
        if id in self._trials:
            return await self._trials.undo(id, reason)
        if id in self._batches:
            return await self._batches.reject(id, hunks, reason)
        return await self._desk.reject(id, hunks, reason)

    def to_refine(self, id: str) -> Suggestion:
        self._require_unapplied(id, "Ask for another edit of those lines.")
        self._batches.require_free(id)
        if (batch := self._batches.holding(id)) and not batch.is_ordinary:
            raise TacitError(
                "bad_request", "This cannot be refined by itself. Ask for more in its chat."
            )
        return self._desk.find(id)

    def undecided(self, id: str) -> Suggestion:
        self._batches.require_free(id)
        found = self._desk.find(id)
        if found.pending != found.hunks:
            message = "Part of this is decided. Decide the rest, then change the file by hand."
            raise TacitError("already_decided", message)
        return found

    async def offer(self, suggestion: Suggestion) -> Outcome:
        return Outcome(await self._desk.offer(suggestion))

    async def replace(self, earlier: Suggestion, later: Suggestion) -> Outcome:
        self._batches.swap(earlier, later)
        return Outcome(await self._desk.offer(later), await self._desk.supersede(earlier.id))

    def _require_unapplied(self, id: str, next_step: str) -> None:
        if id in self._trials:
            raise TacitError("bad_request", f"This edit is in the file already. {next_step}")
