"""Asking the editor to apply an edit."""

from collections.abc import Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tacit_ls.errors import TacitError
from tacit_ls.lsp import shapes
from tacit_ls.lsp.session import Session
from tacit_ls.text.change import FileChange
from tacit_ls.text.uris import path_of
from tacit_ls.workspace.files import carry_out, create_file, require_possible

_APPLY_SECONDS = 30
_ASKING_SECONDS = 3600


class LspEditor:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def apply(self, changes: Sequence[FileChange]) -> None:
        """What the editor cannot do to a file is done on the disk."""
        abilities = self._session.abilities
        ours = [each for each in changes if not shapes.can_be_sent(each, abilities)]
        theirs = [each for each in changes if each not in ours]
        for each in ours:
            require_possible(each)
        if "create" not in abilities.file_operations:
            for each in theirs:
                if each.kind == "create" and (path := path_of(each.document.uri)):
                    create_file(path)
        if not abilities.checks_every_version:
            for each in theirs:
                await self._send([each])
        elif theirs:
            await self._send(theirs)
        for each in ours:
            carry_out(each)

    async def _send(self, changes: Sequence[FileChange]) -> None:
        abilities = self._session.abilities
        params = {"label": "Tacit", "edit": shapes.workspace_edit(changes, abilities)}
        may_ask = abilities.is_emacs and any(each.document.version is None for each in changes)
        seconds = _ASKING_SECONDS if may_ask else _APPLY_SECONDS
        try:
            result = await self._session.ask(types.WORKSPACE_APPLY_EDIT, params, seconds)
        except TimeoutError:
            reason = f"no answer in {seconds} seconds"
        except JsonRpcException as error:
            reason = error.message
        else:
            if getattr(result, "applied", False):
                return
            reason = getattr(result, "failureReason", None) or "it gave no reason"
        message = f"The editor did not apply the edit ({reason}). The suggestion is still pending."
        raise TacitError("not_applied", message)
