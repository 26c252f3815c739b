"""One workspace's Extensions, which follow the user's files as those change."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.settings.files import require_inside
from tacit_ls.tools.extensions.commands import SlashCommand, commands_in
from tacit_ls.tools.extensions.connection import Connection
from tacit_ls.tools.extensions.hooks import run_hook
from tacit_ls.tools.extensions.installed import Installed
from tacit_ls.tools.extensions.offering import offered
from tacit_ls.tools.extensions.setup import Setup, own_file, read_setup
from tacit_ls.tools.extensions.tables import Event, Hook, read_text
from tacit_ls.tools.extensions.variables import secrets_of
from tacit_ls.tools.tool import Tool
from tacit_ls.workspace.files import stamp_of
from tacit_ls.workspace.workspace import Workspace

if TYPE_CHECKING:
    from mcp import types


class Extensions:
    def __init__(self, home: Home, workspace: Workspace, notice: Callable[[str], None]) -> None:
        """`notice` is called on the thread that called the method."""
        self._home, self._workspace, self._notice = home, workspace, notice
        self._own_file, self._installed = own_file(home), Installed(home)
        self._stamps: list[str | None] = []
        self._last_setup: Setup | None = None
        self._connections: dict[str, Connection] = {}
        self._said: set[str] = set()
        self._secrets: set[str] = set()

    def commands(self) -> dict[str, SlashCommand]:
        """The user's own win over a bundle's, and those over the repository's. This blocks."""
        folders = [self._home.config, *(each.folder for each in self._setup().bundles)]
        roots = dict.fromkeys([self._workspace.root, self._workspace.repository.root])
        sources = [(each, read_text) for each in folders]
        for root in roots:
            try:
                require_inside(root / ".tacit/commands", self._workspace.repository.root)
                sources.append((root / ".tacit", self._read_shared))
            except TacitError as error:
                self._say(error.message)
        found: dict[str, SlashCommand] = {}
        for folder, read in sources:
            for command in commands_in(folder / "commands", read, self._say):
                found.setdefault(command.name, command)
        for file in (each / ".tacit" / self._own_file.name for each in roots):
            if stamp_of(file) and file != self._own_file:
                self._say(
                    f"{file} is ignored, because a repository may not add servers or hooks. "
                    f"Copy what you trust to {self._own_file}."
                )
        return found

    async def tools(self) -> list[Tool]:
        servers, old = self._setup().servers, list(self._connections.values())
        if not servers and not old:
            return []
        kept = {each.server.name: each for each in old if each.server in servers}
        connections = self._connections = {
            each.name: kept.get(each.name) or Connection(each, self._workspace.root)
            for each in servers
        }
        await asyncio.shield(
            asyncio.gather(*(each.close() for each in old if each.server not in servers))
        )
        lists = await asyncio.gather(*map(self._tools_of, connections.values()))
        tools: dict[str, Tool] = {}
        for connection, listed in zip(connections.values(), lists, strict=True):
            for theirs in listed:
                tool = offered(connection, theirs, tools)
                tools[tool.name] = tool
        return list(tools.values())

    async def before(self, tool: str, arguments: Mapping[str, Any]) -> None:
        for hook in self._hooks("before_tool", tool):
            event = {"tool": tool, "arguments": dict(arguments)}
            if failure := (await run_hook(hook, self._workspace.root, event)).failure:
                raise TacitError("blocked", f"{tool} was blocked. {failure}")

    async def after(self, tool: str, arguments: Mapping[str, Any], result: str, is_ok: bool) -> str:
        parts = [result]
        for hook in self._hooks("after_tool", tool):
            event = {"tool": tool, "arguments": dict(arguments), "result": result, "ok": is_ok}
            ran = await run_hook(hook, self._workspace.root, event)
            if ran.failure or ran.output:
                parts.append(ran.failure or f"The user's hook says:\n{ran.output}")
        return "\n\n".join(parts)

    async def accepted(self, names: Sequence[str]) -> None:
        for hook in self._hooks("accept"):
            ran = await run_hook(hook, self._workspace.root, {"files": list(names)})
            if ran.failure:
                self._say(ran.failure)

    def secrets(self) -> list[str]:
        """With those of servers since removed, whose results a conversation may still hold."""
        setup = self._setup()
        self._secrets.update(*map(secrets_of, setup.servers), *map(secrets_of, setup.hooks))
        return sorted(self._secrets)

    async def close(self) -> None:
        connections, self._connections = self._connections, {}
        await asyncio.gather(*(each.close() for each in connections.values()))

    def _setup(self) -> Setup:
        stamps = [stamp_of(self._own_file), *self._installed.stamps()]
        setup = self._last_setup
        if setup is None or stamps != self._stamps:
            setup = read_setup(self._home)
            self._last_setup, self._stamps = setup, stamps
            for problem in setup.problems:
                self._say(problem)
        return setup

    def _hooks(self, event: Event, tool: str = "") -> list[Hook]:
        return [
            hook
            for hook in self._setup().hooks
            if hook.event == event and any(fnmatchcase(tool, each) for each in hook.tools)
        ]

    async def _tools_of(self, connection: Connection) -> "list[types.Tool]":
        try:
            return await connection.tools()
        except TacitError as error:
            if connection in self._connections.values():  # Otherwise we stopped it ourselves.
                self._say(error.message)
            return []

    def _read_shared(self, file: Path) -> str:
        if source := self._workspace.for_context(file):
            return source.document.text
        raise TacitError(
            "bad_command",
            f"{file} is not used as a command: it is private, is not text, or leads out of the "
            "repository.",
        )

    def _say(self, problem: str) -> None:
        if problem not in self._said:
            self._said.add(problem)
            self._notice(problem)
