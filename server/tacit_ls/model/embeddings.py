"""Embeddings, from an endpoint that the user set or else from the embedded model's worker."""

from collections.abc import Sequence
from importlib.util import find_spec

from pydantic import BaseModel, ValidationError

from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model import failures
from tacit_ls.model.connection import Connection, settings_for
from tacit_ls.model.discovery import list_models
from tacit_ls.model.embedded import EmbeddedWorker
from tacit_ls.model.rendezvous import EMBEDDING_MODEL
from tacit_ls.settings.schema import Settings


class _Embedding(BaseModel):
    index: int = 0
    embedding: list[float]


class _Embeddings(BaseModel):
    data: list[_Embedding]


def is_available(settings: Settings) -> bool:
    return settings.embeddings and bool(
        settings.embeddings_url or find_spec("sentence_transformers")
    )


class Embedder:
    def __init__(self, settings: Settings, home: Home) -> None:
        self.settings = settings
        self._server: Connection | EmbeddedWorker
        if url := settings.embeddings_url:
            self._server = Connection(url, settings_for(url, settings, home))
            self._model = settings.embeddings_model
        else:
            self._server = EmbeddedWorker(settings, home, "embeddings")
            self._model = EMBEDDING_MODEL

    async def is_ready(self) -> bool:
        """Starts nothing."""
        return not isinstance(self._server, EmbeddedWorker) or await self._server.is_ready()

    async def model(self, listener: Listener) -> str:
        """The embedded one is downloaded and started if need be."""
        connection = await self._connection(listener)
        if self._model is None:
            self._model = next((card["id"] for card in await list_models(connection)), "")
        return self._model

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        connection = await self._connection(Listener())
        body = {"model": self._model or await self.model(Listener()), "input": list(texts)}
        try:
            found = _Embeddings.model_validate(await connection.json("embeddings", body)).data
        except ValidationError:
            found = []
        if len(found) != len(texts):
            raise failures.not_a_model_server(connection.url, "something other than embeddings")
        return [each.embedding for each in sorted(found, key=lambda each: each.index)]

    async def aclose(self) -> None:
        await self._server.close()

    async def _connection(self, listener: Listener) -> Connection:
        server = self._server
        return await server.ready(listener) if isinstance(server, EmbeddedWorker) else server
