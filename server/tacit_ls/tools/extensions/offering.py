"""An MCP server's tools as Tools of ours."""

import hashlib
import json
import re
from collections.abc import Container
from typing import TYPE_CHECKING

from tacit_ls.errors import TacitError
from tacit_ls.tools.extensions.connection import Connection
from tacit_ls.tools.extensions.variables import without_secrets
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import MCP_PREFIX, Action, Arguments, Permission, Schema, Tool, signature
from tacit_ls.tools.visible import visible

if TYPE_CHECKING:
    from mcp import types

_LONGEST_NAME = 64  # OpenAI's rule.
_LONGEST_DESCRIPTION = 1000


def offered(connection: Connection, theirs: "types.Tool", taken: Container[str]) -> Tool:
    server = connection.server
    name, schema = _name(f"{server.name}__{theirs.name}", taken), _schema(theirs.input_schema)

    async def run(_: Kit, arguments: Arguments) -> Action:
        if missing := [each for each in schema["required"] if each not in arguments]:
            message = f"Bad arguments: `{missing[0]}` is missing. Call {signature(name, schema)}."
            raise TacitError("bad_arguments", message)

        async def carry_out() -> str:
            result = await connection.call(theirs.name, arguments)
            if result.is_error:
                raise TacitError(
                    "mcp_failed", _text(result) or f"{name} failed, and gave no reason."
                )
            return _text(result) or "Done, with no output."

        shown = json.dumps(dict(arguments), ensure_ascii=False, default=str)
        if re.search(r"[\ud800-\udfff]", shown):  # The SDK would drop the connection over it.
            raise TacitError("bad_arguments", "Bad arguments: a \\u escape is half a character.")
        question = f"Call {theirs.name} on the MCP server {server.name}, with {shown}?"
        return Action(visible(question), carry_out, subject=name)

    words = " ".join((theirs.description or theirs.title or theirs.name).split())
    description = without_secrets(words, server)[:_LONGEST_DESCRIPTION]
    return Tool(name, description, MCP_PREFIX + server.name, Permission.REACH, lambda: schema, run)


def _name(whole: str, taken: Container[str]) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    if len(name) <= _LONGEST_NAME and name not in taken:
        return name
    mark = hashlib.sha256(whole.encode(errors="replace")).hexdigest()[:8]
    return f"{name[: _LONGEST_NAME - len(mark) - 1]}_{mark}"


def _schema(theirs: Schema) -> Schema:
    """Model servers refuse a whole request for one schema that lacks these."""
    properties, required = theirs.get("properties"), theirs.get("required")
    return {key: value for key, value in theirs.items() if key not in ("$schema", "title")} | {
        "type": "object",
        "properties": properties if isinstance(properties, dict) else {},
        "required": list(map(str, required)) if isinstance(required, list) else [],
    }


def _text(result: "types.CallToolResult") -> str:
    def part(block: "types.ContentBlock") -> str:
        inner = getattr(block, "resource", block)
        if isinstance(text := getattr(inner, "text", None), str):
            return text
        return f"[{block.type}: {getattr(inner, 'uri', 'not shown')}]"

    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(map(part, result.content))
