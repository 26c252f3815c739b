"""A server's answer, within limits of time and size.

A socket's timeout starts again with every byte, so a server that drips would never meet it.
"""

import asyncio
import time
from collections.abc import AsyncIterator

import httpx

from tacit_ls.model import failures

LARGEST_REPLY = 16_000_000
TIMEOUTS_FOR_A_REPLY = 30


class Answer(httpx.Response):
    """All of it must come within one timeout, unless its reader sees progress and extends that."""

    def __init__(
        self, raw: httpx.Response, server: str, timeout: float, trusts_heartbeats: bool
    ) -> None:
        self._server, self._timeout, self._trusts_heartbeats = server, timeout, trusts_heartbeats
        self._latest = time.monotonic() + timeout * TIMEOUTS_FOR_A_REPLY
        self.extend()
        kind = [(b"Content-Type", raw.headers.get("Content-Type", "").lower().encode())]
        super().__init__(raw.status_code, headers=kind, content=self._within_limits(raw))
        self.encoding = "utf-8-sig"  # Whatever a proxy declares, JSON and events are UTF-8.

    def extend(self, seconds: float | None = None) -> None:
        self._deadline = min(time.monotonic() + (seconds or self._timeout), self._latest)

    async def _within_limits(self, raw: httpx.Response) -> AsyncIterator[bytes]:
        chunks, size = raw.aiter_bytes(), 0
        while chunk := await self._next(chunks):
            size += len(chunk)
            if size > LARGEST_REPLY:
                raise failures.too_large(self._server, LARGEST_REPLY)
            if self._trusts_heartbeats:
                self.extend()
            yield chunk

    async def _next(self, chunks: AsyncIterator[bytes]) -> bytes:
        try:
            async with asyncio.timeout(self._deadline - time.monotonic()):
                return await anext(chunks, b"")
        except (TimeoutError, httpx.ReadTimeout):
            if self._deadline < self._latest:
                raise failures.silent(self._server, self._timeout) from None
            raise failures.endless(self._server, self._timeout * TIMEOUTS_FOR_A_REPLY) from None
