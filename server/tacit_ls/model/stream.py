"""Reading a chat completion as it arrives."""

import json
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx
from httpx_sse import EventSource

from tacit_ls.model import failures
from tacit_ls.model.connection import Connection
from tacit_ls.model.messages import Reply

# No tokenizer averages this many characters a token: such a server is ignoring `max_tokens`.
_MOST_CHARACTERS_A_TOKEN = 64


async def read_stream(
    connection: Connection,
    response: httpx.Response,
    max_tokens: int,
    on_text: Callable[[str], None],
) -> Reply:
    """Reasoning that the server sends apart from `content` is dropped."""
    pieces: list[str] = []
    finish, size = None, 0
    try:
        async for chunk in _chunks(connection, response):
            try:
                choice = (chunk.get("choices") or [{}])[0]
                text = "" + (
                    (choice.get("delta") or choice.get("message") or {}).get("content") or ""
                )
            except (AttributeError, LookupError, TypeError):
                raise failures.not_a_model_server(connection.url, "a malformed reply") from None
            if text:
                pieces.append(text)
                on_text(text)
            finish = choice.get("finish_reason") or finish
            if (size := size + len(text)) > max_tokens * _MOST_CHARACTERS_A_TOKEN:
                return Reply("".join(pieces), "length")
    except (httpx.RemoteProtocolError, httpx.ReadError):
        pass  # Whether the reply is whole depends on its finish reason alone.
    return Reply("".join(pieces), finish)


async def _chunks(
    connection: Connection, response: httpx.Response
) -> AsyncIterator[dict[str, Any]]:
    if "text/event-stream" not in response.headers.get("Content-Type", ""):
        yield _checked(connection, await connection.read_json(response))
        return
    async for event in EventSource(response).aiter_sse():
        if event.data.strip() == "[DONE]":
            return
        if event.data.strip():
            try:
                chunk = json.loads(event.data)
            except ValueError:
                # Skipping it would leave a hole in the code.
                raise failures.not_a_model_server(connection.url, "a garbled stream") from None
            yield _checked(connection, chunk)


def _checked(connection: Connection, chunk: object) -> dict[str, Any]:
    """A failure in mid-stream arrives under status 200."""
    if not isinstance(chunk, dict) or chunk.get("error") or chunk.get("object") == "error":
        raise connection.refusal(200, json.dumps(chunk))
    return chunk
