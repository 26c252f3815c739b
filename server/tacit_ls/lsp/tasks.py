"""Parallel tasks, as an editor hears of them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.tasks.board import Card
from tacit_ls.assistant.tasks.parallel import ParallelTask
from tacit_ls.listener import Answer, Question
from tacit_ls.lsp import shapes
from tacit_ls.lsp.shapes import Json

if TYPE_CHECKING:
    from tacit_ls.lsp.workspaces import Workspaces


def follow_tasks(workspaces: "Workspaces", assistant: Assistant) -> None:
    session = workspaces.session

    async def ask(card: Card, question: Question) -> Answer:
        if not session.abilities.shows_questions:
            question = replace(question, text=f'For the task "{card.title}": {question.text}')
        return await session.questions.ask(question, task=card.id)

    def on_change(task: ParallelTask) -> None:
        session.protocol.notify("tacit/tasksChanged", {})
        card, offered = task.card, assistant.tasks.suggestion_of(task)
        if offered:
            workspaces.announce(offered)
        if card.state in ("finished", "error") and not session.abilities.reviews:
            session.show(f'"{card.title}": {card.detail}', is_error=card.state == "error")
            if offered:
                session.background.start(workspaces.display.review(offered, takes_focus=False))

    assistant.tasks.ask, assistant.tasks.on_change = ask, on_change


def listing(workspaces: "Workspaces") -> list[Json]:
    def shape(assistant: Assistant, task: ParallelTask) -> Json:
        shown = task.card.model_dump(include={"id", "title", "state", "detail"})
        if offered := assistant.tasks.suggestion_of(task):
            shown["suggestion"] = shapes.suggestion(offered, workspaces.session.abilities)
        return shown | ({"reply": task.reply} if task.reply else {})

    return [shape(each, task) for each in workspaces.assistants for task in each.tasks.all()]
