"""One editor's connection: its buffers, its folders, and the Assistant of each."""

import asyncio
import importlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tacit_ls.background import Background
from tacit_ls.lsp.capabilities import Abilities
from tacit_ls.lsp.protocol import Protocol
from tacit_ls.text.buffers import Buffers

if TYPE_CHECKING:
    from tacit_ls.assistant.assistant import Assistant
    from tacit_ls.lsp.workspaces import Workspaces

_APPROVAL_SECONDS = 600
_REFRESH_SECONDS = 2


class Session:
    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.buffers = Buffers()
        self.abilities = Abilities()
        self.folders: list[Path] = []
        self.startup_settings: dict[str, Any] = {}
        self.pushed_settings: dict[str, Any] = {}
        self.cancellable: dict[int | str, asyncio.Task[Any]] = {}
        """The task behind each progress bar."""
        self.jobs: set[asyncio.Task[Any]] = set()
        """Commands that have answered, and are still at work."""
        self.is_over = asyncio.Event()
        self.background = Background("lsp.background_failed")
        self._loading: asyncio.Task[Workspaces] | None = None
        self._is_closing = False

    def start_loading(self) -> "asyncio.Task[Workspaces]":
        """Everything heavy is imported here, after `initialize` and off the event loop."""

        async def load() -> "Workspaces":
            for module in ("tacit_ls.lsp.actions", "tacit_ls.lsp.commands"):
                await asyncio.to_thread(importlib.import_module, module)
            from tacit_ls.lsp.workspaces import Workspaces

            return Workspaces(self)

        self._loading = self._loading or asyncio.create_task(load())
        return self._loading

    async def workspaces(self) -> "Workspaces":
        return await asyncio.shield(self.start_loading())

    def assistants(self) -> "list[Assistant]":
        """Those that exist so far."""
        return self._loading.result().assistants if self._loading and self._loading.done() else []

    def show(self, text: str, *, is_error: bool = False) -> None:
        kind = types.MessageType.Error if is_error else types.MessageType.Info
        self.protocol.notify(
            types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, _message(text))
        )

    def refresh_lenses(self) -> None:
        async def refresh() -> None:
            with suppress(TimeoutError, JsonRpcException):
                await self.ask(types.WORKSPACE_CODE_LENS_REFRESH, None, _REFRESH_SECONDS)

        if self.abilities.shows_lenses and not self._is_closing:
            self.background.start(refresh())

    def stop_jobs(self) -> None:
        for job in self.jobs:
            job.cancel()

    async def approves(self, question: str) -> bool | None:
        """None if the editor cannot ask, or the user does not answer."""
        actions = [types.MessageActionItem("Allow"), types.MessageActionItem("Deny")]
        params = types.ShowMessageRequestParams(types.MessageType.Info, _message(question), actions)
        try:
            answer = await self.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, params, _APPROVAL_SECONDS)
        except (TimeoutError, JsonRpcException):
            return None
        return {"Allow": True, "Deny": False}.get(getattr(answer, "title", ""))

    async def ask(self, method: str, params: object, seconds: float) -> Any:
        """Every request has a deadline, since pygls would wait for a silent editor for ever."""
        return await asyncio.wait_for(self.protocol.send_request_async(method, params), seconds)

    async def close(self) -> None:
        self._is_closing = True
        self.stop_jobs()
        self.protocol.cancel_requests()
        await self.background.finish(3)
        if self._loading and self._loading.done():
            await self._loading.result().close()


def _message(text: str) -> str:
    """VS Code makes a link of `[text](command:...)`, and a message may quote a repository."""
    return f"Tacit: {text}".replace("](", "] (")
