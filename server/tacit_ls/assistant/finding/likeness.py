"""Finding code by what it means. Embedding starts at the first question, and none waits for it."""

import asyncio
from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from tacit_ls.assistant.lessons.meaning import embed_query
from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.index import Index
from tacit_ls.context.search import Hit, pieces
from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.logs import log
from tacit_ls.model.embeddings import Embedder
from tacit_ls.privacy.mask import Mask
from tacit_ls.syntax.languages import is_code
from tacit_ls.text.document import Span
from tacit_ls.text.terms import parts

if TYPE_CHECKING:
    from tacit_ls.context.vectors import CodeVectors

_FILES_AT_ONCE = 4
_PIECES_OF_A_FILE = 8
_PIECE_WORDS = 80
_MOST_HITS = 6


class CodeLikeness:
    def __init__(self, index: Index, notice: Callable[[str], None]) -> None:
        self._index, self._notice = index, notice
        self._embedding: asyncio.Task[None] | None = None
        self._vectors: CodeVectors | None = None
        self._has_failed = False

    async def search(self, embedder: Embedder, catalog: Catalog, question: str) -> list[Hit]:
        """Among the files that are embedded so far. `question` must be masked already."""
        if not self._has_failed and (self._embedding is None or self._embedding.done()):
            self._embedding = asyncio.create_task(self._embed(embedder))
        vectors = self._vectors
        if vectors is None or (wanted := await embed_query(embedder, question)) is None:
            return []

        def nearest() -> list[Hit]:
            names = {record.digest: name for name, record in [*self._index.records.items()]}
            found = (
                (catalog.file(names[digest]), at)
                for digest, at in vectors.nearest(wanted)
                if digest in names
            )
            spans = (
                (file, span) for file, at in found if file for span in _embedded(file)[at : at + 1]
            )
            return [Hit(file, span, span.start) for file, span in islice(spans, _MOST_HITS)]

        return await asyncio.to_thread(nearest)

    def close(self) -> None:
        if self._embedding:
            self._embedding.cancel()

    async def _embed(self, embedder: Embedder) -> None:
        from tacit_ls.context.vectors import CodeVectors, packed

        cache = self._index.cache
        try:
            model = await embedder.model(Listener(notice=self._notice))
            if self._vectors is None or self._vectors.model != model:
                self._vectors = CodeVectors(model, await asyncio.to_thread(cache.vectors, model))
            vectors, records = self._vectors, dict(self._index.records)
            lacking = {
                each.digest: name for name, each in records.items() if each.digest not in vectors
            }
            waiting = [*lacking.items()]
            for at in range(0, len(waiting), _FILES_AT_ONCE):
                texts = await asyncio.to_thread(
                    self._texts, embedder, waiting[at : at + _FILES_AT_ONCE]
                )
                flat = [text for each in texts.values() for text in each]
                made = iter(await embedder.embed(flat) if flat else [])
                new = {digest: packed([*islice(made, len(each))]) for digest, each in texts.items()}
                vectors.add(new)
                await asyncio.to_thread(cache.keep_vectors, model, new)
            log("index.embedded", files=len(waiting))
        except TacitError as error:
            self._has_failed = True
            self._notice(f"Code is searched by its words alone. {error.message}")

    def _texts(self, embedder: Embedder, files: list[tuple[bytes, str]]) -> dict[bytes, list[str]]:
        """As plain words, which small sentence models understand better than code."""
        catalog, workspace, texts = Catalog(self._index, []), self._index.workspace, {}
        for digest, name in files:
            file = catalog.file(name)
            if file and not workspace.is_private(file.document.uri):
                mask = Mask(embedder.settings.secrets)
                lines = mask.hide(file.document.text, is_code=is_code(file.language)).split("\n")
                said = (parts(" ".join([name, *span.of(lines)])) for span in _embedded(file))
                texts[digest] = [" ".join(each[:_PIECE_WORDS]) for each in said]
        return texts


def _embedded(file: File) -> list[Span]:
    """A long file's longest pieces stand for it."""
    return sorted(sorted(pieces(file), key=len, reverse=True)[:_PIECES_OF_A_FILE])
