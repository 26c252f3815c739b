"""One command as it came, and how its result reaches the user in each way of reviewing."""

from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.requests import ChatReply, Outcome, Place
from tacit_ls.listener import Listener
from tacit_ls.lsp import shapes
from tacit_ls.lsp.arguments import Where
from tacit_ls.lsp.jobs import detach
from tacit_ls.lsp.progress import Bar, listening
from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import Json
from tacit_ls.lsp.workspaces import Workspaces
from tacit_ls.review.batches import Offered
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.buffers import Buffers

Result = TypeVar("Result")


@dataclass(frozen=True)
class Request:
    workspaces: Workspaces
    argument: Json
    progress_token: int | str | None
    buffers: Buffers
    """As they were when the request came, which is what its positions refer to."""

    @property
    def session(self) -> Session:
        return self.workspaces.session

    def place(self, asked: Where, uri: str) -> Place:
        snapshot = self.buffers.get(uri) or self.workspaces.for_uri(uri).workspace.snapshot(uri)
        return asked.place(snapshot, self.session.abilities.columns)

    def announce(self, offered: Offered) -> Json:
        return self.workspaces.announce(offered)

    def announce_around(self, assistant: Assistant, id: str) -> None:
        """What else has changed with one of the agent's Suggestions."""
        if batch := assistant.batches.holding(id):
            if id != batch.id and not batch.is_ordinary:
                self.announce(assistant.batches.show(batch))
            if any(each.batch is batch for each in assistant.tasks.all()):
                self.session.protocol.notify("tacit/tasksChanged", {})
            self.session.refresh_lenses()

    def announce_outcome(self, outcome: Outcome) -> Json:
        if outcome.replaced:
            self.announce(outcome.replaced)
        return self.announce(outcome.suggestion)

    async def at_length(
        self,
        asked: Where,
        work: Callable[[Listener], Awaitable[Result]],
        present: Callable[[Result], Awaitable[Json]],
    ) -> Json:
        """A plugin waits for the result. A plain client is answered at once."""

        async def in_turn(listener: Listener) -> Result:
            async with self.session.turns:
                return await work(listener)

        if not self.session.abilities.reviews:
            await detach(self.session, repr(asked), asked.token, in_turn, present)
            return {"state": "started"}
        with listening(
            self.session, Bar(self.session, self.progress_token), asked.token
        ) as listener:
            result = await in_turn(listener)
        return await present(result)

    async def present(self, assistant: Assistant, asked_in: str | None, outcome: Outcome) -> Json:
        suggestion = self.announce_outcome(outcome)
        if not self.session.abilities.reviews:
            await self.finish(
                self.workspaces.display.try_out(assistant, outcome.suggestion, asked_in)
            )
        return suggestion

    async def present_reply(
        self, assistant: Assistant, asked_in: str | None, reply: ChatReply
    ) -> Json:
        result: Json = {
            "conversation": reply.conversation,
            "reply": reply.text,
            "redacted": asdict(reply.redacted),
            "warnings": list(reply.warnings),
            "sources": [
                {
                    "uri": (assistant.workspace.root / each.name).as_uri(),
                    "range": shapes.lines_range(each.lines),
                    "label": str(each),
                }
                for each in reply.sources
            ],
        }
        if reply.warnings and not self.session.abilities.reviews:
            self.session.show(" ".join(reply.warnings))
        if reply.replaced:
            self.workspaces.announce(reply.replaced, with_its_files=True)
        if isinstance(offered := reply.suggestion, Shown):
            result["suggestion"] = await self.present(assistant, asked_in, Outcome(offered))
        elif offered:
            result["suggestion"] = self.announce(offered)
            if not self.session.abilities.reviews:
                await self.workspaces.display.review(offered, reply.redacted.reply)
        return result

    async def finish(self, work: Coroutine[Any, Any, Result]) -> Result:
        """Once begun it runs to its end, even if cancelled: an applied edit must be recorded."""
        return await self.session.background.see_through(work)

    async def decide(
        self, assistant: Assistant, id: str, decision: Coroutine[Any, Any, Offered]
    ) -> Json:
        is_on_trial = id in assistant.trials  # Then it is announced however it is decided.

        async def run() -> Json:
            shown = await decision
            if is_on_trial:
                return shapes.suggestion(shown, self.session.abilities)
            result = self.workspaces.announce(shown, with_its_files=True)
            self.announce_around(assistant, id)
            return result

        return await self.finish(run())
