"""The one client for vLLM, llama.cpp, Ollama and the embedded model."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.logs import log
from tacit_ls.model import adapters
from tacit_ls.model.connection import Connection
from tacit_ls.model.discovery import discover, list_models
from tacit_ls.model.embedded import EmbeddedWorker
from tacit_ls.model.messages import Message, Model, Reply
from tacit_ls.model.stream import read_stream
from tacit_ls.settings.schema import Settings

# Left out, these come from the model's own config, and a penalty on repeating is a penalty on
# copying the lines that should stay.
NO_PENALTY = {"vllm": {"repetition_penalty": 1.0}, "llama.cpp": {"repeat_penalty": 1.0}}
_MODEL_IS_FRESH_SECONDS = 30


class ModelClient:
    def __init__(self, settings: Settings, home: Home, seed: int | None = None) -> None:
        self.settings, self._home, self._seed = settings, home, seed
        self._server: Connection | EmbeddedWorker = (
            Connection(settings.model_url, settings)
            if settings.model_url
            else EmbeddedWorker(settings, home)
        )
        self._known: tuple[Model, float] | None = None
        self._adapters: dict[str, tuple[Path, str]] = {}
        self.without_tools: set[str] = set()
        """Models whose server has refused `tools`."""

    async def model(self, listener: Listener) -> Model:
        """The model that will answer. The embedded one is downloaded and started if need be."""
        if isinstance(self._server, EmbeddedWorker):
            connection = await self._server.ready(listener)
            found = await discover(connection, None, self.settings.context_window)
            return replace(found, server="embedded", takes_tools=False)
        if self._known and time.monotonic() < self._known[1]:
            return self._known[0]
        model = await discover(self._server, self.settings.model, self.settings.context_window)
        # Ollama tells a model's window only once the model is loaded.
        if not (model.server == "ollama" and model.window_is_guessed):
            self._known = model, time.monotonic() + _MODEL_IS_FRESH_SECONDS
        return model

    async def peek(self) -> Model | None:
        """The model as it is right now, starting nothing. None while the embedded one sleeps."""
        if isinstance(self._server, EmbeddedWorker) and not await self._server.is_ready():
            return None
        self._known = None
        return await self.model(Listener())

    async def served(self) -> list[str]:
        if isinstance(self._server, EmbeddedWorker):
            return []
        try:
            return [card["id"] for card in await list_models(self._server)]
        except TacitError:
            return []

    async def load_adapter(
        self, folder: Path, base: str, listener: Listener | None = None
    ) -> Model:
        """The model that answers with the adapter in `folder`, which was trained on `base`.

        It asks the server each time, so it also makes up for a restart.
        """
        listener = listener or Listener()
        name = adapters.served_name(folder)
        self._known = None
        model = await self.model(listener)
        adapters.require_fit(folder.name, base, model)
        if name not in model.listed:
            listener.progress(f"Loading the adapter {folder.name}", None)
            theirs = None if model.server == "embedded" else self.settings.adapters_path
            path = adapters.path_there(folder, self._home.adapters_folder, theirs)
            await adapters.load(await self._connection(), model, name, path)
            log("adapter.loaded", adapter=name)
        self._adapters[name] = folder, base
        return replace(model, name=name, parent=model.parent or model.name)

    async def unload_adapter(self, folder: Path) -> bool:
        """False if the server did not have it. A sleeping embedded model is left asleep."""
        name = adapters.served_name(folder)
        self._adapters.pop(name, None)
        model = await self.peek()
        if model is None or name not in model.listed:
            return False
        await adapters.unload(await self._connection(), model, name)
        log("adapter.unloaded", adapter=name)
        return True

    async def chat(
        self,
        model: Model,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        temperature: float,
        on_text: Callable[[str], None],
        tools: Sequence[Mapping[str, object]] = (),
    ) -> Reply:
        body: dict[str, object] = {
            "model": model.name,
            "messages": messages,
            "max_tokens": max_tokens,
            "temperature": temperature,
            "stream": True,
            **NO_PENALTY.get(model.server, {}),
        }
        if tools:
            body["tools"] = tools
        if self._seed is not None and model.server != "embedded":  # That one takes none.
            body["seed"] = self._seed
        started = time.monotonic()
        try:
            try:
                reply = await self._stream(body, max_tokens, on_text)
            except TacitError as error:
                if error.code != "unknown_model" or model.name not in self._adapters:
                    raise
                # The server restarted in the middle of a task, and forgot its adapters.
                await self.load_adapter(*self._adapters[model.name])
                reply = await self._stream(body, max_tokens, on_text)
        except TacitError as error:
            self._known = None  # The server may have restarted with another model.
            if error.code in ("unknown_model", "too_long"):
                await self._require_unchanged(model)
            raise
        except asyncio.CancelledError:
            log("model.cancelled", model=model.name)
            raise
        code = {"prompt": messages, "reply": reply.text} if self.settings.log_prompts else {}
        seconds = round(time.monotonic() - started, 3)
        log("model.reply", model=model.name, finish=reply.finish, seconds=seconds, **code)
        return reply

    async def aclose(self) -> None:
        await self._server.close()

    async def _require_unchanged(self, model: Model) -> None:
        now = await self.model(Listener())
        name = model.parent or model.name
        if now.window < model.window or name not in (now.name, now.parent):
            message = f"The server now has {now.name}, with a window of {now.window:,} tokens."
            raise TacitError("model_changed", f"{message} Ask again.")

    async def _connection(self) -> Connection:
        server = self._server
        return await server.ready(Listener()) if isinstance(server, EmbeddedWorker) else server

    async def _stream(self, body: object, max_tokens: int, on_text: Callable[[str], None]) -> Reply:
        connection = await self._connection()
        async with connection.request("chat/completions", body) as answer:
            return await read_stream(connection, answer, max_tokens, on_text)
