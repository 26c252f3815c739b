"""Quiet hints in the text, as diagnostics, which every editor can draw."""

from collections.abc import Iterator

from lsprotocol import types

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.lsp import shapes
from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import Json
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit, minimal_edits

SOURCE = "tacit"

_MOST_HINTS = 200


class Marks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown: dict[str, list[Json]] = {}
        self._announced: Json = {"title": None, "places": 0}

    def refresh(self, assistant: Assistant, uri: str) -> None:
        buffer = self._session.buffers.get(uri)
        uri = buffer.document.uri if buffer else uri
        marks = [*self._in(assistant, buffer.document)] if buffer else []
        if marks != self._shown.get(uri, []):
            self._shown[uri] = marks
            if not marks:
                del self._shown[uri]
            params = {"uri": uri, "diagnostics": marks}
            self._session.protocol.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def refresh_next_edits(self, assistant: Assistant) -> None:
        for document in self._session.buffers.documents():
            if assistant.is_ours(document.uri):
                self.refresh(assistant, document.uri)
        offering, count = assistant.repeater.offering, len(assistant.repeater.spots())
        news = {"title": str(offering.repeat) if offering and count else None, "places": count}
        if news != self._announced:
            self._announced = news
            self._session.protocol.notify("tacit/nextEdit", news)

    def _in(self, assistant: Assistant, document: Document) -> Iterator[Json]:
        if not self._session.abilities.shows_lenses:
            for each in assistant.choices.on_trial(document):
                yield self._mark(document, each.span.start, "Tacit's edit. Keep it, or undo it.")
        offering, spots = assistant.repeater.offering, assistant.repeater.spots_in(document)
        if offering is None:
            return
        for spot in spots[:_MOST_HINTS]:
            [first, *_] = minimal_edits(document, [spot.edit])
            is_in_a_line = first.start < first.end and len(spot.span) == len(spot.edit.lines)
            message = f"Repeat your change? {offering.repeat}"
            yield self._mark(document, first if is_in_a_line else spot.span.start, message)
        last = offering.examples[1]
        if not spots and last.source.document.uri == document.uri and assistant.repeater.spots():
            message = f"Repeat your change in other files? {offering.repeat}"
            yield self._mark(document, last.line, message)

    def _mark(self, document: Document, place: Edit | int, message: str) -> Json:
        if isinstance(place, int):
            start, text = document.start_of(place), document.line(place)
            place = Edit(start + len(text) - len(text.lstrip()), start + len(text), "")
        return {
            "range": shapes.text_edit(document, place, self._session.abilities.columns)["range"],
            "severity": types.DiagnosticSeverity.Hint.value,
            "source": SOURCE,
            "message": message,
        }
