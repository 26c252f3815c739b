"""Keeping a workspace's lessons current, and consulting them. No request fails for their sake."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from tacit_ls.assistant.audience import Audience
from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.assistant.lessons.decisions import Decisions
from tacit_ls.assistant.lessons.meaning import embed_lessons, embed_query
from tacit_ls.assistant.lessons.membership import Membership
from tacit_ls.assistant.models import Models
from tacit_ls.background import Background
from tacit_ls.errors import TacitError
from tacit_ls.learning.book import Book
from tacit_ls.learning.library import Library
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.logs import timed
from tacit_ls.model.embeddings import Embedder
from tacit_ls.settings.schema import Settings

_LEARNING_SECONDS = 10
_APPROVAL_SECONDS = 1
_SYNCING_SECONDS = 60
_ANNOUNCED_ONE_BY_ONE = 3
# More than this does not fit an editor's question, and nobody may approve what they cannot see.
_MOST_IN_A_QUESTION, _QUESTION_CHARACTERS = 10, 900


class Tutor:
    def __init__(
        self, library: Library, team: Membership, models: Models, audience: Audience
    ) -> None:
        self._library, self._models, self._audience = library, models, audience
        self._decisions = Decisions(library)
        self._said: set[str] = set()
        self._tasks = Background("learning.failed")
        self._learning = asyncio.Lock()
        self._embedder: Embedder | None = None
        self._embedding: asyncio.Task[None] | None = None
        self._team = team
        self._following: asyncio.Task[None] | None = None
        team.notice, team.changed = self._say_once, self.learn

    def learn(self) -> "asyncio.Task[None]":
        return self._tasks.start(self._learn())

    async def sync(self, settings: Settings, *, is_asked_for: bool = False) -> None:
        await self._team.sync(settings, is_asked_for=is_asked_for)
        if settings.is_in_a_team and self._audience.stays and self._following is None:
            self._following = self._tasks.start(self._follow_the_team())

    async def advise(
        self, settings: Settings, path: str, language: str, instruction: str, target: str
    ) -> Advice:
        """The texts must be masked already."""
        await self.sync(settings)
        await asyncio.wait([self.learn()], timeout=_LEARNING_SECONDS)
        if self._has_new_offers():
            await asyncio.wait(
                [self._tasks.start(self._ask_about_offers())], timeout=_APPROVAL_SECONDS
            )
        library = self._library
        advice = Advice(
            library.book,
            settings.lessons,
            path,
            language,
            is_paused=not settings.learn,
            instruction=instruction,
        )
        if not instruction or not settings.lessons:
            return advice
        try:
            vector = await self._vector(settings, f"{instruction}\n{target[:800]}")
            recalling = timed("lessons.recall")(advice.recalling)
            return await asyncio.to_thread(recalling, library, target, vector)
        except TacitError as error:
            self._audience.trouble(error)
            return advice

    async def close(self) -> None:
        for each in filter(None, (self._embedding, self._following)):
            each.cancel()
        await self._team.close()
        await self._tasks.finish(0 if self._audience.stays else _LEARNING_SECONDS)
        self._library.close()

    async def _follow_the_team(self) -> None:
        while True:
            await asyncio.sleep(_SYNCING_SECONDS)
            with suppress(TacitError):  # The next request says what is wrong with the settings.
                await self._team.sync(await self._models.current())

    async def _learn(self) -> None:
        async with self._learning:
            earlier = self._library.book
            try:
                book = await asyncio.to_thread(self._library.catch_up)
                news = [] if book is earlier else _unannounced(book)
                if news:
                    await asyncio.to_thread(self._decisions.announce, news)
            except TacitError as error:
                if error.code != "store_busy":  # Another window is learning the same.
                    self._audience.trouble(error)
                return
        for problem in self._library.problems:
            self._say_once(problem)
        for announcement in _announcements(news):
            self._audience.notice(announcement)
        if book is not earlier:
            self._audience.changed()

    def _has_new_offers(self) -> bool:
        book = self._library.book
        return bool((book.awaiting_approval.keys() & book.offered.keys()) - self._said)

    async def _ask_about_offers(self) -> None:
        """They approve exactly what they are shown."""
        book = self._library.book
        waiting = {id: each for id, each in book.awaiting_approval.items() if id in book.offered}
        self._said.update(waiting)
        texts = [str(each) for each in waiting.values()]
        answer = None
        if len(texts) <= _MOST_IN_A_QUESTION and sum(map(len, texts)) < _QUESTION_CHARACTERS:
            question = "This repository shares lessons in .tacit/lessons.toml. Use them? "
            answer = await self._audience.approves(question + " | ".join(texts))
        if answer is None:
            self._audience.notice(
                "This repository shares lessons. `tacit lessons approve` shows them and asks."
            )
            return
        for id in waiting:
            await asyncio.to_thread(self._decisions.approve if answer else self._decisions.mute, id)
        await self._learn()

    async def _vector(self, settings: Settings, text: str) -> list[float] | None:
        embedder, library = self._models.embedder(settings), self._library
        if embedder is None or not await asyncio.to_thread(library.has_more_than_a_prompt_holds):
            return None
        vector = await embed_query(embedder, text)
        if self._audience.stays and (self._embedding is None or self._embedding.done()):
            is_behind = embedder is not self._embedder or await asyncio.to_thread(
                library.lacks_vectors
            )
            if is_behind or vector is None:
                self._embedder = embedder
                self._embedding = self._tasks.start(
                    embed_lessons(embedder, library, self._say_once)
                )
        return vector

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._audience.notice(message)


def _unannounced(book: Book) -> list[Rewrite]:
    return [
        each
        for each in book.rewrites
        if each.evidence
        and each.state == book.standing(each.id) == "active"
        and not book.is_announced(each.id)
    ]


def _announcements(news: Sequence[Rewrite]) -> list[str]:
    if len(news) > _ANNOUNCED_ONE_BY_ONE:
        return [f"Learned {len(news)} rewrites. `tacit lessons` lists them."]
    return [
        f"Learned from {len(each.evidence)} corrections: {' '.join(str(each).split())}. "
        f"`tacit lessons mute {each.id}` turns it off."
        for each in news
    ]
