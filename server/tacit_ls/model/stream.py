"""Reading a model's reply as it arrives."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import replace
from typing import Any

import httpx
from httpx_sse import EventSource

from tacit_ls.model import failures
from tacit_ls.model.connection import Connection
from tacit_ls.model.messages import RawCall, Reply

# No tokenizer averages this many characters a token: such a server is ignoring `max_tokens`.
_MOST_CHARACTERS_A_TOKEN = 64


async def read_stream(
    connection: Connection,
    response: httpx.Response,
    max_tokens: int,
    on_text: Callable[[str], None],
) -> Reply:
    texts, finish = [], None
    calls: list[RawCall] = []
    async for piece in read_pieces(connection, response, max_tokens):
        if piece.text:
            texts.append(piece.text)
            on_text(piece.text)
        for each in piece.calls:
            _join(calls, each)
        finish = piece.finish or finish
    return Reply("".join(texts), finish, tuple(calls))


def _join(calls: list[RawCall], piece: RawCall) -> None:
    """Some servers number every call 0, or none. Then a name starts the next."""
    same = [at for at, each in enumerate(calls) if each.index == piece.index]
    call = calls[same[-1]] if same else None
    if call is None or (piece.name and call.name and (not piece.id or piece.id != call.id)):
        calls.append(piece)
    else:
        arguments = call.arguments + piece.arguments
        calls[same[-1]] = replace(call, name=call.name or piece.name, arguments=arguments)


async def read_pieces(
    connection: Connection, response: httpx.Response, max_tokens: int
) -> AsyncGenerator[Reply]:
    size = 0
    try:
        async for chunk in _chunks(connection, response):
            try:
                piece = _piece_in(chunk)
            except (AttributeError, LookupError, TypeError):
                raise failures.not_a_model_server(connection.url, "a malformed reply") from None
            size += len(piece.text) + sum(len(each.arguments) + 1 for each in piece.calls)
            if size > max_tokens * _MOST_CHARACTERS_A_TOKEN:
                yield Reply(piece.text, "length")
                return
            yield piece
    except (httpx.RemoteProtocolError, httpx.ReadError):
        pass  # Whether the reply is whole depends on its finish reason alone.


def _piece_in(chunk: dict[str, Any]) -> Reply:
    """Reasoning that the server sends apart from `content` is dropped."""
    if "response" in chunk:  # Ollama's own API.
        finish = chunk.get("done_reason", "stop") if chunk.get("done") else None
        return Reply("" + chunk["response"], finish)
    choice = (chunk.get("choices") or [{}])[0]
    message = choice.get("delta") or choice.get("message") or {}
    text = message.get("content") or choice.get("text") or ""
    calls = tuple(map(_call_in, message.get("tool_calls") or ()))
    return Reply("" + text, choice.get("finish_reason"), calls)


def _call_in(call: dict[str, Any]) -> RawCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    return RawCall(
        call.get("index"),
        str(call.get("id") or ""),
        "" + (function.get("name") or ""),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
    )


async def _chunks(
    connection: Connection, response: httpx.Response
) -> AsyncIterator[dict[str, Any]]:
    kind = response.headers.get("Content-Type", "")
    if "text/event-stream" in kind:
        payloads = (event.data async for event in EventSource(response).aiter_sse())
    elif "ndjson" in kind:
        payloads = _json_lines(response)
    else:
        yield _checked(connection, await connection.read_json(response))
        return
    async for payload in payloads:
        if payload.strip() == "[DONE]":
            return
        if payload.strip():
            try:
                chunk = json.loads(payload)
            except ValueError:
                # Skipping it would leave a hole in the code.
                raise failures.not_a_model_server(connection.url, "a garbled stream") from None
            yield _checked(connection, chunk)


async def _json_lines(response: httpx.Response) -> AsyncGenerator[str]:
    """httpx's own lines also break at characters that JSON lets stand in a string."""
    rest = ""
    async for text in response.aiter_text():
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            yield line
    yield rest


def _checked(connection: Connection, chunk: object) -> dict[str, Any]:
    """A failure in mid-stream arrives under status 200."""
    if not isinstance(chunk, dict) or chunk.get("error") or chunk.get("object") == "error":
        raise connection.refusal(200, json.dumps(chunk))
    return chunk
