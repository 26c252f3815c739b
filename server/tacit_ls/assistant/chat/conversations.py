"""Chats, which last as long as the process."""

import uuid
from dataclasses import dataclass, field

from tacit_ls.agent import prompts
from tacit_ls.assistant.requests import Place
from tacit_ls.assistant.tasks.workbench import Workbench
from tacit_ls.context.target import find_target
from tacit_ls.model.messages import Message
from tacit_ls.text.document import Position, Range
from tacit_ls.text.tracking import Drift
from tacit_ls.workspace.workspace import Workspace

_MOST_CONVERSATIONS = 100
_MOST_MESSAGES = 200


@dataclass
class Conversation:
    id: str
    history: list[Message] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)
    """Seen in earlier turns. A reply may quote one where nothing marks it as a secret."""
    place: Place | None = None
    """The code last talked about, which a follow-up means if it names none."""
    bench: Workbench | None = None
    """Once the agent has worked in it."""

    def add_turn(self, message: str, reply: str) -> None:
        self.history += [prompts.user(message), prompts.assistant(reply or "(nothing)")]
        del self.history[:-_MOST_MESSAGES]


class Conversations:
    def __init__(self) -> None:
        self._by_id: dict[str, Conversation] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def secrets(self) -> set[str]:
        return {secret for each in self._by_id.values() for secret in each.secrets}

    def resume(self, id: str | None) -> Conversation:
        """An id that is not known starts a new one, so a chat goes on after a restart."""
        id = id or str(uuid.uuid4())
        conversation = self._by_id[id] = self._by_id.pop(id, Conversation(id))
        if len(self._by_id) > _MOST_CONVERSATIONS:
            del self._by_id[next(iter(self._by_id))]
        return conversation


def followed(workspace: Workspace, place: Place | None) -> Place | None:
    """An earlier place, in the file as it is now."""
    if place is None or not workspace.exists(place.snapshot.document.uri):
        return None
    now = workspace.snapshot(place.snapshot.document.uri)
    if place.selection is None:
        return Place(now)
    target = find_target(workspace.source(place.snapshot.document), place.selection)
    span = Drift(place.snapshot, now).around(target.span)
    return Place(now, Range(Position(span.start), Position(span.end)))
