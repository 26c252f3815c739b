"""OpenAI's routes."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from tacit_ls.errors import TacitError
from tacit_ls.gateway.callers import Caller, Node
from tacit_ls.gateway.errors import shape
from tacit_ls.team.relay import Piece
from tacit_ls.team.requests import BODIES, Asked, Route

router = APIRouter(prefix="/v1")

_STREAM = [
    (b"content-type", b"text/event-stream"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


@router.get("/models")
async def list_models(team: Node, key: Caller) -> dict[str, Any]:
    """For any key, since this is how a client learns what it is talking to."""
    return {"object": "list", "server": "tacit", "data": await team.upstreams.models()}


@router.get("/models/{name:path}")
async def show_model(team: Node, key: Caller, name: str) -> dict[str, Any]:
    for card in await team.upstreams.models():
        if card["id"] == name:
            return card
    raise TacitError("not_found", "That model does not exist here. /v1/models lists them.")


def parse(content: bytes | str) -> object:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise TacitError("bad_request", "The body is not JSON.") from None


def _relaying(route: Route) -> Callable[[Request], Awaitable[Response]]:
    # It takes nothing but the request, since FastAPI's dependencies would delay each first token.
    async def relay(request: Request) -> Response:
        try:
            content, headers = await request.body(), request.headers
        except ClientDisconnect:
            raise TacitError("bad_request", "The body was cut off.") from None
        asked = Asked.read(route, parse(content), len(content))
        asked = replace(asked, caching=_caching_in(headers))
        if route == "chat/completions" and not asked.lessons_of:
            asked = replace(asked, lessons_of=headers.get("x-tacit-lessons"))
        return _Relayed(request.app.state.team.relay.answer(request.scope["key"], asked))

    return relay


def _caching_in(headers: Headers) -> str | None:
    directives = headers.get("cache-control", "").lower()
    return next((each for each in ("no-store", "no-cache") if each in directives), None)


class _Relayed(Response):
    """Unlike Starlette's, it also notices a caller who leaves before the answer has begun."""

    def __init__(self, pieces: AsyncGenerator[Piece]) -> None:
        super().__init__()
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        sending, leaving = asyncio.create_task(self._send(send)), asyncio.ensure_future(receive())
        try:
            await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            sending.cancel()
            await asyncio.wait([sending])
        if not sending.cancelled():
            sending.result()

    async def _send(self, send: Send) -> None:
        has_begun, last = False, b""
        try:
            async with aclosing(self._pieces) as pieces:
                async for piece in pieces:
                    if not has_begun:
                        await send(_start_of(piece))
                        has_begun = True
                    if piece.is_last:
                        # Sent once its place is free, or the caller's next could be refused.
                        last = piece.content
                    else:
                        await send(_body(piece.content, has_more=True))
        except TacitError as error:
            if not has_begun:
                raise
            last = b"data: %s\n\n" % json.dumps(shape(error)).encode()
        await send(_body(last, has_more=False))


def _start_of(piece: Piece) -> Message:
    if piece.is_a_stream:
        headers = [*_STREAM]
    else:
        length = b"%d" % len(piece.content)
        headers = [(b"content-type", b"application/json"), (b"content-length", length)]
    headers.append((b"x-tacit-cache", b"hit" if piece.is_cached else b"miss"))
    return {"type": "http.response.start", "status": 200, "headers": headers}


def _body(content: bytes, *, has_more: bool) -> Message:
    return {"type": "http.response.body", "body": content, "more_body": has_more}


def _documented(route: Route) -> dict[str, Any]:
    """The route's entry in /openapi.json, where a schema's own `$defs` could not be found."""
    schema = BODIES[route].model_json_schema()
    text = json.dumps({name: each for name, each in schema.items() if name != "$defs"})
    for name, each in schema.get("$defs", {}).items():
        text = text.replace(json.dumps({"$ref": f"#/$defs/{name}"}), json.dumps(each))
    body = {"required": True, "content": {"application/json": {"schema": json.loads(text)}}}
    return {"requestBody": body, "security": [{"HTTPBearer": []}]}


for _route in BODIES:
    router.post(f"/{_route}", name=_route, openapi_extra=_documented(_route))(_relaying(_route))
