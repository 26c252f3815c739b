"""Asking a model to fill in the middle."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.model.client import NO_PENALTY
from tacit_ls.model.connection import Connection, settings_for
from tacit_ls.model.discovery import discover
from tacit_ls.model.families import Family, family_named, family_of
from tacit_ls.model.messages import Model, Reply
from tacit_ls.model.stream import read_pieces
from tacit_ls.settings.schema import Settings

_FRESH_SECONDS = 30
_FAMILIES = "Qwen2.5-Coder, StarCoder, DeepSeek-Coder, CodeLlama or Codestral"


@dataclass(frozen=True)
class Gap:
    """The code on either side of what the model is to write."""

    prefix: str
    suffix: str
    max_tokens: int


class Filler:
    """Completions' own line to a server, which may be another than the one that edits."""

    def __init__(self, settings: Settings, home: Home, seed: int | None = None) -> None:
        """A `seed` is for evaluations, in which nobody is typing: those wait for a busy server."""
        self.settings, self._seed = settings, seed
        url = settings.completions_url or settings.model_url
        if url is None:
            raise TacitError(
                "cannot_fill",
                "The embedded model does not serve completions. Run `tacit setup URL`, or set "
                f"TACIT_COMPLETIONS_URL, for a server with {_FAMILIES}.",
            )
        self._is_apart = url != settings.model_url
        self._own = settings_for(url, settings, home, settings.completions_api_key)
        # The settings `model` and `context_window` describe the server that edits.
        self._name = settings.completions_model or (None if self._is_apart else settings.model)
        self._window = None if self._is_apart else settings.context_window
        self._connection = Connection(url, self._own)
        self._known: Model | None = None
        self._asked_at = 0.0
        self._asking: asyncio.Task[Model | TacitError] | None = None

    @property
    def secrets(self) -> list[str]:
        return [*self.settings.secrets, *self._own.secrets]

    async def model(self, *, afresh: bool = False) -> tuple[Model, Family]:
        """Once it is known, it is checked now and then without anyone waiting."""
        must_wait = afresh or self._known is None
        is_due = must_wait or time.monotonic() > self._asked_at + _FRESH_SECONDS
        if self._asking is None or (is_due and self._asking.done()):
            self._asking = asyncio.create_task(self._discover())
        # Shielded, so that fast typing cannot keep it from ever finishing.
        model = self._known if self._known and not afresh else await asyncio.shield(self._asking)
        if isinstance(model, TacitError):
            raise self._reworded(model)
        chosen = self.settings.completions_family
        family = family_named(chosen) if chosen else family_of(*model.base_names)
        if family:
            return model, family
        raise TacitError(
            "cannot_fill",
            f"{model.name} is not a model that can fill in the middle. Serve {_FAMILIES}, and "
            "name it in TACIT_COMPLETIONS_MODEL or its server in TACIT_COMPLETIONS_URL. If it is "
            "one of those under another name, set TACIT_COMPLETIONS_FAMILY.",
        )

    async def fill(self, model: Model, family: Family, gap: Gap) -> AsyncGenerator[Reply]:
        """The reply so far, each time it grows. Closing this hangs up, which stops the model."""
        routes = _routes(model, family, gap, self._seed)
        is_patient = self._seed is not None
        for path, body in routes:
            try:
                async with (
                    self._connection.request(path, body, is_patient=is_patient) as response,
                    aclosing(read_pieces(self._connection, response, gap.max_tokens)) as pieces,
                ):
                    text = ""
                    async for piece in pieces:
                        text += piece.text
                        yield Reply(text, piece.finish)
                return
            except TacitError as error:
                if error.code != "not_a_model_server" or path == routes[-1][0]:
                    self._known = None  # The server may have restarted with another model.
                    raise self._reworded(error) from error

    async def aclose(self) -> None:
        if self._asking:
            self._asking.cancel()
        await self._connection.close()

    async def _discover(self) -> Model | TacitError:
        self._asked_at = time.monotonic()
        try:
            self._known = await discover(self._connection, self._name, self._window)
        except TacitError as error:
            self._known = None
            return error
        return self._known

    def _reworded(self, error: TacitError) -> TacitError:
        """To name the settings that apply here."""
        message = error.message
        if self._is_apart:
            message = message.replace("TACIT_MODEL_URL", "TACIT_COMPLETIONS_URL")
            message = message.replace("TACIT_API_KEY", "TACIT_COMPLETIONS_API_KEY")
        if self._is_apart or self.settings.completions_model:
            message = message.replace("TACIT_MODEL", "TACIT_COMPLETIONS_MODEL")
            message = message.replace("TACIT_COMPLETIONS_MODEL_URL", "TACIT_MODEL_URL")
        return TacitError(error.code, message)


def _routes(
    model: Model, family: Family, gap: Gap, seed: int | None
) -> list[tuple[str, dict[str, object]]]:
    """Each way to ask, best first."""
    common = {"model": model.name, "prompt": family.prompt(gap.prefix, gap.suffix), "stream": True}
    sampling = {"temperature": 0, "stop": list(family.stops)}
    if seed is not None:
        sampling["seed"] = seed
    standard = {**common, **sampling, "max_tokens": gap.max_tokens}
    if model.server != "ollama":
        return [("completions", standard | NO_PENALTY.get(model.server, {}))]
    # Ollama's `/v1/completions` wraps a prompt in the chat template, unless it has a suffix.
    options = {**sampling, "num_predict": gap.max_tokens, "repeat_penalty": 1.0}
    return [
        ("/api/generate", {**common, "raw": True, "options": options}),
        ("completions", standard | {"prompt": gap.prefix, "suffix": gap.suffix or "\n"}),
    ]
