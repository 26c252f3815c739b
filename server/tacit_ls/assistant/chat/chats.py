"""A chat message, and who answers it: one request to the model, or the agent."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from tacit_ls.agent.intent import COMMANDS, Intent, Wish, needs_tools, read_message, slash_command
from tacit_ls.agent.loop.history import Said
from tacit_ls.assistant.chat.chatting import Turn
from tacit_ls.assistant.chat.conversations import Conversation, Conversations, followed
from tacit_ls.assistant.finding.surveying import Surveyor
from tacit_ls.assistant.models import Models
from tacit_ls.assistant.requests import ChatReply, ChatRequest, Exchange
from tacit_ls.assistant.suggesting import Suggester
from tacit_ls.assistant.tasks.agent import Agent
from tacit_ls.assistant.tasks.parallel import ParallelTasks
from tacit_ls.errors import TacitError
from tacit_ls.learning.given import Given
from tacit_ls.limits import require_brief
from tacit_ls.listener import Listener
from tacit_ls.review.desk import Desk


@dataclass(frozen=True)
class Chats:
    surveyor: Surveyor
    suggester: Suggester
    models: Models
    desk: Desk
    agent: Agent
    tasks: ParallelTasks
    add_note: Callable[[str], Awaitable[Given]]
    conversations: Conversations = field(default_factory=Conversations)

    async def commands(self) -> dict[str, str]:
        """Each slash command, with what it does."""
        own = await asyncio.to_thread(self.agent.runner.extensions.commands)
        built_in = {name: description for name, (_, description) in COMMANDS.items()}
        return built_in | {
            name: each.description for name, each in own.items() if name not in built_in
        }

    async def resume_last(self) -> tuple[str, str]:
        """The agent's last conversation here, and what was last asked in it."""
        if (last := await self.agent.last_conversation()) is None:
            raise TacitError(
                "no_conversation", "The agent has not worked here yet. Start with /agent."
            )
        conversation = self.conversations.resume(last[0])
        conversation.bench = conversation.bench or await self.agent.bench(last[0])
        return last

    async def chat(self, request: ChatRequest, listener: Listener) -> ChatReply:
        if not request.message.strip():
            raise TacitError(
                "no_instruction", "The message is empty. Type a question or a request."
            )
        require_brief("The message", request.message)
        conversation, wish = self._resume(request), await self._read(request.message)
        if wish.intent is Intent.REMEMBER:
            note = await self.add_note(wish.words)
            text = f"Noted for this repository. `tacit lessons forget {note.id[:8]}` takes it back."
            return ChatReply(
                conversation.id, text, Exchange("Remember: (a note)", text), is_ours=True
            )
        if wish.intent is Intent.PARALLEL:
            card = (await self.tasks.start(replace(request, message=wish.words))).card
            text = f"Started task {card.id}. Its change will be offered when it is done."
            return ChatReply(
                conversation.id, text, Exchange(f"/task {card.title}", text), is_ours=True
            )
        if wish.intent is Intent.ROLLBACK:
            return await self.agent.roll_back(conversation.bench)
        if self._is_for_the_agent(conversation, wish):
            return await self._delegate(conversation, request, wish, listener)
        return await self._answer(conversation, request, wish, listener)

    def _resume(self, request: ChatRequest) -> Conversation:
        conversation = self.conversations.resume(request.conversation)
        if request.history is not None:
            # A chat file that has been emptied is a new chat.
            if conversation.history and not request.history:
                conversation.bench = None
            conversation.history.clear()
            for earlier in request.history:
                conversation.add_turn(earlier.message, earlier.reply)
        return conversation

    async def _read(self, message: str) -> Wish:
        command = slash_command(message)
        if command is None or command[0] in COMMANDS:
            return read_message(message)
        own = await asyncio.to_thread(self.agent.runner.extensions.commands)
        if command[0] not in own:
            return read_message(message, own)
        words = own[command[0]].expand(command[1])
        if own[command[0]].uses_tools:
            return Wish(Intent.AGENT, words, is_command=True)
        # Its file may be a repository's, which must not get a note past the user.
        wish = read_message(words.lstrip("/ \n"))
        return (
            Wish(Intent.UNCLEAR, words)
            if wish.intent is Intent.REMEMBER or wish.is_command
            else wish
        )

    def _is_for_the_agent(self, conversation: Conversation, wish: Wish) -> bool:
        if wish.is_command:
            return wish.intent is Intent.AGENT
        may_work = self.agent.runner.workspace.is_a_project
        return conversation.bench is not None or (may_work and needs_tools(wish.words))

    async def _delegate(
        self, conversation: Conversation, request: ChatRequest, wish: Wish, listener: Listener
    ) -> ChatReply:
        self.agent.runner.require_a_task(wish.words)
        if conversation.bench is None:
            conversation.bench = await self.agent.bench(
                conversation.id,
                conversation.history,
                conversation.secrets,
                is_new=request.history == (),
            )
        bench = conversation.bench
        reply = await self.agent.take_turn(bench, replace(request, message=wish.words), listener)
        conversation.add_turn(request.message, reply.text)
        conversation.secrets |= bench.mask.known
        redacted = replace(reply.redacted, message=bench.mask.redact(request.message))
        return replace(reply, redacted=redacted)

    async def _answer(
        self, conversation: Conversation, request: ChatRequest, wish: Wish, listener: Listener
    ) -> ChatReply:
        message, workspace = request.message, self.agent.runner.workspace
        place = request.place or followed(workspace, conversation.place)
        turn = Turn(self.surveyor, self.suggester, conversation, wish)
        await turn.prepare(place, request.attachments)
        call = await self.models.call(listener, conversation.secrets, conversation.id)
        said = await turn.take(call, self.models.embedder(call.client.settings))
        conversation.add_turn(message, said.text)
        conversation.secrets, conversation.place = call.mask.known, place
        shown = await self.desk.offer(said.suggestion) if said.suggestion else None
        redacted = Exchange(call.mask.redact(message), call.mask.redact(said.text))
        if (bench := conversation.bench) and not bench.is_busy:
            bench.history.add(Said("user", redacted.message))
            bench.history.add(Said("assistant", redacted.reply or "(nothing)"))
        return ChatReply(conversation.id, said.text, redacted, shown, said.warnings, said.sources)
