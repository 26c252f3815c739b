"""Asking the editor to apply an edit."""

from collections.abc import Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tacit_ls.errors import TacitError
from tacit_ls.lsp import shapes
from tacit_ls.lsp.session import Session
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit
from tacit_ls.text.uris import path_of
from tacit_ls.workspace.files import create_file

_APPLY_SECONDS = 30
_ASKING_SECONDS = 3600


class LspEditor:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def apply(self, document: Document, edits: Sequence[Edit], *, create: bool) -> None:
        abilities = self._session.abilities
        if create and not abilities.creates_files and (path := path_of(document.uri)):
            create_file(path)
        params = {
            "label": "Tacit",
            "edit": shapes.workspace_edit(document, edits, abilities, create=create),
        }
        may_ask = abilities.is_emacs and document.version is None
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
