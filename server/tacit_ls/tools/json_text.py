"""Reading JSON, and laying it out again without touching a value."""

import json
import re
from contextlib import suppress
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.limits import FILE_BYTES
from tacit_ls.text.document import LINE_BREAK
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tables import HIDDEN

# One that is never closed matches too, or each quote in it would start another search.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_TOKEN = re.compile(rf"{_STRING}|\{{\s*\}}|\[\s*\]|[][{{}},:]|[^][{{}},:\s]+")
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[]}}])")
_LINES = (".jsonl", ".ndjson")


def read_json(kit: Kit, name: str) -> Any:
    """With its secrets masked. JSON Lines is a list, and comments are passed over."""
    text = kit.stage.peek(name).removeprefix("\ufeff")
    with suppress(TacitError):
        return _parsed(name, kit.shown(name, text))

    # A placeholder can take the place of a number, or of an escape's backslash.
    def whole(string: re.Match[str]) -> str:
        return string[0] if kit.shown(name, string[0]) == string[0] else f'"{HIDDEN}"'

    _parsed(name, text)  # If the file itself is at fault, the error should point into it.
    return _parsed(name, re.sub(_STRING, whole, text))


def formatted(name: str, text: str, indent: int) -> str:
    """Only white space changes: parsing and writing would respell numbers and drop twin keys."""
    if name.lower().endswith(_LINES):
        raise TacitError("bad_json", f"{name} must keep one record a line. Leave it as it is.")
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    try:
        json.loads(text.removeprefix(mark), parse_int=str, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise _invalid(name, error) from None
    pieces, depth, size = [mark], 0, 0
    for token in _TOKEN.findall(text, len(mark)):
        if token in ("{", "["):
            depth += 1
        elif token in ("}", "]"):
            depth -= 1
        pieces.append(_spaced(token, "\n" + " " * indent * depth))
        size += len(pieces[-1])
        if size > FILE_BYTES:
            raise TacitError("too_large", f"{name} would be over 10 MB. Leave it as it is.")
    return "".join(pieces) + "\n"


def _spaced(token: str, new_line: str) -> str:
    if token in ("{", "[", ","):
        return token + new_line
    if token in ("}", "]"):
        return new_line + token
    if token[0] in "{[":
        return token[0] + token[-1]
    return ": " if token == ":" else token


def _parsed(name: str, text: str) -> Any:
    is_lines = name.lower().endswith(_LINES)
    if not is_lines:
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    for extra in (_COMMENT, _LAST_COMMA):
        text = extra.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), text)
    try:
        values = _each_value(LINE_BREAK.sub("\n", text))
    except (ValueError, RecursionError) as error:
        raise _invalid(name, error) from None
    if not values and not is_lines:
        raise TacitError("bad_json", f"{name} is empty, so there is nothing to query.")
    return values if is_lines or len(values) > 1 else values[0]


def _each_value(text: str) -> list[Any]:
    decoder, values, done = json.JSONDecoder(), [], 0
    while start := re.compile(r"\S").search(text, done):
        value, done = decoder.raw_decode(text, start.start())
        values.append(value)
    return values


def _invalid(name: str, error: Exception) -> TacitError:
    fault = (
        f"{error.msg} (line {error.lineno}, column {error.colno})"
        if isinstance(error, json.JSONDecodeError)
        else "it is nested too deeply, or a number is too long"
    )
    return TacitError("bad_json", f"{name} is not plain JSON: {fault}. Read it as text.")
