"""The one client for vLLM, llama.cpp, Ollama and the embedded model."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.logs import log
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
    def __init__(self, settings: Settings, home: Home) -> None:
        self.settings = settings
        self._server: Connection | EmbeddedWorker = (
            Connection(settings.model_url, settings)
            if settings.model_url
            else EmbeddedWorker(settings, home)
        )
        self._known: tuple[Model, float] | None = None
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
        server = self._server
        connection = (
            await server.ready(Listener()) if isinstance(server, EmbeddedWorker) else server
        )
        body = {
            "model": model.name,
            "messages": messages,
            "max_tokens": max_tokens,
            "temperature": temperature,
            "stream": True,
            **({"tools": tools} if tools else {}),
            **NO_PENALTY.get(model.server, {}),
        }
        started = time.monotonic()
        try:
            async with connection.request("chat/completions", body) as response:
                reply = await read_stream(connection, response, max_tokens, on_text)
        except TacitError:
            self._known = None  # The server may have restarted with another model.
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
