"""From `initialize` to `exit`."""

from pathlib import Path
from typing import Any

from lsprotocol import types

from tacit_ls import __version__
from tacit_ls.logs import log
from tacit_ls.lsp.capabilities import Abilities, server_capabilities
from tacit_ls.lsp.parent import when_dead
from tacit_ls.lsp.session import Session
from tacit_ls.text.uris import path_of


def initialize(session: Session, params: types.InitializeParams) -> types.InitializeResult:
    session.abilities = Abilities.of(params)
    uris = [folder.uri for folder in params.workspace_folders or []] or [params.root_uri or ""]
    session.folders = [path for uri in uris if (path := path_of(uri))]
    if not session.folders and params.root_path:
        session.folders = [Path(params.root_path).absolute()]
    session.startup_settings = _section(params.initialization_options, "settings")
    session.protocol.is_initialized = True
    if params.process_id:  # A dead editor's other children can hold our input open.
        when_dead(params.process_id, session.is_over.set)
    log("lsp.initialize", client=params.client_info and params.client_info.name)
    return types.InitializeResult(
        server_capabilities(session.abilities), types.ServerInfo("tacit", __version__)
    )


def initialized(session: Session, _: types.InitializedParams) -> None:
    session.start_loading()


def did_change_configuration(session: Session, params: types.DidChangeConfigurationParams) -> None:
    session.pushed_settings = _section(params.settings, "tacit")


def did_change_folders(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    removed = {path_of(folder.uri) for folder in params.event.removed}
    added = [path for folder in params.event.added if (path := path_of(folder.uri))]
    session.folders = [folder for folder in session.folders if folder not in removed] + added


def cancel_progress(session: Session, params: types.WorkDoneProgressCancelParams) -> None:
    if task := session.cancellable.get(params.token):
        task.cancel()


async def shutdown(session: Session, _: None) -> None:
    session.protocol.is_shut_down = True
    await session.close()


def exit(session: Session, _: None) -> None:
    session.is_over.set()


def _section(options: Any, name: str) -> dict[str, Any]:
    found = options.get(name) if isinstance(options, dict) else None
    return found if isinstance(found, dict) else {}
