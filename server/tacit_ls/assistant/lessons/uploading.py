"""Keeping the team server level with the Observations of a member who chose to upload them."""

import asyncio
from itertools import islice

from filelock import FileLock, Timeout

from tacit_ls.home import make_private_file
from tacit_ls.learning.stripping import stripped_observation
from tacit_ls.learning.team_copy import TeamCopy
from tacit_ls.memory.store import Store
from tacit_ls.model.team import TeamServer
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.workspace.workspace import Workspace

_KINDS = ("suggested", "accepted", "rejected", "ignored", "corrected", "survived")
_AT_ONCE, _FORGOTTEN_AT_ONCE = 20, 10_000
_LARGEST = 200_000
# Of the store's rows, between one saved cursor and the next.
_PAGE = 200


class Uploader:
    def __init__(self, store: Store, workspace: Workspace) -> None:
        self._store, self._workspace = store, workspace

    async def catch_up(
        self, server: TeamServer, copy: TeamCopy, remote: str, settings: Settings
    ) -> None:
        """What was forgotten is deleted there even after the member has stopped uploading."""
        if not settings.team_observations and copy.cursor() is None:
            return
        make_private_file(copy.lock_file)
        # Or another window's upload could arrive after its deletion.
        lock = FileLock(copy.lock_file, timeout=0, mode=0o600)
        try:
            lock.acquire()
        except Timeout:
            return
        try:
            await _forget(server, copy)
            if settings.team_observations and settings.is_in_a_team:
                await self._upload(server, copy, remote, settings)
        finally:
            lock.release()

    async def _upload(
        self, server: TeamServer, copy: TeamCopy, remote: str, settings: Settings
    ) -> None:
        while page := await asyncio.to_thread(self._next_page, copy, settings):
            new, cursor = page
            for at in range(0, len(new), _AT_ONCE):
                body = {"repository": remote, "observations": new[at : at + _AT_ONCE]}
                await server.ask("POST", "observations", body)
            await asyncio.to_thread(copy.set_cursor, cursor)

    def _next_page(self, copy: TeamCopy, settings: Settings) -> tuple[list[object], str] | None:
        store, workspace = self._store, self._workspace
        if not store.file.exists() or not (
            id := store.identify(workspace.repository.checkout().keys)
        ):
            return None
        cursor, last = copy.cursor() or "", store.last(id)
        if cursor == last:
            return None
        if not store.has(cursor):  # Forgotten, or restored. The server skips what it has.
            copy.set_cursor(cursor := "")
        found = [*islice(store.between(id, cursor, last, _KINDS, lambda _: None), _PAGE)]
        new: list[object] = [
            stripped_observation(each, Mask(settings.secrets)).model_dump(mode="json")
            for each in found
            if not (each.path and workspace.is_private_in_repository(each.path))
            and _is_an_id(each.id)
            and len(each.model_dump_json(exclude={"prompt"})) < _LARGEST
        ]
        return new, store.cursor_at(found[-1].id) if len(found) == _PAGE else last


async def _forget(server: TeamServer, copy: TeamCopy) -> None:
    for file, ids in await asyncio.to_thread(lambda: [*copy.to_forget()]):
        for at in range(0, len(ids), _FORGOTTEN_AT_ONCE):
            some = [each for each in ids[at : at + _FORGOTTEN_AT_ONCE] if _is_an_id(each)]
            await server.ask("POST", "observations/forget", {"ids": some})
        file.unlink(missing_ok=True)


def _is_an_id(text: str) -> bool:
    """An import may have brought any."""
    return 0 < len(text) <= 300 and text.isprintable()
