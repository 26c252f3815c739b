"""What the user can do at a place in a file, as an editor would list it. No model is asked."""

import asyncio
from dataclasses import dataclass

from tacit_ls.agent.offers import Offer, offers
from tacit_ls.assistant.chat.files import Applicable, ChatFiles
from tacit_ls.assistant.finding.anticipation import Anticipation
from tacit_ls.assistant.finding.finder import Finder
from tacit_ls.assistant.requests import Place
from tacit_ls.context.orders import Order, find_orders, marked_lines
from tacit_ls.context.transcript import is_transcript
from tacit_ls.review.trials import Trials
from tacit_ls.text.document import Document, Span


@dataclass(frozen=True)
class OnTrial:
    span: Span
    id: str


@dataclass(frozen=True)
class Unsent:
    """A message in a chat file."""

    span: Span


Waiting = Order | OnTrial | Unsent | Applicable
"""Something in a file that waits for the user's word, wherever their cursor is."""


class Choices:
    def __init__(
        self, finder: Finder, anticipation: Anticipation, trials: Trials, chats: ChatFiles
    ) -> None:
        self._workspace, self._trials, self._chats = finder.index.workspace, trials, chats
        self._anticipation, self._outlines = anticipation, finder.outlines

    async def offers(self, place: Place) -> list[Offer]:
        document = place.snapshot.document
        if place.selection is None or not self._is_code(document):
            return []
        source = await self._outlines.latest(self._workspace.source(document), place.lines)
        self._anticipation.expect(document, place.lines.start)
        return offers(source, place.selection, place.diagnostics)

    async def waiting(self, document: Document, within: Span | None = None) -> list[Waiting]:
        """Comments are looked for only `within` these lines."""
        await self._trials.settled()
        found: list[Waiting] = [*self.on_trial(document)]
        if (marked := marked_lines(document, within)) and self._is_code(document):
            focus = await self._outlines.near(self._workspace.source(document), marked)
            found += find_orders(focus.source, marked)
        elif is_transcript(document.uri) and not self._workspace.is_private(document.uri):
            if message := self._chats.unsent(document):
                found.append(Unsent(message.span))
            found += await asyncio.to_thread(self._chats.applicable, document)
        return found

    def on_trial(self, document: Document) -> list[OnTrial]:
        return [OnTrial(span, id) for id, span in self._trials.places(document).items()]

    def _is_code(self, document: Document) -> bool:
        return not is_transcript(document.uri) and not self._workspace.is_private(document.uri)
