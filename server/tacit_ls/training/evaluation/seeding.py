"""The usual lines to a model, with a seed in each request."""

from contextlib import AbstractAsyncContextManager
from functools import cached_property
from typing import Any

from tacit_ls.home import Home
from tacit_ls.model.client import ModelClient
from tacit_ls.model.connection import Connection
from tacit_ls.model.filling import Filler
from tacit_ls.settings.schema import Settings


class SeededClient(ModelClient):
    """The embedded model is sent none: at temperature 0 it draws no random number."""

    def __init__(self, settings: Settings, home: Home, seed: int) -> None:
        super().__init__(settings, home)
        self._home, self._seed = home, seed
        if settings.model_url:
            self._server = _SeededConnection(settings.model_url, settings, seed)

    @cached_property
    def filler(self) -> Filler:
        return _SeededFiller(self.settings, self._home, self._seed)

    async def aclose(self) -> None:
        if "filler" in vars(self):
            await self.filler.aclose()
        await super().aclose()


class _SeededFiller(Filler):
    def __init__(self, settings: Settings, home: Home, seed: int) -> None:
        super().__init__(settings, home)
        url = settings.completions_url or settings.model_url or ""
        self._connection = _SeededConnection(url, self._own, seed)


class _SeededConnection(Connection):
    def __init__(self, url: str, settings: Settings, seed: int) -> None:
        super().__init__(url, settings)
        self._seed = {"seed": seed}

    def request(  # type: ignore[override]
        self, path: str, body: object = None, *, is_patient: bool = True
    ) -> AbstractAsyncContextManager[Any]:
        if isinstance(body, dict) and "options" in body:  # Ollama's own route.
            body = body | {"options": body["options"] | self._seed}
        elif isinstance(body, dict) and "max_tokens" in body:
            # Nobody is typing, so even a completion may wait for a busy server.
            body, is_patient = body | self._seed, True
        return super().request(path, body, is_patient=is_patient)
