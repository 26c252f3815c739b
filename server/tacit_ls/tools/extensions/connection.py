"""One MCP server, kept running between tasks and started again if it dies."""

import asyncio
import importlib
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tacit_ls.errors import TacitError
from tacit_ls.tools.extensions.tables import Server
from tacit_ls.tools.extensions.variables import without_secrets

if TYPE_CHECKING:
    from mcp import Client, types

_MOST_PAGES = 50
# A server that hangs would otherwise hold up every task until its deadline.
_REST_SECONDS = 300


class Connection:
    def __init__(self, server: Server, root: Path) -> None:
        self.server, self._root = server, root
        self._holder: asyncio.Task[None] | None = None
        self._client: Client | None = None
        self._tools: list[types.Tool] = []
        self._settled, self._turn = asyncio.Event(), asyncio.Lock()
        self._failure: BaseException | None = None
        self._status = self._calls = 0
        self._rests_until = 0.0
        self._is_closed = False

    async def tools(self) -> "list[types.Tool]":
        await self._ready()
        return self._tools

    async def call(self, name: str, arguments: Mapping[str, Any]) -> "types.CallToolResult":
        """Never tried twice, since a call that seemed to fail may have had its effect."""
        client = await self._ready()
        self._calls += 1
        try:
            async with asyncio.timeout(self.server.timeout):
                return await client.call_tool(name, dict(arguments))
        except TimeoutError:
            reason = f"It took over {self.server.timeout:g} s, its `timeout`."
        except Exception as error:  # The SDK lets out its own, httpx2's, anyio's and pydantic's.
            reason = self._reason(error)
        finally:
            self._calls -= 1
        raise TacitError("mcp_failed", f"The MCP server {self.server.name} failed. {reason}")

    async def close(self) -> None:
        self._is_closed = True
        await self._stop()

    async def _ready(self) -> "Client":
        async with self._turn:
            if self._client and not self._calls and not await self._answers(self._client):
                await self._stop()
            if self._client is None and not self._is_closed:
                await self._start()
            if self._client is not None:
                return self._client
        raise TacitError(
            "mcp_failed",
            f"The MCP server {self.server.name} in {self.server.origin.file} is not available. "
            + self._reason(self._failure),
        )

    async def _answers(self, client: "Client") -> bool:
        """Listing its tools also follows changes to them."""
        with suppress(Exception):
            async with asyncio.timeout(self.server.start_timeout):
                self._tools = await _listed(client)
                return True
        return False

    async def _start(self) -> None:
        if self._holder and self._settled.is_set():
            await asyncio.wait([self._holder])
        if time.monotonic() < self._rests_until or self._is_closed:
            return
        if self._holder is None or self._holder.done():
            self._settled.clear()
            self._holder = asyncio.create_task(self._hold())
            self._holder.add_done_callback(lambda _: self._settled.set())
        await self._settled.wait()

    async def _stop(self) -> None:
        if holder := self._holder:
            # A second cancellation would cut short the ending of its processes.
            if not self._settled.is_set() or self._client:
                holder.cancel()
            self._client = None
            self._settled.set()
            await asyncio.wait([holder])

    async def _hold(self) -> None:
        """The SDK must be left by the task that entered it, and this one outlasts each request."""
        self._failure, self._status = None, 0
        deadline = asyncio.timeout(None)
        try:
            await asyncio.to_thread(importlib.import_module, f"{__package__}.transport")
            from tacit_ls.tools.extensions.transport import connected

            deadline = asyncio.timeout(self.server.start_timeout)
            async with deadline, connected(self.server, self._root, self._note_status) as client:
                self._tools = await _listed(client)
                deadline.reschedule(None)
                self._client = client
                self._settled.set()
                try:
                    await asyncio.Event().wait()
                finally:
                    self._client = None
        except Exception as error:
            self._failure = error
            if deadline.expired():
                self._failure = TimeoutError()
                self._rests_until = time.monotonic() + _REST_SECONDS

    def _note_status(self, status: int) -> None:
        self._status = status

    def _reason(self, error: BaseException | None) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        kind = type(error).__name__
        if error is None:
            return "It was stopped."
        if isinstance(error, TimeoutError):
            return f"It did not answer in {self.server.start_timeout:g} s, its `start_timeout`."
        if self._status >= 300:
            return f"It answered with HTTP status {self._status}. Check its `url` and `headers`."
        if kind == "ConnectionClosedError" and self.server.command:
            return "Its program ended. Run its command in a terminal to see why."
        text = without_secrets(str(error) or kind, self.server)[:1000]
        if isinstance(error, TacitError) or kind == "MCPError":
            return text
        return f"{text.rstrip('.')}. Check that it is running, and its table."


async def _listed(client: "Client") -> "list[types.Tool]":
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            break
    return list({each.name: each for each in tools}.values())
