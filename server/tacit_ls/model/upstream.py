"""HTTP to a model server on someone else's behalf: bytes in and bytes out, as they come.

A socket's timeout starts again with every byte, so each wait here has a deadline instead.
"""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp

from tacit_ls.errors import TacitError
from tacit_ls.model.answer import TIMEOUTS_FOR_A_REPLY
from tacit_ls.model.connection import KEEP_ALIVE_SECONDS, certificates, headers_for, proxy_for
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.url import for_display

_CONNECT_SECONDS = 3
_MOST_BYTES = 64_000_000
_END_OF_AN_EVENT = re.compile(rb"\r?\n\r?\n")


@dataclass(frozen=True)
class Answer:
    _response: aiohttp.ClientResponse
    _seconds: float

    @property
    def status(self) -> int:
        return self._response.status

    @property
    def is_a_stream(self) -> bool:
        return self._response.content_type == "text/event-stream"

    @property
    def retry_after(self) -> int:
        seconds = self._response.headers.get("Retry-After", "")
        return int(seconds) if seconds.isdecimal() else 1

    async def read(self) -> bytes:
        content = bytearray()
        async with asyncio.timeout(self._seconds):
            async for piece in self._response.content.iter_any():
                content += piece
                _require_bounded(content)
        return bytes(content)

    async def events(self) -> AsyncIterator[list[bytes]]:
        """Whole events without the blank line after each, as many as have arrived."""
        now = asyncio.get_running_loop().time
        rest, deadline = b"", now() + self._seconds
        while True:
            async with asyncio.timeout_at(deadline):
                piece = await self._response.content.readany()
            if not piece:
                break
            *whole, rest = _END_OF_AN_EVENT.split(rest + piece)
            _require_bounded(rest)
            if whole:
                yield whole
            # A proxy goes on sending comments for a model that has hung.
            if any(b"data:" in event for event in whole):
                deadline = now() + self._seconds
        if rest.strip().endswith(b"[DONE]"):
            yield [rest.strip()]


class Line:
    def __init__(self, url: str, settings: Settings, seconds: float) -> None:
        """`seconds` is how long the server may take over its headers, an event or a plain body."""
        self.url = for_display(url)
        self._base, self._seconds = url, seconds
        self._proxy = proxy_for(url, settings)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS, ssl=certificates(settings)
            ),
            headers=headers_for(settings),
            timeout=aiohttp.ClientTimeout(
                sock_connect=_CONNECT_SECONDS, total=seconds * TIMEOUTS_FOR_A_REPLY
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    @asynccontextmanager
    async def request(
        self, path: str, body: bytes | None = None, trace: str = ""
    ) -> AsyncIterator[Answer]:
        """Leaving the block before the answer's end hangs up, which stops the model."""
        base, mark, query = self._base.partition("?")
        headers = {"Content-Type": "application/json", "X-Request-Id": trace} if body else {}
        try:
            async with asyncio.timeout(self._seconds):
                response = await self._session.request(
                    "POST" if body else "GET",
                    f"{base}/{path}{mark}{query}",
                    data=body,
                    headers=headers,
                    proxy=self._proxy,
                    allow_redirects=False,
                )
            async with response:
                yield Answer(response, self._seconds)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise TacitError("no_upstream", "The model server cannot be reached.") from error
        except TimeoutError as error:
            raise TacitError("upstream_silent", "The model server stopped answering.") from error
        except (aiohttp.ClientError, ssl.SSLError) as error:
            message = "The connection to the model server failed."
            raise TacitError("upstream_failed", message) from error

    async def close(self) -> None:
        await self._session.close()


def _require_bounded(content: bytes | bytearray) -> None:
    if len(content) > _MOST_BYTES:
        raise TacitError("upstream_failed", "The model server's answer is too large.")
