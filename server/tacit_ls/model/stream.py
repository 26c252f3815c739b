"""Reading a model's reply as it arrives."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from dataclasses import replace
from typing import Any

import httpx
from httpx_sse import EventSource

from tacit_ls.errors import TacitError
from tacit_ls.model import failures
from tacit_ls.model.answer import Answer
from tacit_ls.model.connection import Connection
from tacit_ls.model.messages import RawCall, Reply

# No tokenizer averages this many characters a token: such a server is ignoring `max_tokens`.
_MOST_CHARACTERS_A_TOKEN = 64
# Only a count of tokens follows the finish reason. Hanging up on it would look like a cancel.
_LAST_EVENTS_SECONDS = 1


async def read_stream(
    connection: Connection,
    answer: Answer,
    max_tokens: int,
    on_text: Callable[[str], None],
) -> Reply:
    texts, finish = [], None
    calls: list[RawCall] = []
    async for piece in read_pieces(connection, answer, max_tokens):
        if piece.text:
            texts.append(piece.text)
            on_text(piece.text)
        for each in piece.calls:
            _join(calls, each)
        finish = piece.finish or finish
    return Reply(_with_halves_joined("".join(texts)), finish, tuple(calls))


def _with_halves_joined(text: str) -> str:
    """A server that counts in UTF-16 may send the halves of a character in two events."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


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
    connection: Connection, answer: Answer, max_tokens: int
) -> AsyncGenerator[Reply]:
    size, is_over = 0, False
    try:
        async for chunk in _chunks(connection, answer):
            try:
                piece, is_thinking = _piece_in(chunk)
            except (AttributeError, LookupError, TypeError, RecursionError):
                raise failures.not_a_model_server(connection.url, "a malformed reply") from None
            is_calling = any(each.name or each.arguments for each in piece.calls)
            if piece.text or piece.finish or is_calling or is_thinking:
                is_over = bool(piece.finish)
                answer.extend(_LAST_EVENTS_SECONDS if is_over else None)
            size += len(piece.text) + sum(len(each.arguments) + 1 for each in piece.calls)
            if size > max_tokens * _MOST_CHARACTERS_A_TOKEN:
                yield Reply(piece.text, "length")
                return
            yield piece
    except (httpx.RemoteProtocolError, httpx.ReadError):
        pass  # Whether the reply is whole depends on its finish reason alone.
    except TacitError as error:
        if not (is_over and error.code == "model_silent"):
            raise


def _piece_in(chunk: dict[str, Any]) -> tuple[Reply, bool]:
    """Also returns whether the chunk had reasoning apart from `content`, which is dropped."""
    if "response" in chunk:  # Ollama's own API.
        finish = chunk.get("done_reason", "stop") if chunk.get("done") else None
        return Reply(_text(chunk["response"]), _reason(finish)), bool(chunk.get("thinking"))
    choice = (chunk.get("choices") or [{}])[0]
    message = choice.get("delta") or choice.get("message") or {}
    text = message.get("content") or choice.get("text") or ""
    calls = tuple(map(_call_in, message.get("tool_calls") or ()))
    is_thinking = bool(message.get("reasoning") or message.get("reasoning_content"))
    return Reply(_text(text), _reason(choice.get("finish_reason")), calls), is_thinking


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def _reason(finish: object) -> str | None:
    return str(finish) if finish else None


def _call_in(call: dict[str, Any]) -> RawCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    return RawCall(
        call.get("index"),
        str(call.get("id") or ""),
        _text(function.get("name") or ""),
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
        whole = _checked(connection, await connection.read_json(response))
        if not whole.get("choices") and "response" not in whole:
            raise failures.not_a_model_server(connection.url, "JSON that holds no reply")
        yield whole
        return
    async for payload in payloads:
        if payload.strip() == "[DONE]":
            return
        if payload.strip():
            try:
                chunk = json.loads(payload)
            except (ValueError, RecursionError):
                # Skipping it would leave a hole in the code.
                raise failures.not_a_model_server(connection.url, "a garbled stream") from None
            yield _checked(connection, chunk)


async def _json_lines(response: httpx.Response) -> AsyncGenerator[str]:
    """httpx's own lines also break at characters that JSON lets stand in a string."""
    parts: list[str] = []
    async for text in response.aiter_text():
        *ends, start = text.split("\n")
        for end in ends:
            yield "".join([*parts, end])
            parts.clear()
        parts.append(start)
    yield "".join(parts)


def _checked(connection: Connection, chunk: object) -> dict[str, Any]:
    """A failure in mid-stream arrives under status 200."""
    if not isinstance(chunk, dict) or chunk.get("error") or chunk.get("object") == "error":
        raise connection.refusal(200, json.dumps(chunk))
    return chunk
