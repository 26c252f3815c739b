"""What every request passes first: a trace, its key, and limits on its body. Then it is counted."""

import asyncio
import re
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tacit_ls.errors import TacitError
from tacit_ls.gateway.errors import CLIENT_LEFT, bug, response_for
from tacit_ls.logs import log, new_trace
from tacit_ls.team.team import Team

_BODY_SECONDS = 30
_A_TRACE = re.compile(r"[0-9a-f-]{16,36}")
_NEEDS_A_KEY = ("/v1/", "/metrics")
_WATCHES = ("/health", "/ready", "/metrics")
_FROM_NGINX = "x-tacit-has-another"


def bearer_in(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _draining() -> TacitError:
    return TacitError("draining", "This node is shutting down. Try again.")


def _refusal(failure: TacitError, asked: Headers) -> ASGIApp:
    response = response_for(failure)
    if failure.code == "draining" and _FROM_NGINX in asked:
        response.headers["X-Accel-Redirect"] = "@another"  # In deploy/nginx.conf.
    return response


async def _discard_body(receive: Receive) -> None:
    """To close with a body unread resets the connection, and nginx may then lose our refusal."""
    while (await receive()).get("more_body"):
        pass


class Gate:
    def __init__(self, app: ASGIApp, team: Team) -> None:
        self._app, self._team = app, team
        self._most_bytes = team.settings.request_megabytes * 2**20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._pass(scope, receive, send)
        elif self._team.is_draining:
            await _refusal(_draining(), Headers(scope=scope))(scope, receive, send)
        else:  # A WebSocket checks its own key.
            await self._app(scope, receive, send)

    async def _pass(self, scope: Scope, receive: Receive, send: Send) -> None:
        team, headers, started = self._team, Headers(scope=scope), time.perf_counter()
        given = headers.get("x-request-id", "")
        trace = new_trace(given if _A_TRACE.fullmatch(given) else None)
        status = CLIENT_LEFT  # Until an answer begins.

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", trace.encode())]
            await send(message)

        is_work = scope["path"] not in _WATCHES
        if is_work:
            team.running += 1
        try:
            try:
                await self._admit(scope, headers)
            except TacitError:
                if _FROM_NGINX in headers:
                    await _discard_body(self._bounded(receive))
                raise
            await self._app(scope, self._bounded(receive), sending)
        except Exception as error:
            failure = error if isinstance(error, TacitError) else bug(error)
            if status == CLIENT_LEFT:
                await _refusal(failure, headers)(scope, receive, sending)
        finally:
            if is_work:
                team.running -= 1
            self._count(scope, status, time.perf_counter() - started, is_logged=is_work)

    async def _admit(self, scope: Scope, headers: Headers) -> None:
        if self._team.is_draining and scope["path"] not in _WATCHES:
            raise _draining()
        if scope["path"].startswith(_NEEDS_A_KEY):
            scope["key"] = await self._team.access.key_of(bearer_in(headers))
        self._require_small(int(headers.get("content-length", 0)))

    def _bounded(self, receive: Receive) -> Receive:
        size, deadline = 0, asyncio.get_running_loop().time() + _BODY_SECONDS
        has_more = True

        async def bounded() -> Message:
            nonlocal size, has_more
            try:
                async with asyncio.timeout_at(deadline if has_more else None):
                    message = await receive()
            except TimeoutError:
                raise TacitError(
                    "too_slow", f"The body took over {_BODY_SECONDS} seconds to arrive."
                ) from None
            size += len(message.get("body", b""))
            has_more = message.get("more_body", False)
            self._require_small(size)
            return message

        return bounded

    def _require_small(self, size: int) -> None:
        if size > self._most_bytes:
            megabytes = self._team.settings.request_megabytes
            raise TacitError("too_large", f"The request is over {megabytes} MB. Send less at once.")

    def _count(self, scope: Scope, status: int, seconds: float, *, is_logged: bool) -> None:
        """By the route's pattern, since the path is the caller's text."""
        route, meter = getattr(scope.get("route"), "path", "other"), self._team.meter
        meter.requests.labels(route, status).inc()
        meter.seconds.labels(route).observe(seconds)
        if is_logged:
            key = scope["key"].id if "key" in scope else None
            log("request", route=route, status=status, seconds=round(seconds, 3), key=key)
