"""Chat over a WebSocket: several answers at once, each of which can be cancelled."""

import asyncio
import json
from contextlib import aclosing, suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from tacit_ls.errors import TacitError
from tacit_ls.gateway.errors import CLIENT_LEFT, bug, shape, status_of
from tacit_ls.gateway.gate import bearer_in
from tacit_ls.gateway.models import parse
from tacit_ls.logs import log, new_trace
from tacit_ls.team.answers import chunks_in
from tacit_ls.team.requests import Asked
from tacit_ls.team.team import Team

router = APIRouter()

_ROUTE = "/v1/chat/ws"
_SIGN_IN_SECONDS = 10
_MOST_AT_ONCE = 16
_POLICY_VIOLATION = 1008


@router.websocket(_ROUTE)
async def chat(socket: WebSocket) -> None:
    await socket.accept()
    await _Chats(socket, socket.app.state.team).serve()


class _Chats:
    def __init__(self, socket: WebSocket, team: Team) -> None:
        self._socket, self._team = socket, team
        self._bearer = bearer_in(socket.headers)
        self._running: dict[str, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        try:
            with suppress(WebSocketDisconnect):
                await self._sign_in()
                while True:
                    await self._take(await self._receive())
        except TacitError as error:
            await self._send(None, "error", **shape(error))
            await self._socket.close(_POLICY_VIOLATION)
        finally:
            for each in self._running.values():
                each.cancel()

    async def _sign_in(self) -> None:
        """A browser cannot set a header here, and an address with a key in it would be logged."""
        if not self._bearer:
            with suppress(TimeoutError, TacitError):
                first = parse(await asyncio.wait_for(self._receive(), _SIGN_IN_SECONDS))
                self._bearer = str(first.get("key") or "") if isinstance(first, dict) else ""
        await self._team.access.key_of(self._bearer)
        await self._send(None, "ready")

    async def _receive(self) -> str | bytes:
        message = await self._socket.receive()
        if message["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        return message.get("text") or message.get("bytes") or ""

    async def _take(self, text: str | bytes) -> None:
        id = None
        try:
            message = parse(text)
            if not isinstance(message, dict) or not isinstance(message.get("id"), str):
                raise TacitError(
                    "bad_request", "Send a JSON object with a `type`, and a text as its `id`."
                )
            id, kind = message["id"], message.get("type")
            if kind == "cancel":
                if running := self._running.pop(id, None):
                    running.cancel()
                    await asyncio.wait([running])
                    await self._send(id, "cancelled")
            elif kind != "chat" or id in self._running or len(self._running) >= _MOST_AT_ONCE:
                advice = (
                    f"Send `chat` or `cancel`, and at most {_MOST_AT_ONCE} different ids at once."
                )
                raise TacitError("bad_request", advice)
            else:
                body = message.get("request")
                body = body | {"stream": True} if isinstance(body, dict) else body
                asked = Asked.read("chat/completions", body, len(text))
                self._running[id] = asyncio.create_task(self._answer(id, asked))
        except TacitError as error:
            await self._send(id, "error", **shape(error))

    async def _answer(self, id: str, asked: Asked) -> None:
        new_trace()
        team, status = self._team, CLIENT_LEFT
        team.running += 1
        try:
            if team.is_draining:
                raise TacitError("draining", "This node is shutting down. Connect again.")
            key = await team.access.key_of(self._bearer)  # It may have been revoked since.
            async with aclosing(team.relay.answer(key, asked)) as pieces:
                async for piece in pieces:
                    for chunk in chunks_in(piece.content):
                        await self._send(id, "chunk", chunk=chunk)
            status = 200
            await self._send(id, "done")
        except Exception as error:
            failure = error if isinstance(error, TacitError) else bug(error)
            status = status_of(failure)
            await self._send(id, "error", **shape(failure))
        finally:
            team.running -= 1
            self._running.pop(id, None)
            team.meter.requests.labels(_ROUTE, status).inc()
            log("request", route=_ROUTE, status=status)

    async def _send(self, id: str | None, kind: str, **fields: object) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # They have left, which `serve` hears of.
            await self._socket.send_text(json.dumps({"type": kind, "id": id, **fields}))
