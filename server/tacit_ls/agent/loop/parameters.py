"""Qwen3-Coder's `<function=name><parameter=key>`, whose values are text with no escapes."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from tacit_ls.agent.loop.envelopes import Schemas, broken, call_with, known_as
from tacit_ls.agent.loop.literals import CUT_OFF, Unreadable, read_literal, read_whole, unexpected
from tacit_ls.model.messages import ToolCall

FUNCTION = re.compile(r"""<function=["']?([\w.-]++)["']?>""")

_KEY = r"""<parameter=["']?(?P<key>[^<>"'\n]++)["']?>"""
_PARAMETER = re.compile(rf"\s*+{_KEY}(?P<newline>\r?\n)?")
_JSON = re.compile(r"\s*+\{")
_OVER = r"</?tool_call>|<function=|<\|\w+\|>\s*+\Z|\Z"
_END = re.compile(rf"\s*+(?:</function>|(?={_OVER}))")
_IN_A_VALUE = re.compile(
    r"(?P<opens><function=[\w.-]++>(?P<gap>\s*+)(?=<parameter=))"
    rf"""|(?P<closes></parameter>)(?=\s*+(?:<parameter=|</function>(?!["'`])|{_OVER}))"""
    r"|(?P<ends></function>)(?P<last>(?=\s*+</tool_call>))?"
    rf"|(?<=\n){_KEY}|(?P<element><parameter[ >])"
)
_TYPES = {
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number", "integer"},
    list: {"array"},
    dict: {"object"},
    type(None): {"null"},
}


def read_function(text: str, opening: re.Match[str], schemas: Schemas) -> tuple[ToolCall, int]:
    name, at = known_as(opening[1], schemas), opening.end()
    try:
        if _JSON.match(text, at):  # Llama 3.1 has the same tag, with JSON inside.
            value, at = read_literal(text, at)
            end = _END.match(text, at)
            return call_with(name, value, schemas), end.end() if end else at
        arguments, at = _read_parameters(text, at, schemas.get(name, {}))
        return ToolCall(name, arguments), at
    except Unreadable as error:
        return broken(name, error.reason), len(text)


def _read_parameters(text: str, at: int, schema: Mapping[str, Any]) -> tuple[dict[str, Any], int]:
    properties = schema.get("properties", {})
    arguments: dict[str, Any] = {}
    while parameter := _PARAMETER.match(text, at):
        key = parameter["key"].strip()
        if key in arguments:
            raise Unreadable(f"it gives {key} twice", at)
        arguments[key] = None
        stop, at = _end_of_value(text, parameter.end(), properties.keys() - arguments.keys())
        value = text[parameter.end() : stop].removesuffix(parameter["newline"] or "\n")
        arguments[key] = _typed(value, _types_of(properties.get(key), schema))
    if not (end := _END.match(text, at)):
        raise unexpected("<parameter=key> or </function>", text, at)
    if not arguments and not text[at : at + 100].strip():
        raise Unreadable(CUT_OFF, at)
    return arguments, end.end()


def _end_of_value(text: str, start: int, awaited: Collection[str]) -> tuple[int, int]:
    """Where the value stops, and where reading goes on. A file may itself show such calls."""
    nested, is_inline, is_xml = 0, False, False
    for mark in _IN_A_VALUE.finditer(text, start):
        starts_a_line = text[mark.start() - 1] == "\n"
        if mark["element"]:
            is_xml = True
        elif mark["opens"]:
            is_inline = "\n" not in mark["gap"]
            if not is_inline:
                nested += 1
        elif mark["ends"] and is_inline:
            is_inline = False
        elif mark["ends"] and nested:
            nested -= 1
        elif nested or ((is_inline or is_xml) and not starts_a_line):
            continue
        elif mark["closes"]:
            return mark.start(), mark.end()
        elif mark["last"] is not None or mark["key"] in awaited:
            return mark.start(), mark.start()  # Only its closing tag is missing.
    raise Unreadable(f"{CUT_OFF}, or a </parameter> is missing", len(text))


def _typed(text: str, types: set[str]) -> Any:
    """Text that does not fit its type stays text, for the tool's own check to explain."""
    if types == {"string"}:
        return text
    try:
        value = read_whole(text)
    except Unreadable:
        return text
    is_ambiguous = "string" in types and not types & _TYPES.get(type(value), set())
    return text if is_ambiguous or isinstance(value, str) else value


def _types_of(schema: Any, root: Mapping[str, Any], depth: int = 0) -> set[str]:
    if not isinstance(schema, Mapping) or depth > 4:  # A definition may refer to itself.
        return set()
    stated = schema.get("type", [])
    types = {stated} if isinstance(stated, str) else set(stated)
    if any(isinstance(each, str) for each in [*schema.get("enum", ()), schema.get("const")]):
        types.add("string")
    definitions = root.get("$defs") or root.get("definitions") or {}
    others = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    others.append(definitions.get(schema.get("$ref", "").rpartition("/")[2]))
    return types.union(*(_types_of(each, root, depth + 1) for each in others))
