"""A Tool: a typed function, the group that it is offered with, and the permission that it needs."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from tacit_ls.errors import TacitError
from tacit_ls.text.tokens import count_tokens
from tacit_ls.tools.kit import Kit

Arguments = Mapping[str, Any]
Schema = dict[str, Any]

MCP_PREFIX = "mcp:"
"""With a server's name, it is the group of that server's tools."""

_LAST_LINE_TOKENS = 20


class Permission(Enum):
    READ = auto()
    STAGE = auto()
    """Neither of these two asks."""
    RUN = auto()
    """A command in the sandbox. The user may allow it for good, as a prefix."""
    REACH = auto()
    """Another program or host. The user may allow that one for good."""
    OUTSIDE = auto()
    """A lasting change that no review could take back. It asks each time."""

    @property
    def asks(self) -> bool:
        return self not in (Permission.READ, Permission.STAGE)


@dataclass(frozen=True)
class Action:
    """What a tool that must ask returns in place of a result. It is carried out only if allowed."""

    question: str
    """It shows all that would be done."""
    carry_out: Callable[[], Awaitable["Outcome"]]
    """This may return a further Action, as a dry run does."""
    subject: str = ""
    """What "always" would cover: a command, a host or a tool's name."""


Outcome: TypeAlias = str | Action


@dataclass(frozen=True)
class Tool:
    """A TacitError from `run` is a failure, which the model is told."""

    name: str
    description: str
    group: str
    permission: Permission
    schema: Callable[[], Schema]
    run: Callable[[Kit, Arguments], Awaitable[Outcome]]


def tool(group: str, permission: Permission) -> Callable[[Callable[..., Any]], Tool]:
    """The function takes a Kit and then the model's arguments. Its docstring is for the model.

    One that is not `async` runs in a thread.
    """

    def make(function: Callable[..., Any]) -> Tool:
        name = function.__name__

        @cache  # Made on first use: all of them together would slow every start.
        def model() -> type[BaseModel]:
            return _model_of(function)

        async def run(kit: Kit, arguments: Arguments) -> Outcome:
            checked = _checked(name, model(), arguments)
            outcome: Outcome = (
                await function(kit, **checked)
                if inspect.iscoroutinefunction(function)
                else await asyncio.to_thread(function, kit, **checked)
            )
            return outcome

        description = " ".join((function.__doc__ or "").split())
        schema = cache(lambda: _trimmed(model().model_json_schema()))
        return Tool(name, description, group, permission, schema, run)

    return make


def listed(items: Sequence[str], room: int, if_none: str, *, is_all: bool = True) -> str:
    """As many items as fit in `room` tokens, at least one, and a line about those that do not."""
    shown: list[str] = []
    for item in items:
        room -= count_tokens(item) + 1
        if shown and room <= _LAST_LINE_TOKENS:
            break
        shown.append(item)
    if not is_all:
        shown.append("[There are more. Narrow it down.]")
    elif len(shown) < len(items):
        shown.append(f"[{len(items) - len(shown)} more. Narrow it down.]")
    return "\n".join(shown) or if_none


def signature(name: str, schema: Schema) -> str:
    """Such as `read_file(path, start?: integer)`. Text is the usual type, and goes unsaid."""

    def parameter(key: str, shape: object) -> str:
        shape = shape if isinstance(shape, dict) else {}
        kind = " | ".join(map(str, shape.get("enum", ()))) or shape.get("type", "string")
        mark = "" if key in schema.get("required", ()) else "?"
        return f"{key}{mark}" if kind == "string" else f"{key}{mark}: {kind}"

    properties = schema.get("properties", {})
    return f"{name}({', '.join(parameter(*each) for each in properties.items())})"


def _model_of(function: Callable[..., Any]) -> type[BaseModel]:
    _, *parameters = inspect.signature(function).parameters.values()
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in parameters
    }
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    return create_model(function.__name__, __config__=config, **fields)


def _checked(name: str, model: type[BaseModel], arguments: Arguments) -> dict[str, Any]:
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        return dict(model.model_validate(given))
    except ValidationError as invalid:
        faults = "; ".join(
            f"`{'.'.join(map(str, each['loc']))}`: {each['msg']}" for each in invalid.errors()
        )
        usage = signature(name, _trimmed(model.model_json_schema()))
        raise TacitError("bad_arguments", f"Bad arguments: {faults}. Call {usage}.") from None


def _trimmed(schema: Schema) -> Schema:
    """Titles repeat the names, and "or null" repeats that it is optional. Both cost tokens."""

    def plain(shape: Schema) -> Schema:
        kinds = [each for each in shape.get("anyOf", ()) if each != {"type": "null"}]
        dropped = ("title", "default", "anyOf") if len(kinds) == 1 else ("title", "default")
        kept = {key: value for key, value in shape.items() if key not in dropped}
        return kinds[0] | kept if len(kinds) == 1 else kept

    properties = {key: plain(shape) for key, shape in schema["properties"].items()}
    return {"type": "object", "properties": properties, "required": schema.get("required", [])}
