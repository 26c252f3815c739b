"""Asking the user's approval, in whichever way their editor can."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tacit_ls.errors import TacitError
from tacit_ls.listener import Answer, Question

if TYPE_CHECKING:
    from tacit_ls.lsp.session import Session

APPROVAL_SECONDS = 600


@dataclass(frozen=True)
class Asked:
    question: Question
    answer: "asyncio.Future[Answer]"


class Questions:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self.open: dict[str, Asked] = {}
        """Those that `tacit.answer` answers."""
        self.show: Callable[[str], Awaitable[None]] | None = None
        """For an editor that cannot ask."""

    async def ask(self, question: Question, **about: object) -> Answer:
        """`about` tells a plugin which chat or task it is for."""
        session, titles = self._session, [each.value for each in question.choices]
        if session.abilities.asks and not session.abilities.shows_questions:
            return Answer(await session.choose(question.text, titles) or Answer.DENY)
        id, answer = str(uuid.uuid4()), asyncio.get_running_loop().create_future()
        self.open[id] = Asked(question, answer)
        try:
            if session.abilities.shows_questions:
                self._announce(id, text=question.text, choices=titles, **about)
            elif self.show:
                await self.show(f"Answer with a code action. {question.text}")
            with suppress(TimeoutError):
                return Answer(await asyncio.wait_for(answer, APPROVAL_SECONDS))
            return Answer.DENY
        finally:
            del self.open[id]
            if session.abilities.shows_questions:
                self._announce(id, choices=[])

    def answer(self, id: str, choice: str) -> None:
        asked = self.open.get(id)
        if asked is None or asked.answer.done():
            raise TacitError("unknown_question", "That question is over. Nothing was done.")
        if choice not in asked.question.choices:
            choices = ", ".join(asked.question.choices)
            raise TacitError("bad_request", f"`choice` must be one of {choices}.")
        asked.answer.set_result(Answer(choice))

    def _announce(self, id: str, **fields: object) -> None:
        self._session.protocol.notify("tacit/question", {"id": id, **fields})
