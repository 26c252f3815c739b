"""Finding a tool's name and arguments in a value, under the keys that models give them."""

import re
from collections.abc import Mapping
from typing import Any

from tacit_ls.agent.loop.literals import Unreadable, read_whole
from tacit_ls.model.messages import ToolCall

Schemas = Mapping[str, Mapping[str, Any]]

_NAMES = ("name", "tool", "tool_name", "function", "function_name", "action")
_ARGUMENTS = ("arguments", "parameters", "args", "input", "params", "tool_input", "action_input")
_WRAPPERS = ("function", "tool", "tool_call", "function_call", "tool_calls")
_LABELS = ("id", "type", "index", "call_id")
KEYS = frozenset((*_NAMES, *_ARGUMENTS, *_WRAPPERS, *_LABELS))

_NAMED = re.compile(rf"""\b(?:{"|".join(_NAMES)})["']?\s*:\s*["']([\w.-]+)["']""")
_HAS_ARGUMENTS = re.compile(rf"""\b(?:{"|".join(_ARGUMENTS)})["']?\s*:""")
_FENCED = re.compile(r"```\w*+(.*)```", re.DOTALL)


def calls_in(value: Any, schemas: Schemas, *, tagged: bool) -> list[ToolCall]:
    """Empty unless all of it is calls. Without tags, one key too many makes it ordinary data."""
    if isinstance(value, list):
        found = [calls_in(each, schemas, tagged=tagged) for each in value]
        return [call for calls in found for call in calls] if all(found) else []
    if not isinstance(value, dict) or is_definition(value):
        return []
    for key in _WRAPPERS:
        if isinstance(value.get(key), dict | list) and (tagged or value.keys() <= KEYS):
            beside = {each: value[each] for each in _ARGUMENTS if each in value}
            inner = beside | value[key] if isinstance(value[key], dict) else value[key]
            if calls := calls_in(inner, schemas, tagged=tagged):
                return calls
    call = _call_in(value, schemas, tagged=tagged)
    return [call] if call else []


def is_definition(value: Any) -> bool:
    """Whether it describes a tool, as the prompt does."""
    if isinstance(value, list):
        return any(map(is_definition, value))
    if not isinstance(value, dict) or "arguments" in value:
        return False
    if isinstance(value.get("function"), dict):
        return is_definition(value["function"])
    schema = value.get("parameters", value.get("input_schema"))
    if not isinstance(schema, dict):
        return False
    is_typed = schema.get("type") in ("object", "dict")
    return "description" in value or (is_typed and isinstance(schema.get("properties"), dict))


def call_with(name: str, arguments: Any, schemas: Schemas) -> ToolCall:
    name = known_as(name, schemas)
    try:
        # Each round is shorter than the last, and quoting doubles the backslashes, so they are few.
        while isinstance(arguments, str) and (text := arguments.strip()):
            fenced = _FENCED.fullmatch(text)
            arguments = read_whole(fenced[1] if fenced else text)
    except Unreadable as error:
        return broken(name, error.reason)
    if isinstance(arguments, dict):
        return ToolCall(name, arguments)
    if arguments is None or arguments == [] or isinstance(arguments, str):
        return ToolCall(name)
    return broken(name, "its arguments are not an object with a key for each one")


def broken(name: str, reason: str) -> ToolCall:
    return ToolCall(name, fault=f"The call could not be read: {reason}. Send all of it again.")


def known_as(name: str, schemas: Schemas) -> str:
    """Some models put the prompt's namespace in front."""
    short = name.strip().removeprefix("functions.").removeprefix("tools.")
    return short if short in schemas and name not in schemas else name


def name_in(unreadable: str, schemas: Schemas) -> str:
    named = _NAMED.search(unreadable)
    return known_as(named[1], schemas) if named else ""


def has_arguments(unreadable: str) -> bool:
    return _HAS_ARGUMENTS.search(unreadable) is not None


def _call_in(value: dict[str, Any], schemas: Schemas, *, tagged: bool) -> ToolCall | None:
    name_key = next((key for key in _NAMES if isinstance(value.get(key), str)), None)
    if name_key is None:
        return None
    name = known_as(value[name_key], schemas)
    schema = schemas.get(name, {})
    own = schema.get("properties", {}).keys()
    rest = {key: each for key, each in value.items() if key != name_key}
    rest = {key: each for key, each in rest.items() if key in own or key not in _LABELS}
    key = next((key for key in _ARGUMENTS if key in rest), None)
    if key is None or (key != "arguments" and key in own and not isinstance(rest[key], dict)):
        fits = name in schemas and set(schema.get("required", ())) <= rest.keys() <= own
        return ToolCall(name, rest) if tagged or fits else None
    is_plain = value.keys() <= KEYS and (name in schemas or key == "arguments")
    return call_with(name, rest[key], schemas) if tagged or is_plain else None
