"""Reading one value as models write it: JSON, a Python literal, or a mix of the two.

Libraries that repair JSON finish a value that was cut off, which would stage half a file. This
forgives only what cannot change the meaning.
"""

import math
import re
from typing import Any

CUT_OFF = "it was cut off before its end"

_DEEPEST = 100
_SPACE = re.compile(r"(?:\s++|//[^\n]*+|#[^\n]*+)*+")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORD = re.compile(r"[^\W\d]\w*")
_WORDS = {"true": True, "false": False, "null": None, "none": None}
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_STRINGS = {
    quote: re.compile(rf"{quote}((?:[^\\{quote[0]}]++|\\.|(?!{quote}){quote[0]})*+){quote}", re.S)
    for quote in ('"""', "'''", '"', "'")
}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_ESCAPED = dict(zip("nrtbf/\\\"'", "\n\r\t\b\f/\\\"'", strict=True))


class Unreadable(ValueError):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset


def read_literal(text: str, start: int = 0, depth: int = 0) -> tuple[Any, int]:
    """The value that begins at `start`, and the offset after it."""
    start = _past_space(text, start)
    if depth > _DEEPEST:
        raise Unreadable("it is nested too deeply", start)
    if text[start] in _CLOSERS:
        return _read_collection(text, start, depth)
    if text[start] in "\"'":
        return _read_string(text, start)
    if number := _NUMBER.match(text, start):
        return _as_number(number), number.end()
    if (word := _WORD.match(text, start)) and word[0].lower() in _WORDS:
        return _WORDS[word[0].lower()], word.end()
    raise unexpected("a value", text, start)


def read_whole(text: str) -> Any:
    value, end = read_literal(text)
    if text[end:].strip():
        raise unexpected("nothing more", text, end)
    return value


def unexpected(wanted: str, text: str, offset: int) -> Unreadable:
    if offset >= len(text):
        return Unreadable(CUT_OFF, offset)
    return Unreadable(f"{wanted} was expected at {text[offset : offset + 30]!r}", offset)


def _read_collection(text: str, start: int, depth: int) -> tuple[Any, int]:
    closer = _CLOSERS[text[start]]
    keys, values = [], []
    at = _past_space(text, start + 1)
    while text[at] != closer:
        if closer == "}":
            key, at = _read_key(text, at)
            keys.append(key)
        value, at = read_literal(text, at, depth + 1)
        values.append(value)
        at = _past_space(text, at)
        if text[at] == ",":
            at = _past_space(text, at + 1)
        elif text[at] != closer:
            raise unexpected(f"a comma or {closer}", text, at)
    return dict(zip(keys, values, strict=True)) if closer == "}" else values, at + 1


def _read_key(text: str, start: int) -> tuple[str, int]:
    if text[start] in "\"'":
        key, end = _read_string(text, start)
    elif word := _WORD.match(text, start):
        key, end = word[0], word.end()
    else:
        raise unexpected("a key", text, start)
    end = _past_space(text, end)
    if text[end] != ":":
        raise unexpected("a colon", text, end)
    return key, end + 1


def _read_string(text: str, start: int) -> tuple[str, int]:
    quote = next(each for each in _STRINGS if text.startswith(each, start))
    if not (string := _STRINGS[quote].match(text, start)):
        raise Unreadable(CUT_OFF, len(text))
    try:
        # JSON writes an emoji as two escapes, which this joins.
        halves = _ESCAPE.sub(_unescaped, string[1]).encode("utf-16-le", "surrogatepass")
        return halves.decode("utf-16-le"), string.end()
    except UnicodeDecodeError:
        raise Unreadable("a string holds half of a surrogate pair", string.end()) from None


def _unescaped(escape: re.Match[str]) -> str:
    if len(escape[1]) > 1:
        return chr(int(escape[1][1:], 16))
    # An unknown escape keeps its backslash: it is a pattern's `\d`, written once.
    return _ESCAPED.get(escape[1], escape[0])


def _as_number(number: re.Match[str]) -> int | float:
    if len(number[0]) > 1000 or math.isinf(float(number[0])):
        raise Unreadable("a number is too large", number.end())
    return int(number[0]) if number[0].lstrip("+-").isdigit() else float(number[0])


def _past_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    if space is None or space.end() >= len(text):
        raise Unreadable(CUT_OFF, len(text))
    return space.end()
