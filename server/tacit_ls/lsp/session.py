"""One editor's connection: its buffers, its folders, and the Assistant of each."""

import asyncio
import importlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tacit_ls.background import Background
from tacit_ls.heap import settle_in
from tacit_ls.limits import REQUESTS_AT_WORK
from tacit_ls.lsp.capabilities import Abilities
from tacit_ls.lsp.protocol import Protocol
from tacit_ls.lsp.questions import APPROVAL_SECONDS, Questions
from tacit_ls.text.buffers import Buffers

if TYPE_CHECKING:
    from tacit_ls.assistant.assistant import Assistant
    from tacit_ls.context.index.index import Index
    from tacit_ls.lsp.workspaces import Workspaces

_REFRESH_SECONDS = 2
_LISTING_SECONDS = 1


class Session:
    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.buffers = Buffers()
        self.abilities = Abilities()
        self.folders: list[Path] = []
        self.indexes: dict[Path, Index] = {}
        self.startup_settings: dict[str, Any] = {}
        self.pushed_settings: dict[str, Any] = {}
        self.cancellable: dict[int | str, asyncio.Task[Any]] = {}
        """The task behind each progress bar."""
        self.jobs: set[asyncio.Task[None]] = set()
        """Commands that have answered, and are still at work."""
        self.latest_jobs: dict[str, asyncio.Task[None]] = {}
        """The newest of those for each argument."""
        self.turns = asyncio.Semaphore(REQUESTS_AT_WORK)
        """Taken by each command that may ask a model."""
        self.questions = Questions(self)
        self.is_over = asyncio.Event()
        self.background = Background("lsp.background_failed")
        self._loading: asyncio.Task[Workspaces] | None = None
        self._closing: asyncio.Task[None] | None = None

    def start_loading(self) -> "asyncio.Task[Workspaces]":
        """Everything heavy is imported here, after `initialize` and off the event loop."""

        async def load() -> "Workspaces":
            indexes = await asyncio.to_thread(importlib.import_module, "tacit_ls.lsp.indexes")
            # Beside the imports, each look at a file would wait its turn at the GIL.
            for folder in self.folders:
                await indexes.start_index(self, folder).catch_up(_LISTING_SECONDS)
            for module in ("tacit_ls.lsp.actions", "tacit_ls.lsp.commands"):
                await asyncio.to_thread(importlib.import_module, module)
            from tacit_ls.lsp.workspaces import Workspaces

            settle_in()
            workspaces = Workspaces(self)
            for document in self.buffers.documents():
                workspaces.for_uri(document.uri).opened(document)
            return workspaces

        self._loading = self._loading or asyncio.create_task(load())
        return self._loading

    async def workspaces(self) -> "Workspaces":
        return await asyncio.shield(self.start_loading())

    @property
    def loaded(self) -> "Workspaces | None":
        return self._loading.result() if self._loading and self._loading.done() else None

    def assistants(self) -> "list[Assistant]":
        """Those that exist so far."""
        return self.loaded.assistants if self.loaded else []

    def show(self, text: str, *, is_error: bool = False) -> None:
        kind = types.MessageType.Error if is_error else types.MessageType.Info
        self.protocol.notify(
            types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, _message(text))
        )

    def refresh_lenses(self) -> None:
        async def refresh() -> None:
            with suppress(TimeoutError, JsonRpcException):
                await self.ask(types.WORKSPACE_CODE_LENS_REFRESH, None, _REFRESH_SECONDS)

        if self.abilities.shows_lenses and not self._closing:
            self.background.start(refresh())

    def stop_jobs(self) -> None:
        for job in self.jobs:
            job.cancel()

    async def approves(self, question: str) -> bool | None:
        """None if the editor cannot ask, or the user does not answer."""
        answer = await self.choose(question, ["Allow", "Deny"])
        return None if answer is None else answer == "Allow"

    async def choose(self, question: str, titles: list[str]) -> str | None:
        """The last title must be the harmless one."""
        actions = [*map(types.MessageActionItem, titles)]
        if self.abilities.is_emacs:
            actions.reverse()  # Eglot fills in the first, perhaps just as the user presses Enter.
        params = types.ShowMessageRequestParams(types.MessageType.Info, _message(question), actions)
        with suppress(TimeoutError, JsonRpcException):
            answer = await self.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, params, APPROVAL_SECONDS)
            return title if (title := getattr(answer, "title", None)) in titles else None
        return None

    async def ask(self, method: str, params: object, seconds: float) -> Any:
        """Every request has a deadline, since pygls would wait for a silent editor for ever."""
        return await asyncio.wait_for(self.protocol.send_request_async(method, params), seconds)

    async def close(self) -> None:
        """An editor may ask for it and then die, so the second caller waits for the first."""
        if self._closing is None:
            self.protocol.cancel_requests()
            self._closing = asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        self.stop_jobs()
        await self.background.finish(3)
        if self.loaded:
            await self.loaded.close()
        for index in self.indexes.values():
            await index.close()


def _message(text: str) -> str:
    """VS Code makes a link of `[text](command:...)`, and a message may quote a repository."""
    return f"Tacit: {text}".replace("](", "] (")
