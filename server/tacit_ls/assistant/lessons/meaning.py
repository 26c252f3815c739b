"""Embeddings for recall, which are made in the background and never waited for."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from tacit_ls.errors import TacitError
from tacit_ls.learning.library import Library
from tacit_ls.listener import Listener
from tacit_ls.logs import log, timed
from tacit_ls.model.embeddings import Embedder

_QUERY_SECONDS = 0.3
_BATCH = 32


async def embed_query(embedder: Embedder, text: str) -> list[float] | None:
    with timed("lessons.embedding"), suppress(TimeoutError, TacitError):
        async with asyncio.timeout(_QUERY_SECONDS):
            if await embedder.is_ready():
                return (await embedder.embed([text]))[0]
    return None


async def embed_lessons(
    embedder: Embedder, library: Library, notice: Callable[[str], None]
) -> None:
    """Those that have no embedding yet. This starts the embedded model's worker if need be."""
    try:
        model = await embedder.model(Listener(notice=notice))
        while texts := await asyncio.to_thread(library.to_embed, model, _BATCH):
            vectors = await embedder.embed([*texts.values()])
            await asyncio.to_thread(library.keep_vectors, dict(zip(texts, vectors, strict=True)))
            log("lessons.embedded", count=len(texts))
    except TacitError as error:
        notice(f"Lessons are recalled without embeddings. {error.message}")
