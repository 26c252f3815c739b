"""Parallel tasks in a terminal. They ask one at a time, and are reviewed when all have ended."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.requests import ChatRequest
from tacit_ls.assistant.tasks.board import Card
from tacit_ls.assistant.tasks.parallel import ParallelTask
from tacit_ls.cli import review, terminal
from tacit_ls.cli.location import open_assistant
from tacit_ls.listener import Answer, Question


def run_tasks(messages: Sequence[str]) -> bool:
    assistant = open_assistant(None)
    with asyncio.Runner() as runner:
        try:
            for message in messages:
                runner.run(assistant.tasks.start(ChatRequest(message)))
            return see_through(runner, assistant)
        finally:
            runner.run(assistant.close())


def see_through(runner: asyncio.Runner, assistant: Assistant) -> bool:
    """Follows the tasks to their ends, and reviews them. False if one ended in an error."""
    tasks, one_at_a_time = assistant.tasks, asyncio.Lock()
    said: dict[str, str] = {}

    async def ask(card: Card, question: Question) -> Answer:
        async with one_at_a_time:
            return await terminal.approve(replace(question, text=f"[{card.title}] {question.text}"))

    def on_change(task: ParallelTask) -> None:
        card = task.card
        is_news = card.state != "needs input" and not card.detail.startswith("Waiting")
        if is_news and not one_at_a_time.locked() and said.get(card.id) != card.detail:
            said[card.id] = card.detail
            terminal.tell(f"[{card.title}] {card.detail}", style="dim")

    tasks.ask, tasks.on_change = ask, on_change
    runner.run(tasks.settled())
    ended = tasks.all()
    for task in ended:
        terminal.show(f"\n{task.card.title}: {task.card.state}", style="bold")
        terminal.show(task.reply or task.card.detail)
        if offered := tasks.suggestion_of(task):
            review.review(runner, assistant, offered)
        runner.run(tasks.dismiss(task.card.id))
    return all(each.card.state == "finished" for each in ended)
