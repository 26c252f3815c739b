"""Chat in a `*.tacit.md` buffer. The buffer is the whole record, so it can be edited and kept."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tacit_ls.agent.intent import COMMANDS, Intent, Wish, read_message, slash_command
from tacit_ls.assistant.requests import ChatReply, ChatRequest, Exchange, Place
from tacit_ls.context.attachments import mentioned_files
from tacit_ls.context.transcript import Speech, blocks_in, reply_below, speeches
from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.review.delivery import Courier
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.change import FileChange
from tacit_ls.text.document import Document, Position, Range, Span
from tacit_ls.text.edits import minimal_edits
from tacit_ls.text.tracking import Drift
from tacit_ls.text.uris import identity
from tacit_ls.workspace.workspace import Workspace

Chat = Callable[[ChatRequest, Listener], Awaitable[ChatReply]]


@dataclass(frozen=True)
class Applicable:
    """A block of a reply, and the file that the chat was about at that point."""

    span: Span
    code: str
    uri: str
    name: str


class ChatFiles:
    def __init__(self, workspace: Workspace, courier: Courier, chat: Chat) -> None:
        self._workspace, self._courier, self._chat = workspace, courier, chat
        self._answering: set[str] = set()

    def unsent(self, document: Document) -> Speech | None:
        """The last thing said, if the user said it and no reply is on its way."""
        said = speeches(document)
        is_waiting = said and said[-1].is_the_users
        return said[-1] if is_waiting and identity(document.uri) not in self._answering else None

    def applicable(self, document: Document) -> list[Applicable]:
        """This blocks."""
        found: list[Applicable] = []
        about = None
        for speech in speeches(document):
            if speech.is_the_users:
                about = next(iter(mentioned_files(self._workspace, speech.text)), about)
            elif about:
                uri, name = about.source.document.uri, about.source.name
                found += [
                    Applicable(each.span, each.code, uri, name)
                    for each in blocks_in(document, speech)
                ]
        return found

    async def send(self, snapshot: Snapshot, listener: Listener) -> ChatReply:
        document, key = snapshot.document, identity(snapshot.document.uri)
        self._workspace.require_public(document.uri)
        if key in self._answering:
            raise TacitError("busy", "A reply is on its way. Wait for it, or stop it.")
        if (message := self.unsent(document)) is None:
            raise TacitError("no_instruction", "Type a message at the end, under `## You`.")
        self._answering.add(key)
        try:
            said = speeches(document)
            place = await asyncio.to_thread(self._place, said)
            request = ChatRequest(message.text, place, key, history=_history(said))
            reply = await self._chat(request, listener)
            await self._courier.between_keystrokes(
                snapshot, lambda: self._write(snapshot, message.span, reply.redacted.reply)
            )
            return reply
        finally:
            self._answering.discard(key)

    def _place(self, said: Sequence[Speech]) -> Place | None:
        """Lines that the message names, or for a change, the file last named."""
        command = slash_command(said[-1].text)  # It may be one of the user's own.
        is_known = command is None or command[0] in COMMANDS
        wish = (
            read_message(said[-1].text) if is_known else Wish(Intent.UNCLEAR, "", is_command=True)
        )
        acts_on_code = wish.intent.changes_code or wish.is_command
        for speech in reversed(said if acts_on_code else said[-1:]):
            named = mentioned_files(self._workspace, speech.text) if speech.is_the_users else []
            for each in named:
                snapshot, lines = self._workspace.snapshot(each.source.document.uri), each.lines
                if lines and speech is said[-1]:
                    return Place(snapshot, Range(Position(lines.start), Position(lines.end)))
                if acts_on_code and (speech is said[-1] or not lines):
                    return Place(snapshot)
            if named:
                break
        return None

    async def _write(self, then: Snapshot, message: Span, reply: str) -> None:
        uri = then.document.uri
        await self._courier.catch_up(uri)
        if (now := self._workspace.buffers.get(uri)) is None:
            raise TacitError("no_such_file", "The chat was closed before its reply came.")
        edit = reply_below(now.document, Drift(then, now).around(message), reply)
        change = FileChange(now.document, tuple(minimal_edits(now.document, [edit])))
        await self._courier.deliver(now, change)


def _history(said: Sequence[Speech]) -> tuple[Exchange, ...]:
    return tuple(
        Exchange(asked.text, answered.text)
        for asked, answered in pairwise(said)
        if asked.is_the_users and not answered.is_the_users
    )
