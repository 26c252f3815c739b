"""Getting an accepted change into a file, and knowing that it arrived."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Protocol, TypeVar

from tacit_ls.errors import TacitError
from tacit_ls.text.buffers import Buffers, Snapshot
from tacit_ls.text.change import FileChange
from tacit_ls.text.document import Document
from tacit_ls.text.edits import LineEdit, diff_lines
from tacit_ls.text.uris import identity
from tacit_ls.workspace.files import carry_out, is_carried_out, require_possible

_ECHO_SECONDS = 2.0
# Eglot reports no change while it waits for a command, and Emacs is frozen until we answer.
_AWAITED_ECHO_SECONDS = 0.3
_PAUSE_SECONDS = 0.4
_MOST_PAUSES = 25
_TRIES = 5

Result = TypeVar("Result")


class Editor(Protocol):
    async def apply(self, changes: Sequence[FileChange]) -> None:
        """Raises a TacitError if they were refused."""


class Disk:
    """The editor, for a user who has none open."""

    async def apply(self, changes: Sequence[FileChange]) -> None:
        for each in changes:
            require_possible(each)
        for each in changes:
            carry_out(each)


class Courier:
    """An editor's "applied" proves nothing: Neovim drops a stale edit and reports success.

    What counts is the change that it reports next. An edit is stale only after typing, which is
    reported too, so silence means that the editor is holding its report back, as LSP4IJ does.
    """

    def __init__(self, editor: Editor, buffers: Buffers) -> None:
        self._editor, self._buffers = editor, buffers
        self._unreported: dict[str, Snapshot] = {}
        self.on_delivery: Callable[[Document, Document], None] = lambda *_: None
        """Told the text before and after, just before an edit is sent."""

    async def catch_up(self, uri: str) -> None:
        """Until our last edit is reported, our text is behind and no other edit can be placed."""
        behind = self._unreported.get(identity(uri))
        if behind is not None and not await self._changes(behind, _ECHO_SECONDS):
            message = "The editor has not reported the last edit yet. Try again in a moment."
            raise TacitError("editor_behind", message)
        self._unreported.pop(identity(uri), None)

    async def between_keystrokes(
        self, since: Snapshot, attempt: Callable[[], Awaitable[Result]]
    ) -> Result:
        """For an edit that comes by itself, while the user may be typing.

        It waits for a pause, since LSP4IJ would apply a stale edit, and tries again if typing
        made another editor drop it.
        """
        uri, tries = since.document.uri, 0
        while True:
            for _ in range(_MOST_PAUSES):
                now = self._buffers.get(uri)
                if now is None or now is since or not await self._changes(now, _PAUSE_SECONDS):
                    break
            before, tries = self._buffers.get(uri), tries + 1
            try:
                return await attempt()
            except TacitError as error:
                may_be_stale = error.code in ("not_applied", "editor_behind") and tries < _TRIES
                if not (may_be_stale and before and await self._changes(before, _ECHO_SECONDS)):
                    raise

    async def deliver(self, now: Snapshot, change: FileChange, *, is_awaited: bool = False) -> None:
        """`is_awaited` says that a plain client waits for the command that this is part of."""
        if failures := await self.deliver_all([(now, change)], is_awaited=is_awaited):
            raise failures[change.document.uri]

    async def deliver_all(
        self, parcels: Sequence[tuple[Snapshot, FileChange]], *, is_awaited: bool = False
    ) -> dict[str, TacitError]:
        """As one edit. Returns those that did not arrive, by URI: an editor may stop half way."""
        results = {each.document.uri: Document(each.document.uri, each.text) for _, each in parcels}
        for _, each in parcels:
            self.on_delivery(each.document, results[each.document.uri])
        missing = {each.document.uri: (now, each) for now, each in parcels}
        has_all = asyncio.Event()

        def look() -> None:
            for uri, (now, _) in [*missing.items()]:
                current = self._buffers.get(uri)
                if (
                    current
                    and current is not now
                    and _has(now.document, results[uri], current.document)
                ):
                    del missing[uri]
            if not any(each.is_reported for _, each in missing.values()):
                has_all.set()

        with self._buffers.watching(look):
            try:
                await self._editor.apply([each for _, each in parcels])
            except TacitError as error:
                return {
                    uri: error for uri, (_, each) in missing.items() if not is_carried_out(each)
                }
            if any(each.is_reported for _, each in missing.values()):
                await _wait(has_all, _AWAITED_ECHO_SECONDS if is_awaited else _ECHO_SECONDS)
        silent = {uri: now for uri, (now, each) in missing.items() if each.is_reported}
        self._unreported |= {
            identity(uri): now for uri, now in silent.items() if self._buffers.get(uri) is now
        }
        message = "The editor did not apply the edit, as the file changed just then. Accept again."
        return {
            uri: TacitError("not_applied", message)
            for uri, now in silent.items()
            if self._buffers.get(uri) not in (now, None)
        }

    async def _changes(self, seen: Snapshot, seconds: float) -> bool:
        uri, changed = seen.document.uri, asyncio.Event()

        def look() -> None:
            if self._buffers.get(uri) is not seen:
                changed.set()

        with self._buffers.watching(look):
            look()
            await _wait(changed, seconds)
        return self._buffers.get(uri) is not seen


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


def _has(before: Document, expected: Document, after: Document) -> bool:
    if after.lines == expected.lines:
        return True
    edits = diff_lines(before.lines, expected.lines)
    return bool(edits) and all(_shows(before, after, each) for each in edits)


def _shows(before: Document, after: Document, edit: LineEdit) -> bool:
    """Whether the edit's lines have appeared, or for a deletion, gone."""
    lines = [*edit.lines] or edit.span.of(before.lines)
    growth = len(after.places_of(lines)) - len(before.places_of(lines))
    return growth > 0 if edit.lines else growth < 0
