"""Writing down what happens to Suggestions."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

from tacit_ls.context.masked import MaskedLines
from tacit_ls.logs import current_trace, log
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.review.suggestion import State, Suggestion
from tacit_ls.syntax.languages import is_code, language_called
from tacit_ls.text.document import join_lines
from tacit_ls.workspace.repository import Checkout, Repository

_LINES_AROUND = 20
_BURST_SECONDS = 1


class Journal:
    def __init__(self, store: Store, repository: Repository) -> None:
        self._store, self._repository = store, repository
        self._last: tuple[float, Checkout] | None = None

    async def record(self, suggestion: Suggestion, kind: str, **fields: object) -> str | None:
        """Durable on return. Returns the branch that the work is on."""
        return await asyncio.to_thread(partial(self.write, suggestion, kind, {}, **fields))

    async def record_all(self, suggestions: Sequence[Suggestion], kind: str) -> None:
        """With one look at git and one commit, since a window may close on a thousand."""

        def write() -> None:
            checkout = self._repository.checkout()
            self._append(checkout, [_observation(each, checkout, kind, {}) for each in suggestions])

        if suggestions:
            await asyncio.to_thread(write)

    def write(
        self, suggestion: Suggestion, kind: str, details: dict[str, object], **fields: object
    ) -> str | None:
        """This blocks. If the store fails, editing goes on."""
        fields["time"] = datetime.now(UTC)  # Before git, which may be slow.
        checkout = self._checkout(may_be_recent=suggestion.is_a_part)
        self._append(checkout, [_observation(suggestion, checkout, kind, details, **fields)])
        return checkout.branch

    def knows(self, suggestion: Suggestion) -> bool:
        """False once it has been forgotten."""
        return self._store.knows(suggestion.id)

    def branch(self) -> str | None:
        return self._repository.checkout().branch

    def _append(self, checkout: Checkout, new: Sequence[Observation]) -> None:
        if self._store.record(checkout.keys, new):
            for each in new:
                log("observation", kind=each.kind, suggestion=each.suggestion)

    def _checkout(self, *, may_be_recent: bool) -> Checkout:
        """Asking git again for each of a task's files would take seconds."""
        if not (may_be_recent and self._last and time.monotonic() < self._last[0]):
            self._last = time.monotonic() + _BURST_SECONDS, self._repository.checkout()
        return self._last[1]


def _observation(
    suggestion: Suggestion,
    checkout: Checkout,
    kind: str,
    details: dict[str, object],
    **fields: object,
) -> Observation:
    span, mask = suggestion.change.span, suggestion.mask
    in_code = is_code(language_called(suggestion.origin.language or ""))
    lines = MaskedLines(suggestion.base.document, mask, is_code=in_code)
    for text in (join_lines(suggestion.change.lines), str(fields.get("final_text") or "")):
        mask.study(text, is_code=in_code)
    if kind != "suggested":
        fields |= {"prompt": None, "model_text": None}  # They are large, and stand there once.
    common = {
        "id": str(uuid.uuid4()),
        "kind": kind,
        "time": datetime.now(UTC),
        "trace": current_trace(),
        "details": suggestion.origin.details | _details(suggestion) | details,
        "suggestion": suggestion.id,
        "branch": checkout.branch,
        "commit": checkout.commit,
        "line": span.start,
        "before": join_lines(lines[max(span.start - _LINES_AROUND, 0) : span.start]),
        "target": join_lines(span.of(lines)),
        "after": join_lines(lines[span.end : span.end + _LINES_AROUND]),
        "shown_text": join_lines(suggestion.change.lines),
    }
    observation = suggestion.origin.model_copy(update=common | fields)
    observation.masked(mask.hide)  # A secret first recognised in one field may be in another.
    return observation.masked(mask.hide)


def _details(suggestion: Suggestion) -> dict[str, object]:
    first = suggestion.first or suggestion
    lessons = {
        "written": join_lines(suggestion.written.lines) if suggestion.written else "",
        "lessons": [*dict.fromkeys(each.id for each in (*first.lessons, *suggestion.lessons))],
        "skipped": list(suggestion.skipped),
        "first": suggestion.first and first.id,
    }
    return {name: value for name, value in lessons.items() if value} | {
        "hunks": {hunk.id: str(hunk.state) for hunk in suggestion.hunks},
        "imports": [
            line
            for hunk in suggestion.hunks
            if hunk.is_import and hunk.state is not State.REJECTED
            for line in hunk.edit.lines
            if line
        ],
    }
