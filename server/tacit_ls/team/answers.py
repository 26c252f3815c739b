"""Watching an answer go by: whether it has begun, whether it is whole, and what it cost."""

import json
import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.model.failures import explanation
from tacit_ls.model.upstream import Answer
from tacit_ls.team.refusals import Busy
from tacit_ls.team.requests import Asked

# What is wrong with the request itself, so that no other upstream would take it either.
THE_CALLERS = {400: "bad_request", 404: "not_found", 413: "too_large", 422: "bad_request"}

_DONE = b"[DONE]"
# Most events are only more text, and are not worth parsing.
_HAS_NEWS = re.compile(rb'"finish_reason": ?"|"total_tokens"|"tool_calls"|"error"')
_SAYS_SOMETHING = ("content", "tool_calls", "reasoning", "reasoning_content", "refusal")
_GOOD_ENDINGS = ("stop", "length", "tool_calls")


@dataclass
class Tally:
    secrets: Sequence[str] = ()
    """The upstreams' credentials, which one might quote in an error."""
    has_begun: bool = False
    is_whole: bool = False
    events: int = 0
    tool_calls: int = 0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    async def passed_on(self, answer: Answer, asked: Asked) -> AsyncGenerator[bytes]:
        """Whole events if a stream was asked for, and else all of it at once."""
        if answer.status != 200:
            raise self._refusal(answer.status, await answer.read(), answer.retry_after)
        if answer.is_a_stream and not asked.streams:
            raise _not_openais()
        if answer.is_a_stream:
            async for events in self._begun(answer, asked):
                yield _joined(events)
            return
        content = await answer.read()
        whole = self._take(content)
        self.has_begun, self.events = True, len(content) // 4
        yield _as_a_stream(whole) if asked.streams else content

    async def _begun(self, answer: Answer, asked: Asked) -> AsyncGenerator[list[bytes]]:
        """Events before the first token are held, so that another upstream can still take over."""
        held: list[bytes] = []
        async for events in answer.events():
            try:
                for event in events:
                    is_only_usage = self._take_event(event)
                    if asked.wants_usage or not is_only_usage:
                        held.append(event)
            except TacitError:
                if self.has_begun and held:
                    yield held
                raise
            if self.has_begun and held:
                yield held
                held = []
        if not self.is_whole:
            raise TacitError("upstream_failed", "The model server broke off its answer.")

    def _take_event(self, event: bytes) -> bool:
        """True for one that holds nothing but the usage."""
        data = data_of(event)
        if data == _DONE:
            self.has_begun = self.is_whole = True
        elif data:
            self.events += 1
            if not self.has_begun or _HAS_NEWS.search(data):
                chunk = self._take(data)
                return bool(chunk.get("usage")) and not chunk.get("choices")
        return False

    def _take(self, data: bytes) -> dict[str, Any]:
        chunk = chunk_in(data)
        if chunk.get("error") or chunk.get("object") == "error":
            error = chunk.get("error") or chunk
            status = error.get("code") if isinstance(error, dict) else None
            raise self._refusal(status if isinstance(status, int) else 500, data, 1)
        try:
            for choice in chunk.get("choices") or ():
                said = choice.get("delta") or choice.get("message") or {}
                has_text = any((choice.get("text"), *map(said.get, _SAYS_SOMETHING)))
                self.is_whole |= bool(choice.get("finish_reason"))
                self.has_begun |= self.is_whole or has_text
                calls = (each.get("function") or {} for each in said.get("tool_calls") or ())
                self.tool_calls += sum(bool(each.get("name")) for each in calls)
        except (AttributeError, TypeError):
            raise _not_openais() from None
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            self.prompt_tokens = max(int(chunk["usage"]["prompt_tokens"]), 0)
            self.completion_tokens = max(int(chunk["usage"].get("completion_tokens") or 0), 0)
        return chunk

    def _refusal(self, status: int, content: bytes, retry_after: int) -> TacitError:
        said = explanation(content.decode(errors="replace"), self.secrets)
        if status in THE_CALLERS:
            return TacitError(THE_CALLERS[status], said[:2000] or "The model server refused that.")
        if status == 429:
            return Busy("rate_limit_exceeded", "The model server is busy. Try again.", retry_after)
        if status in (401, 403):  # As a 401, it would make the caller doubt their own key.
            return TacitError(
                "upstream_failed", "The model server refused this server's TACIT_API_KEY."
            )
        return TacitError(
            "upstream_failed", f"The model server failed (HTTP {status}). {said[:400]}"
        )


def chunks_in(content: bytes) -> list[dict[str, Any]]:
    """The JSON in each of some whole events."""
    datas = map(data_of, content.split(b"\n\n"))
    return [chunk_in(each) for each in datas if each and each != _DONE]


def is_sound(asked: Asked, content: bytes) -> bool:
    """Whether all of it can be read and every choice came to a good end, so that it may be kept."""
    with suppress(TacitError, AttributeError, TypeError):
        chunks = chunks_in(content) if asked.streams else [chunk_in(content)]
        if asked.route == "embeddings":
            return bool(chunks[0].get("data"))
        choices = [choice for each in chunks for choice in each.get("choices") or ()]
        ended = {
            each.get("index") for each in choices if each.get("finish_reason") in _GOOD_ENDINGS
        }
        return bool(ended) and ended == {each.get("index") for each in choices}
    return False


def data_of(event: bytes) -> bytes:
    lines = (each[5:].strip() for each in event.split(b"\n") if each.startswith(b"data:"))
    return b"\n".join(lines)


def chunk_in(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(chunk := json.loads(data), dict):
            return chunk
    raise _not_openais()


def _as_a_stream(whole: dict[str, Any]) -> bytes:
    """Turns the answer of a server that cannot stream into one event."""
    for choice in whole.get("choices") or ():
        if message := choice.pop("message", None):
            choice["delta"], whole["object"] = message, "chat.completion.chunk"
            for index, call in enumerate(message.get("tool_calls") or ()):
                call["index"] = index
    return _joined([b"data: " + json.dumps(whole).encode(), b"data: " + _DONE])


def _joined(events: Sequence[bytes]) -> bytes:
    return b"".join(each + b"\n\n" for each in events)


def _not_openais() -> TacitError:
    message = "The model server answered with something other than OpenAI's JSON."
    return TacitError("upstream_failed", message)
