"""The agent in a chat. Each turn builds on what is pending, and ends as one Suggestion."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tacit_ls.agent.loop.history import Said
from tacit_ls.assistant.requests import ChatReply, ChatRequest, Exchange
from tacit_ls.assistant.tasks.proposing import Proposer
from tacit_ls.assistant.tasks.recording import entries_of, past_tasks
from tacit_ls.assistant.tasks.runner import Runner
from tacit_ls.assistant.tasks.workbench import Workbench
from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.memory.observation import Observation
from tacit_ls.model.messages import Message
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.batches import Batch, Batches
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.workspace.checkpoints import Checkpoint
from tacit_ls.workspace.stage import Stage

_MOST_CHECKPOINTS = 50


class Agent:
    def __init__(self, runner: Runner, proposer: Proposer, batches: Batches) -> None:
        self.runner, self._proposer, self._batches = runner, proposer, batches

    async def bench(
        self,
        conversation: str,
        said: Sequence[Message] = (),
        secrets: Iterable[str] = (),
        *,
        is_new: bool = False,
    ) -> Workbench:
        """With what is stored of the conversation, or else with what was said in it."""
        bench = Workbench(conversation, mask=Mask(secrets))
        stored = [] if is_new else [*entries_of(await self._past(), conversation)]
        spoken = (
            Said(
                "user" if each["role"] == "user" else "assistant", bench.mask.hide(each["content"])
            )
            for each in said
        )
        bench.history.entries += stored or spoken
        return bench

    async def last_conversation(self) -> tuple[str, str] | None:
        """Its id, and what was last asked in it."""
        starts = [each for each in await self._past() if each.kind == "task_start"]
        return (starts[-1].detail("conversation"), starts[-1].instruction or "") if starts else None

    async def take_turn(
        self, bench: Workbench, request: ChatRequest, listener: Listener
    ) -> ChatReply:
        self.runner.require_a_task(request.message)
        with self._building_on(bench) as (stage, lost):
            start = dict(stage.touched)
            if bench.unfinished:
                lost += await asyncio.to_thread(bench.unfinished.do_again, stage)
            try:
                worked = await self.runner.work(bench, stage, request, listener)
            except (TacitError, asyncio.CancelledError) as error:
                unfinished = Checkpoint.between(start, stage.touched)
                bench.unfinished = unfinished if unfinished.texts else None
                if bench.unfinished and isinstance(error, TacitError):
                    kept = 'The edits so far are kept: say "continue".'
                    raise TacitError(error.code, f"{error.message} {kept}") from error
                raise
            bench.unfinished = None
            reply = self._reply(
                bench, request.message, worked.ending.words, (*worked.warnings, *_lost(lost))
            )
            was_stopped = not worked.ending.is_the_models
            reply = replace(reply, is_ours=was_stopped, is_unfinished=was_stopped)
            if not Checkpoint.between(start, stage.touched).texts:
                return reply
            parts = await self._proposer.suggestions(
                stage.changes,
                worked.origin,
                bench.mask,
                worked.advice,
                self._batches.waiting(bench.batch),
            )
            checkpoint = Checkpoint.between(start, stage.touched | self._proposer.staged(parts))
            bench.checkpoints = [*bench.checkpoints, checkpoint][-_MOST_CHECKPOINTS:]
            return await self._offer(bench, parts, reply)

    async def roll_back(self, bench: Workbench | None) -> ChatReply:
        """What the user has accepted is taken back by a Suggestion, like any other change."""
        if bench is None or not (bench.checkpoints or bench.unfinished):
            raise TacitError(
                "no_checkpoint", "The agent has changed nothing in this chat to take back."
            )
        with self._building_on(bench) as (stage, lost):
            bench.history.add(Said("user", "Take back your last edits."))
            bench.history.add(Said("assistant", "They are taken back."))
            if bench.unfinished:
                bench.unfinished = None
                return self._reply(bench, "/rollback", "The stopped turn's edits are dropped.", ())
            checkpoint = bench.checkpoints.pop()
            stuck = await asyncio.to_thread(checkpoint.take_back, stage)
            origin = self.runner.origin(bench, is_paused=True)  # It is no model's work.
            parts = await self._proposer.suggestions(stage.changes, origin, bench.mask, None)
            done = ", ".join(f"`{each}`" for each in checkpoint.texts if each not in stuck)
            words = f"Rolled back {done}." if done else "Nothing could be rolled back."
            if parts:
                words += " The changes below are waiting for review."
            warnings = [f"{each} has been changed since, so it is left as it is." for each in stuck]
            return await self._offer(
                bench, parts, self._reply(bench, "/rollback", words, (*warnings, *_lost(lost)))
            )

    @contextmanager
    def _building_on(self, bench: Workbench) -> Iterator[tuple[Stage, list[str]]]:
        """Also gives the files whose pending edits the user has typed over."""
        if bench.is_busy:
            raise TacitError("busy", "The agent is at work in this chat. Wait for it, or stop it.")
        workspace, waiting = self.runner.workspace, self._batches.waiting(bench.batch)
        stage = Stage(workspace)
        stage.touched = self._proposer.staged(waiting)
        names = (workspace.name_of(each.uri) for each in waiting)
        bench.is_busy = True
        try:
            with self._batches.held(bench.batch):
                yield stage, [each for each in names if each not in stage.touched]
        finally:
            bench.is_busy = False

    async def _offer(
        self, bench: Workbench, parts: list[Suggestion], reply: ChatReply
    ) -> ChatReply:
        replaced = await self._batches.supersede(bench.batch)
        bench.batch = Batch(parts, reply.warnings) if parts else None
        offered = await self._batches.offer(bench.batch) if bench.batch else None
        return replace(reply, suggestion=offered, replaced=replaced)

    def _reply(
        self, bench: Workbench, message: str, words: str, warnings: tuple[str, ...]
    ) -> ChatReply:
        redacted = Exchange(bench.mask.redact(message), bench.mask.redact(words))
        return ChatReply(
            bench.conversation, bench.mask.restore(words), redacted, None, warnings, is_ours=True
        )

    async def _past(self) -> list[Observation]:
        try:
            return await asyncio.to_thread(
                past_tasks, self.runner.store, self.runner.workspace.repository
            )
        except TacitError:
            return []


def _lost(names: Sequence[str]) -> list[str]:
    return [
        f"You have changed {each} since, so the agent's earlier edit of it is dropped."
        for each in names
    ]
