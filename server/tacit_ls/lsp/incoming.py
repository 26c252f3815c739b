"""Reading the editor's messages. pygls's own reader takes in any amount, and answers no id."""

import json
import re
from dataclasses import dataclass
from typing import Any, BinaryIO

from tacit_ls.errors import TacitError
from tacit_ls.limits import MESSAGE_BYTES, MESSAGE_DEPTH

_LENGTH = re.compile(rb"(?i)Content-Length: *(\d{1,18})\s*")
_EDGE_BYTES = 16_384
_SCALAR = rb'\s*:\s*(-?\d{1,18}|"(?:[^"\\]|\\.)*")'


@dataclass(frozen=True)
class Unread:
    """A message that is refused, with what its two ends tell of it."""

    error: TacitError
    id: int | str | None = None
    method: str | None = None
    uri: str | None = None


def read_message(input: BinaryIO) -> Any:
    """Its JSON, or an Unread. This blocks, and raises EOFError at the end."""
    length = _read_length(input)
    if length > MESSAGE_BYTES:
        head = tail = input.read(_EDGE_BYTES)
        length -= len(head)
        while length and (piece := input.read(min(length, 2**20))):
            length, tail = length - len(piece), (tail + piece)[-_EDGE_BYTES:]
        message = f"A message may be {MESSAGE_BYTES // 10**6} MB at most. Send less at once."
        return _unread(TacitError("too_large", message), head, tail)
    if len(body := input.read(length)) < length:
        raise EOFError
    try:
        if not _is_too_deep(value := json.loads(body)):
            return value
    except ValueError:
        return Unread(TacitError("bad_request", "The message is not JSON."))
    except RecursionError:
        pass
    message = f"A message's JSON may be nested {MESSAGE_DEPTH} deep at most. Flatten it."
    return _unread(TacitError("too_deep", message), body[:_EDGE_BYTES], body[-_EDGE_BYTES:])


def _read_length(input: BinaryIO) -> int:
    length = 0
    while header := input.readline(_EDGE_BYTES):
        if found := _LENGTH.fullmatch(header):
            length = int(found[1])
        elif length and not header.strip():
            return length
    raise EOFError


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MESSAGE_DEPTH + 1):
        holders = [each for each in level if isinstance(each, dict | list)]
        if not holders:
            return False
        level = [
            inner for each in holders for inner in (each.values() if type(each) is dict else each)
        ]
    return True


def _unread(error: TacitError, head: bytes, tail: bytes) -> Unread:
    """Neovim writes an object's fields in any order, so each may come before `params` or after."""
    before = re.split(rb"[{\[]", head.lstrip()[1:], maxsplit=1)[0]
    after = re.split(rb"[}\]]", tail.rstrip()[:-1])[-1]
    id, method = (_field(name, before + after) for name in (b"id", b"method"))
    return Unread(error, id, method, _field(b"uri", head) or _field(b"uri", tail))


def _field(name: bytes, text: bytes) -> Any:
    found = re.search(b'"%s"%s' % (name, _SCALAR), text)
    try:
        return found and json.loads(found[1])
    except ValueError:
        return None
