"""Writing down what happens to Suggestions."""

import asyncio
import time
import uuid
from datetime import UTC, datetime
from functools import partial

from tacit_ls.errors import TacitError
from tacit_ls.logs import current_trace, log
from tacit_ls.memory.store import Store
from tacit_ls.review.suggestion import State, Suggestion
from tacit_ls.syntax.languages import is_code, language_called
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.workspace.git import Checkout, Repository

_LINES_AROUND = 20
_BURST_SECONDS = 1


class Journal:
    def __init__(self, store: Store, repository: Repository) -> None:
        self._store, self._repository = store, repository
        self._last: tuple[float, Checkout] | None = None

    async def record(self, suggestion: Suggestion, kind: str, **fields: object) -> str | None:
        """Durable on return. Returns the branch that the work is on."""
        return await asyncio.to_thread(partial(self.write, suggestion, kind, {}, **fields))

    def write(
        self, suggestion: Suggestion, kind: str, details: dict[str, object], **fields: object
    ) -> str | None:
        """This blocks. If the store fails, editing goes on and the Suggestion says so."""
        fields |= {"kind": kind, "time": datetime.now(UTC), "trace": current_trace()}
        fields["details"] = suggestion.origin.details | _details(suggestion) | details
        checkout = self._checkout(may_be_recent=suggestion.is_a_part)
        try:
            self._write(suggestion, checkout, fields)
        except TacitError as error:
            log("observation.lost", kind=kind)
            warning = f"This was not recorded. {error.message}"
            if warning not in suggestion.warnings:
                suggestion.warnings.append(warning)
        else:
            log("observation", kind=kind, suggestion=suggestion.id)
        return checkout.branch

    def knows(self, suggestion: Suggestion) -> bool:
        """False once it has been forgotten."""
        return self._store.knows(suggestion.id)

    def branch(self) -> str | None:
        return self._repository.checkout().branch

    def _checkout(self, *, may_be_recent: bool) -> Checkout:
        """Asking git again for each of a task's files would take seconds."""
        if not (may_be_recent and self._last and time.monotonic() < self._last[0]):
            self._last = time.monotonic() + _BURST_SECONDS, self._repository.checkout()
        return self._last[1]

    def _write(self, suggestion: Suggestion, checkout: Checkout, fields: dict[str, object]) -> None:
        span, mask = suggestion.change.span, suggestion.mask
        # Masked whole and then cut, since a key's lines are not recognisable one by one.
        in_code = is_code(language_called(suggestion.origin.language or ""))
        lines = split_lines(mask.hide(suggestion.base.document.text, is_code=in_code))
        for text in (join_lines(suggestion.change.lines), str(fields.get("final_text") or "")):
            mask.study(text, is_code=in_code)
        if fields["kind"] != "suggested":
            fields |= {"prompt": None, "model_text": None}  # They are large, and stand there once.
        common = {
            "id": str(uuid.uuid4()),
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
        self._store.append(checkout.keys, [observation.masked(mask.hide)])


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
