"""HTTP to a model server on someone else's behalf: bytes in and bytes out, as they come."""

import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import aiohttp

from tacit_ls import __version__
from tacit_ls.errors import TacitError
from tacit_ls.model.connection import certificates, credentials
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.url import for_display, is_loopback

_CONNECT_SECONDS = 3
# vLLM and llama.cpp drop a connection that has been idle for 5 seconds.
_KEEP_ALIVE_SECONDS = 4
_MOST_BYTES = 64_000_000
_END_OF_AN_EVENT = re.compile(rb"\r?\n\r?\n")


@dataclass(frozen=True)
class Answer:
    _response: aiohttp.ClientResponse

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
        async for piece in self._response.content.iter_any():
            content += piece
            _require_bounded(content)
        return bytes(content)

    async def events(self) -> AsyncIterator[list[bytes]]:
        """Whole events without the blank line after each, as many as have arrived."""
        rest = b""
        async for piece in self._response.content.iter_any():
            *whole, rest = _END_OF_AN_EVENT.split(rest + piece)
            _require_bounded(rest)
            if whole:
                yield whole
        if rest.strip().endswith(b"[DONE]"):
            yield [rest.strip()]


class Line:
    def __init__(self, url: str, settings: Settings, seconds: float) -> None:
        """`seconds` is how long the server may be silent."""
        self.url, self._base = for_display(url), url
        is_local = is_loopback(url)
        self._proxy = None if is_local or not settings.proxy else settings.proxy.get_secret_value()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS, ssl=certificates(settings)
            ),
            headers={"user-agent": f"tacit/{__version__}", **credentials(settings)},
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=seconds),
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
            async with self._session.request(
                "POST" if body else "GET",
                f"{base}/{path}{mark}{query}",
                data=body,
                headers=headers,
                proxy=self._proxy,
                allow_redirects=False,
            ) as response:
                yield Answer(response)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise TacitError("no_upstream", "The model server cannot be reached.") from error
        except aiohttp.SocketTimeoutError as error:
            raise TacitError("upstream_silent", "The model server stopped answering.") from error
        except (aiohttp.ClientError, ssl.SSLError, TimeoutError) as error:
            message = "The connection to the model server failed."
            raise TacitError("upstream_failed", message) from error

    async def close(self) -> None:
        await self._session.close()


def _require_bounded(content: bytes | bytearray) -> None:
    if len(content) > _MOST_BYTES:
        raise TacitError("upstream_failed", "The model server's answer is too large.")
