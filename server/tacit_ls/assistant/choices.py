"""What the user can do at a place in a file, as an editor would list it. No model is asked."""

import asyncio
from dataclasses import dataclass

from tacit_ls.agent.offers import Offer, offers
from tacit_ls.assistant.chat_files import Applicable, ChatFiles
from tacit_ls.assistant.outlines import Outlines
from tacit_ls.assistant.requests import Place
from tacit_ls.context.orders import Order, find_orders, may_hold_orders
from tacit_ls.context.transcript import is_transcript
from tacit_ls.review.trials import Trials
from tacit_ls.text.document import Document, Span
from tacit_ls.workspace.workspace import Workspace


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
    def __init__(self, workspace: Workspace, trials: Trials, chats: ChatFiles) -> None:
        self._workspace, self._trials, self._chats = workspace, trials, chats
        self._outlines = Outlines()

    async def offers(self, place: Place) -> list[Offer]:
        document = place.snapshot.document
        if place.selection is None or not self._is_code(document):
            return []
        source = await self._outlines.latest(self._workspace.source(document))
        return offers(source, place.selection, place.diagnostics)

    async def waiting(self, document: Document) -> list[Waiting]:
        await self._trials.settled()
        found: list[Waiting] = [*self.on_trial(document)]
        if self._is_code(document) and may_hold_orders(document.text):
            source = await self._outlines.current(self._workspace.source(document))
            found += find_orders(source)
        elif is_transcript(document.uri) and not self._workspace.is_private(document.uri):
            if message := self._chats.unsent(document):
                found.append(Unsent(message.span))
            found += await asyncio.to_thread(self._chats.applicable, document)
        return found

    def on_trial(self, document: Document) -> list[OnTrial]:
        return [OnTrial(span, id) for id, span in self._trials.places(document).items()]

    def _is_code(self, document: Document) -> bool:
        return not is_transcript(document.uri) and not self._workspace.is_private(document.uri)
