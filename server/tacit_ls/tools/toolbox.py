"""The one way in to every tool: hooks, the user's approval, and a masked and bounded result."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.listener import Answer, Listener, Question
from tacit_ls.logs import log, log_failure
from tacit_ls.model.messages import ToolCall
from tacit_ls.text.printable import printable
from tacit_ls.text.tokens import abridge
from tacit_ls.tools.approvals import Approvals, is_covered
from tacit_ls.tools.extensions.extensions import Extensions
from tacit_ls.tools.groups import GROUPS, built_in, called_for, is_off
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Action, Arguments, Permission, Tool
from tacit_ls.workspace.sandbox.sandbox import Isolation

_MORE = "more_tools"
# Up to this many tools of MCP servers are offered with every task.
_FEW_EXTRA = 8


@dataclass(frozen=True)
class Result:
    text: str
    is_ok: bool


class Toolbox:
    def __init__(
        self,
        kit: Kit,
        approvals: Approvals,
        extensions: Extensions,
        extra: Sequence[Tool],
        listener: Listener,
    ) -> None:
        """`extra` are the tools of MCP servers."""
        self.kit, self._approvals = kit, approvals
        self._extensions, self._listener = extensions, listener
        self._every = {each.name: each for each in (*extra, *built_in())}
        self._usable = [
            each for each in self._every.values() if not is_off(each.group, kit.settings)
        ]
        self._groups = {each.group for each in extra} if len(extra) <= _FEW_EXTRA else set()
        self._denied: set[str] = set()

    def prepare_for(self, task: str) -> None:
        self._groups |= called_for(task, self._usable)

    @property
    def offered(self) -> list[Tool]:
        tools = [each for each in self._usable if each.group in self._groups]
        return [*tools, self._more()] if len(tools) < len(self._usable) else tools

    @property
    def known(self) -> dict[str, Tool]:
        """A model may call a tool that it was not offered. It needs the same permission."""
        return self._every | {_MORE: self._more()}

    async def use(self, call: ToolCall) -> Result:
        """`call` is as the model wrote it, with placeholders."""
        try:
            tool = self._tool_for(call)
            arguments = self._restored(tool.permission, call.arguments)
            await self._extensions.before(call.name, call.arguments)
        except TacitError as error:
            return self._result(error.message, is_ok=False)
        try:
            text, is_ok = await self._carry_out(tool, arguments), True
        except TacitError as error:
            text, is_ok = error.message, False
        except Exception as error:  # One tool's bug must not cost the user all that is staged.
            log_failure("tool.failed", error)
            text, is_ok = f"The tool failed ({type(error).__name__}). Try another way.", False
        log("tool", name=tool.name, ok=is_ok)
        text = self._result(text, is_ok=is_ok).text
        added = await self._extensions.after(call.name, call.arguments, text, is_ok)
        return Result(text, is_ok) if added == text else self._result(added, is_ok=is_ok)

    def _tool_for(self, call: ToolCall) -> Tool:
        tool = self.known.get(call.name)
        if not call.name and call.fault:
            raise TacitError("unknown_tool", call.fault)
        if tool is None:
            names = [each.name for each in self.offered]
            hint = " or ".join(get_close_matches(call.name, names, n=2)) or ", ".join(names)
            raise TacitError("unknown_tool", f"There is no tool {call.name}. Use {hint}.")
        if is_off(tool.group, self.kit.settings):
            message = (
                f"The {tool.group} tools are off. The user's setting `{tool.group}` turns them on."
            )
            raise TacitError("not_allowed", message)
        if call.fault:
            raise TacitError("bad_arguments", call.fault)
        return tool

    async def _carry_out(self, tool: Tool, arguments: Arguments) -> str:
        outcome = await tool.run(self.kit, arguments)
        while isinstance(outcome, Action):
            await self._require_approval(tool.permission, outcome)
            outcome = await outcome.carry_out()
        return outcome

    async def _require_approval(self, permission: Permission, action: Action) -> None:
        kind = await self._kind_of(permission)
        allowed = self._approvals.of(kind) if kind else []
        if permission is Permission.RUN:
            if is_covered(action.subject, [*allowed, *self.kit.settings.allowed_commands]):
                return
        elif action.subject in allowed:
            return
        has_a_secret = self.kit.mask.hide(action.subject) != action.subject
        may_last = bool(kind and action.subject) and not has_a_secret
        answer = Answer.DENY
        if action.question not in self._denied:
            answer = await self._listener.ask(Question(printable(action.question), may_last))
        if answer is Answer.DENY:
            self._denied.add(action.question)
            raise TacitError("denied", "The user denied this. Go on without it, or finish.")
        if answer is Answer.ALWAYS and kind and may_last:
            try:
                await asyncio.to_thread(self._approvals.add, kind, action.subject)
            except TacitError as error:
                self._listener.notice(error.message)

    async def _kind_of(self, permission: Permission) -> str | None:
        """The list of lasting approvals that applies, if any.

        What was allowed in the sandbox is not allowed without one, so those are two lists.
        """
        if permission is Permission.RUN:
            is_bare = await self.kit.sandbox.isolation() is Isolation.NONE
            return "commands without a sandbox" if is_bare else "commands"
        return "hosts and tools" if permission is Permission.REACH else None

    def _restored(self, permission: Permission, arguments: Arguments) -> dict[str, Any]:
        """A secret goes back only into the user's own files and their names.

        A command or a host must not get it, and a query could give it back in another spelling.
        """
        restored = dict(arguments)
        for key, value in arguments.items():
            is_a_path_to_read = permission is Permission.READ and key == "path"
            if isinstance(value, str) and (permission is Permission.STAGE or is_a_path_to_read):
                restored[key] = self.kit.mask.restore(value)
        return restored

    def _result(self, text: str, *, is_ok: bool) -> Result:
        text = self.kit.mask.hide(text.encode(errors="replace").decode())
        return Result(abridge(text, self.kit.room) or "(nothing)", is_ok)

    def _more(self) -> Tool:
        others = sorted({each.group for each in self._usable} - self._groups)

        async def run(_: Kit, arguments: Arguments) -> str:
            group = str(arguments.get("group"))
            if not (names := [each.name for each in self._usable if each.group == group]):
                raise TacitError("bad_arguments", f"`group` must be one of {json.dumps(others)}.")
            self._groups.add(group)
            return f"You now have {', '.join(names)}."

        uses = "; ".join(
            f"{each}: {GROUPS[each].purpose}" if each in GROUPS else each for each in others
        )
        group = {"type": "string", "enum": others}
        schema = {"type": "object", "properties": {"group": group}, "required": ["group"]}
        return Tool(_MORE, f"Get more tools. {uses}.", "", Permission.READ, lambda: schema, run)
