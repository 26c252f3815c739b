"""Keeping our text the same as the editor's. A keystroke does nothing else."""

from lsprotocol import types

from tacit_ls.logs import log
from tacit_ls.lsp.session import Session
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit


def did_open(session: Session, params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    language_id = getattr(item.language_id, "value", item.language_id)
    session.buffers.open(document := Document(item.uri, item.text, item.version, language_id))
    if session.loaded and session.buffers.get(item.uri):
        (assistant := session.loaded.for_uri(item.uri)).opened(document)
        session.loaded.marks.refresh(assistant, item.uri)
    log("lsp.opened", characters=len(item.text))


def did_change(session: Session, params: types.DidChangeTextDocumentParams) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    for change in params.content_changes:
        document, columns = session.buffers.followed(uri), session.abilities.columns
        if document is None:
            log("lsp.change_to_unopened_document")
            return
        start, end = 0, len(document.text)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = sorted(
                document.offset(columns.read(document, position.line, position.character))
                for position in (change.range.start, change.range.end)
            )
        session.buffers.change(uri, version, Edit(start, end, change.text))


def missed(session: Session, uri: str) -> None:
    """The editor has told of this file's text in a message that could not be read."""
    for assistant in session.assistants():
        assistant.closing(uri)
    session.buffers.lose(uri)


def did_save(session: Session, params: types.DidSaveTextDocumentParams) -> None:
    for assistant in session.assistants():
        assistant.saved(params.text_document.uri)


def did_change_files(session: Session, _: types.DidChangeWatchedFilesParams) -> None:
    for index in session.indexes.values():
        index.look()


def did_close(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    for assistant in session.assistants():
        assistant.closing(params.text_document.uri)
    session.buffers.close(uri := params.text_document.uri)
    if session.loaded:
        session.loaded.marks.refresh(session.loaded.for_uri(uri), uri)
