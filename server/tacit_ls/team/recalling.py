"""The active lessons nearest to a question. Embeddings are made in the background."""

import asyncio
import time
from collections import Counter

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.logs import log, log_failure
from tacit_ls.memory.team import recall
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.meanings import Meanings
from tacit_ls.model.embeddings import Embedder

MOST = 5

_QUESTION_SECONDS = 0.15
_REST_SECONDS = 30
_LONGEST_EMBEDDED = 800
_BATCH = 64


class Recaller:
    def __init__(self, database: Database, embedder: Embedder | None) -> None:
        self._database, self._embedder = database, embedder
        self._meanings: Meanings | None = None
        self._embedding: asyncio.Task[None] | None = None
        self._is_behind, self._resting_until = True, 0.0
        self._large: set[str] = set()
        """Repositories with more lessons than a prompt gets. No other's question is embedded."""

    async def recall(self, repository: str, question: str) -> list[str]:
        """A habit shows in any code, so the latest fill what room is left."""
        reading = asyncio.to_thread(
            recall.search, self._database, repository, question[-8000:], MOST
        )
        if repository in self._large:
            (by_words, latest), by_meaning = await asyncio.gather(
                reading, self._by_meaning(repository, question)
            )
        else:
            (by_words, latest), by_meaning = await reading, []
            if max(len(by_words), len(latest)) > MOST:
                self._large.add(repository)
                by_meaning = await self._by_meaning(repository, question)
        # The two scores have no common scale, so their ranks are summed.
        scores: Counter[str] = Counter()
        for ranking in (by_words, by_meaning):
            scores.update({text: 1000 // (3 + rank) for rank, text in enumerate(ranking)})
        nearest = [text for text, _ in scores.most_common()]
        return list(dict.fromkeys([*nearest, *latest]))[:MOST]

    def catch_up(self) -> "asyncio.Task[None] | None":
        self._is_behind = True
        if self._embedder and (self._embedding is None or self._embedding.done()):
            self._embedding = asyncio.create_task(self._embed_lessons(self._embedder))
        return self._embedding

    async def close(self) -> None:
        if self._embedding:
            self._embedding.cancel()
            await asyncio.wait([self._embedding])
        if self._embedder:
            await self._embedder.aclose()

    async def _by_meaning(self, repository: str, question: str) -> list[str]:
        if not self._embedder or not question.strip() or time.monotonic() < self._resting_until:
            return []
        if self._is_behind:
            self.catch_up()
        if not (meanings := self._meanings):
            return []
        try:
            async with asyncio.timeout(_QUESTION_SECONDS):
                [vector] = await self._embedder.embed([question[:_LONGEST_EMBEDDED]])
            _require_size([vector], meanings)
            return await asyncio.to_thread(meanings.nearest, repository, vector, 2 * MOST)
        except (TimeoutError, TacitError) as error:
            self._rest(error)
            return []

    async def _embed_lessons(self, embedder: Embedder) -> None:
        try:
            [sample] = await embedder.embed(["lesson"])
            meanings = Meanings(self._database, await embedder.model(Listener()), len(sample))
            if self._meanings and self._meanings.table == meanings.table:
                meanings = self._meanings
            elif not sample or not await asyncio.to_thread(meanings.prepare):
                self._is_behind = False  # The hourly tidying looks again.
                return
            self._meanings = meanings
            while self._is_behind:
                self._is_behind = False
                while texts := await asyncio.to_thread(meanings.lacking, _BATCH):
                    vectors = await embedder.embed(
                        [each[:_LONGEST_EMBEDDED] for each in texts.values()]
                    )
                    _require_size(vectors, meanings)
                    await asyncio.to_thread(meanings.keep, dict(zip(texts, vectors, strict=True)))
        except Exception as error:
            log_failure("lessons.embedding_failed", error)
            self._rest(error)

    def _rest(self, error: Exception) -> None:
        """So that a slow server costs one request its wait, and not each of them."""
        self._is_behind, self._resting_until = True, time.monotonic() + _REST_SECONDS
        log("lessons.by_words_only", reason=getattr(error, "code", "slow"), seconds=_REST_SECONDS)


def _require_size(vectors: list[list[float]], meanings: Meanings) -> None:
    if any(len(each) != meanings.size for each in vectors):
        raise TacitError("model_failed", "The embedding model has changed.")
