"""The settings and the model client in force, which follow a change without a restart."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from tacit_ls.agent.call import Call
from tacit_ls.assistant.arms import Arms, Thread
from tacit_ls.assistant.connections import Connections
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.embeddings import Embedder, is_available
from tacit_ls.model.filling import Filler
from tacit_ls.model.messages import Model
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.sources import Loaded, Source, load_settings
from tacit_ls.workspace.files import stamp_of

EditorSettings = Callable[[], Sequence[Source]]
Asked = ParamSpec("Asked")
Result = TypeVar("Result")

# The keychain does not say when it changes.
_KEYCHAIN_SECONDS = 10
_PEEK_SECONDS = 3
_USUAL_WINDOW = 4096


def across_a_restart(
    request: Callable[Asked, Awaitable[Result]],
) -> Callable[Asked, Coroutine[Any, Any, Result]]:
    """A prompt is cut to fit one model, so for another the request starts again from the top."""

    @wraps(request)
    async def ask(*arguments: Asked.args, **options: Asked.kwargs) -> Result:
        try:
            return await request(*arguments, **options)
        except TacitError as error:
            if error.code != "model_changed":
                raise
        return await request(*arguments, **options)

    return ask


@dataclass(frozen=True)
class _Read:
    loaded: Loaded
    state: object
    """Of the editor's settings and the files, when they were read."""
    until: float


class Models:
    def __init__(self, home: Home, root: Path, editor_settings: EditorSettings) -> None:
        self._home, self._root, self._editor_settings = home, root, editor_settings
        self.arms = Arms(home, root)
        self._clients = Connections(ModelClient, home)
        self._embedders = Connections(Embedder, home)
        self.fillers = Connections(Filler, home)
        self._warned: set[str] = set()
        self._read: _Read | None = None

    async def current(self) -> Settings:
        return (await self.loaded()).settings

    async def loaded(self) -> Loaded:
        sources = self._editor_settings()
        files = (self._home.settings_file, self._home.keys_file, self._root / ".tacit/config.toml")
        state, now = (sources, [*map(stamp_of, files)]), time.monotonic()
        if not (self._read and self._read.state == state and now < self._read.until):
            loaded = await asyncio.to_thread(load_settings, self._home, self._root, *sources)
            self._read = _Read(loaded, state, now + _KEYCHAIN_SECONDS)
        return self._read.loaded

    async def settings(self, listener: Listener) -> Loaded:
        """For a request that the user attends to, since each warning is given only once."""
        loaded = await self.loaded()
        for warning in loaded.warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                listener.notice(warning)
        return loaded

    def client(self, loaded: Loaded) -> ModelClient:
        return self._clients.for_settings(loaded.settings)

    async def call(
        self, listener: Listener, secrets: Iterable[str] = (), thread: Thread = None
    ) -> Call:
        client = self.client(await self.settings(listener))
        mask = Mask([*client.settings.secrets, *secrets])
        listener.begun()
        model, details = await self.arms.choose(client, listener, thread)
        return Call(client, model, mask, listener, details)

    async def rehearsal(self, window: int | None) -> Call:
        """For a prompt that will not be sent. It needs no model, and starts none."""
        client, model = self.client(await self.loaded()), None
        if window is None:
            with suppress(TacitError, TimeoutError):
                model = await asyncio.wait_for(client.peek(), _PEEK_SECONDS)
        model = model or Model(
            "the model", window or client.settings.context_window or _USUAL_WINDOW
        )
        return Call(client, model, Mask(client.settings.secrets), Listener())

    def embedder(self, settings: Settings) -> Embedder | None:
        return self._embedders.for_settings(settings) if is_available(settings) else None

    async def close(self) -> None:
        for each in (self._embedders, self.fillers, self._clients):
            await each.close()
