"""Getting an accepted change into a file, and knowing that it arrived."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from tacit_ls.errors import TacitError
from tacit_ls.text.buffers import Buffers, Snapshot
from tacit_ls.text.document import Document
from tacit_ls.text.edits import LineEdit, apply_edits, apply_line_edits, minimal_edits
from tacit_ls.text.uris import identity, path_of
from tacit_ls.workspace.files import write_file

_ECHO_SECONDS = 2.0


class Editor(Protocol):
    async def apply(self, document: Document, edits: Sequence[LineEdit], *, create: bool) -> None:
        """Raises a TacitError if the edits were refused."""


class Disk:
    """The editor, for a user who has none open."""

    async def apply(self, document: Document, edits: Sequence[LineEdit], *, create: bool) -> None:
        path = path_of(document.uri)
        assert path is not None, "only files can be read without an editor"
        write_file(path, apply_edits(document.text, minimal_edits(document, edits)))


class Courier:
    """An editor's "applied" proves nothing: Neovim drops a stale edit and reports success.

    What counts is the change that it reports next. An edit is stale only after typing, which is
    reported too, so silence means that the editor is holding its report back, as LSP4IJ does.
    """

    def __init__(self, editor: Editor, buffers: Buffers) -> None:
        self._editor, self._buffers = editor, buffers
        self._unreported: dict[str, Snapshot] = {}

    async def catch_up(self, uri: str) -> None:
        """Until our last edit is reported, our text is behind and no other edit can be placed."""
        behind = self._unreported.get(identity(uri))
        if behind is not None and self._buffers.get(uri) is behind:
            changed = asyncio.Event()
            with self._buffers.watching(changed.set):
                await _wait(changed)
            if self._buffers.get(uri) is behind:
                message = "The editor has not reported the last edit yet. Try again in a moment."
                raise TacitError("editor_behind", message)
        self._unreported.pop(identity(uri), None)

    async def deliver(self, now: Snapshot, edits: Sequence[LineEdit], *, create: bool) -> None:
        document, arrived = now.document, asyncio.Event()
        expected = apply_line_edits(document.lines, edits)

        def look() -> None:
            current = self._buffers.get(document.uri)
            if current is None or current is now:
                return
            after = current.document
            if after.lines == expected or all(_shows(document, after, edit) for edit in edits):
                arrived.set()

        with self._buffers.watching(look):
            try:
                await self._editor.apply(document, edits, create=create)
            except TacitError:
                if not arrived.is_set():
                    raise
            if document.version is None or await _wait(arrived):
                return
        current = self._buffers.get(document.uri)
        if current is now:
            self._unreported[identity(document.uri)] = now
        elif current is not None:
            message = (
                "The editor did not apply the edit, as the file changed just then. Accept again."
            )
            raise TacitError("not_applied", message)


async def _wait(event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), _ECHO_SECONDS)
    return event.is_set()


def _shows(before: Document, after: Document, edit: LineEdit) -> bool:
    """Whether the edit's lines have appeared, or for a deletion, gone."""
    lines = [*edit.lines] or edit.span.of(before.lines)
    growth = len(after.places_of(lines)) - len(before.places_of(lines))
    return growth > 0 if edit.lines else growth < 0
