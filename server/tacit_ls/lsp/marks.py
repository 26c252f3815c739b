"""Quiet hints in the margin, as diagnostics, which every editor can draw."""

from lsprotocol import types

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.lsp import shapes
from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import Json
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit
from tacit_ls.text.uris import identity

SOURCE = "tacit"


class Marks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._marked: set[str] = set()

    def refresh(self, assistant: Assistant, uri: str) -> None:
        session, buffer = self._session, self._session.buffers.get(uri)
        session.refresh_lenses()
        marks = []
        if buffer:
            uri = buffer.document.uri
            marks = [
                self._mark(buffer.document, each.span.start, "Tacit's edit. Keep it, or undo it.")
                for each in assistant.choices.on_trial(buffer.document)
                if not session.abilities.shows_lenses
            ]
        if marks or identity(uri) in self._marked:
            params = {"uri": uri, "diagnostics": marks}
            session.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
            (self._marked.add if marks else self._marked.discard)(identity(uri))

    def _mark(self, document: Document, line: int, message: str) -> Json:
        start, text = document.start_of(line), document.line(line)
        whole = Edit(start + len(text) - len(text.lstrip()), start + len(text), "")
        return {
            "range": shapes.text_edit(document, whole, self._session.abilities.columns)["range"],
            "severity": types.DiagnosticSeverity.Hint.value,
            "source": SOURCE,
            "message": message,
        }
