"""Tasks that run beside the user and each other, each in a worktree of its own."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tacit_ls.assistant.requests import ChatRequest
from tacit_ls.assistant.tasks.board import WORKTREE, Card, TaskState, cards, post
from tacit_ls.assistant.tasks.proposing import Proposer
from tacit_ls.assistant.tasks.runner import Runner
from tacit_ls.assistant.tasks.workbench import Workbench
from tacit_ls.errors import TacitError
from tacit_ls.listener import Answer, Listener, Question
from tacit_ls.logs import log_failure
from tacit_ls.review.batches import Batch, Batches, Offered
from tacit_ls.workspace.leases import Lease
from tacit_ls.workspace.stage import Stage
from tacit_ls.workspace.worktree import close_worktree, open_worktree, require_a_commit

_MOST_TASKS = 50
_TITLE_WIDTH = 80


@dataclass(eq=False)
class ParallelTask:
    card: Card
    lease: Lease
    reply: str = ""
    batch: Batch | None = None
    work: "asyncio.Task[None] | None" = None


async def _deny(_: Card, __: Question) -> Answer:
    return Answer.DENY


class ParallelTasks:
    def __init__(self, runner: Runner, proposer: Proposer, batches: Batches) -> None:
        self._runner, self._proposer, self._batches = runner, proposer, batches
        self._tasks: dict[str, ParallelTask] = {}
        self._turns = asyncio.Condition()
        self._at_work = 0
        self.ask: Callable[[Card, Question], Awaitable[Answer]] = _deny
        self.on_change: Callable[[ParallelTask], None] = lambda _: None

    def __contains__(self, id: str) -> bool:
        return id in self._tasks

    def all(self) -> list[ParallelTask]:
        return [*self._tasks.values()]

    def suggestion_of(self, task: ParallelTask) -> Offered | None:
        is_waiting = task.batch and self._batches.waiting(task.batch)
        return self._batches.show(task.batch) if task.batch and is_waiting else None

    async def start(self, request: ChatRequest) -> ParallelTask:
        runner = self._runner
        runner.require_a_task(request.message)
        if len(self._tasks) >= _MOST_TASKS:
            raise TacitError("busy", f"There are {_MOST_TASKS} tasks. Dismiss some of them first.")
        settings = await runner.knowledge.models.current()
        await asyncio.to_thread(require_a_commit, runner.workspace)
        await asyncio.to_thread(cards, runner.home, runner.workspace.root)
        lease = Lease(runner.home.tasks_folder)
        bench = Workbench(lease.folder.name)
        bench.mask.known.update(settings.secrets)
        title = " ".join(bench.mask.redact(request.message).split())[:_TITLE_WIDTH]
        card = Card(
            id=bench.conversation, root=runner.workspace.root, title=title, started=time.time()
        )
        task = self._tasks[card.id] = ParallelTask(card, lease)
        task.work = asyncio.create_task(
            self._see_through(task, bench, request, settings.parallel_tasks)
        )
        self._tell(task, "idle", "Waiting for its turn.")
        await asyncio.sleep(0)  # One that is cancelled before it has begun would not say so.
        return task

    async def settled(self) -> None:
        if running := [each.work for each in self._tasks.values() if each.work]:
            await asyncio.wait(running)

    async def cancel(self, id: str) -> None:
        if id not in self._tasks:
            raise TacitError(
                "unknown_task", f"There is no task {id!r} here. List them for their ids."
            )
        if work := self._tasks[id].work:
            work.cancel()
            await asyncio.wait([work])

    async def dismiss(self, id: str) -> Offered | None:
        """Returns its Suggestion, if that was still waiting."""
        await self.cancel(id)
        if (task := self._tasks.pop(id, None)) is None:
            return None
        batch = task.batch if self._batches.waiting(task.batch) else None
        if batch:
            await self._batches.ignore(batch)
        await asyncio.to_thread(task.lease.end)
        return self._batches.show(batch) if batch else None

    async def close(self) -> None:
        self.on_change = lambda _: None
        await asyncio.gather(*map(self.dismiss, [*self._tasks]))

    async def _see_through(
        self, task: ParallelTask, bench: Workbench, request: ChatRequest, most: int
    ) -> None:
        try:
            async with self._turns:
                await self._turns.wait_for(lambda: self._at_work < most)
                self._at_work += 1
            try:
                outcome = await self._work(task, bench, request)
            finally:
                self._at_work -= 1
                async with self._turns:
                    self._turns.notify_all()
        except asyncio.CancelledError:
            outcome = "error", "You stopped it."
        except TacitError as error:
            outcome = "error", error.message
        except Exception as error:
            log_failure("task.failed", error)
            outcome = "error", f"Tacit hit a bug ({type(error).__name__}). Its log has more."
        self._tell(task, *outcome)

    async def _work(
        self, task: ParallelTask, bench: Workbench, request: ChatRequest
    ) -> tuple[TaskState, str]:
        workspace, folder = self._runner.workspace, task.lease.folder / WORKTREE
        self._tell(task, "working", "Making its worktree.")
        opening = asyncio.ensure_future(asyncio.to_thread(open_worktree, workspace, folder))
        try:
            stage = Stage(await asyncio.shield(opening))
            worked = await self._runner.work(bench, stage, request, self._listener(task))
        finally:
            await asyncio.wait([opening])
            await asyncio.to_thread(close_worktree, workspace.repository, folder)
        task.reply = bench.mask.redact(worked.ending.words)
        parts = await self._proposer.suggestions(
            stage.changes, worked.origin, bench.mask, worked.advice
        )
        if parts:
            task.batch = Batch(parts, worked.warnings)
            await self._batches.offer(task.batch)
        if not worked.ending.is_the_models:
            return "error", task.reply.partition("\n")[0]
        count = f"{len(parts)} file{'s' * (len(parts) > 1)}" if parts else "nothing"
        return "finished", " ".join([f"It changed {count}.", *worked.warnings])

    def _listener(self, task: ParallelTask) -> Listener:
        async def ask(question: Question) -> Answer:
            doing = task.card.detail
            self._tell(task, "needs input", question.text)
            answer = await self.ask(task.card, question)
            self._tell(task, "working", doing)
            return answer

        return Listener(
            ask=ask,
            step=lambda step: self._tell(task, "working", step.title),
            progress=lambda text, _: self._tell(task, "working", text),
            notice=lambda text: self._tell(task, "working", text),
        )

    def _tell(self, task: ParallelTask, state: TaskState, detail: str) -> None:
        if (state, detail) != (task.card.state, task.card.detail):
            task.card.state, task.card.detail = state, detail
            post(task.lease.folder, task.card)
            self.on_change(task)
