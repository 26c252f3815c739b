"""Rows that the user brings, as JSON Lines in any of trl's shapes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.text.encoding import decode
from tacit_ls.text.json_lines import NotJsonError, records
from tacit_ls.training.data.rows import Drop, Format, Row
from tacit_ls.training.outcomes import fingerprint_of

_ROLES = ("system", "user", "assistant", "tool")
_SHAPES = (
    "Each line needs `messages`; or `prompt` and `completion`, with or without `label`; "
    "or `prompt`, `chosen` and `rejected`."
)


def own_rows(file: Path, format: Format) -> Iterator[Row | Drop]:
    line = 0
    try:
        for line, row in records(_text_of(file)):  # noqa: B007 - the error names it
            shape, fields = _read(row)
            fingerprint = fingerprint_of(json.dumps(fields, sort_keys=True))
            yield Row(fields, fingerprint, "own", 1.0) if shape == format else Drop.OTHER_FORMAT
    except (ValueError, RecursionError) as error:
        line = error.line if isinstance(error, NotJsonError) else line
        message = f"Line {line} of {file} cannot be used: {error}. {_SHAPES}"
        raise TacitError("bad_rows", message) from None


def recognised(rows: Iterable[Row | Drop], ours: Sequence[Row]) -> Iterator[Row | Drop]:
    """A row that was exported and is added back keeps its time, so what is held out stays so."""

    def said(messages: Sequence[dict[str, Any]]) -> str:
        return fingerprint_of(*(each["content"] for each in messages if each["role"] != "system"))

    times = {said(each.texts[0]): each.time for each in ours}
    twins = {tuple(map(said, each.texts)): each for each in ours}
    for row in rows:
        if isinstance(row, Drop):
            yield row
        elif twin := twins.get(tuple(map(said, row.texts))):
            yield replace(row, time=twin.time, fingerprint=twin.fingerprint)
        else:
            yield replace(row, time=times.get(said(row.texts[0])))


def _text_of(file: Path) -> str:
    try:
        decoded = decode(file.read_bytes())
    except OSError as error:
        raise TacitError("bad_rows", f"{file} cannot be read: {error.strerror}.") from error
    if decoded is None:
        raise TacitError("bad_rows", f"{file} is not text. Give JSON Lines, not compressed.")
    return decoded[0]


def _read(row: object) -> tuple[Format, dict[str, Any]]:
    if not isinstance(row, dict):
        raise ValueError("it is not a JSON object")
    if "messages" in row:
        tools = {"tools": row["tools"]} if row.get("tools") else {}
        messages = _messages(row, "messages", "assistant")
        if len(messages) < 2:
            raise ValueError("`messages` has an answer and no question")
        return "sft", {"messages": messages} | tools
    prompt = _messages(row, "prompt", "user")
    if "chosen" in row:
        answers = {name: _messages(row, name, "assistant") for name in ("chosen", "rejected")}
        if answers["chosen"] == answers["rejected"]:
            raise ValueError("`chosen` and `rejected` are the same")
        return "dpo", {"prompt": prompt} | answers
    completion = _messages(row, "completion", "assistant")
    if "label" not in row:
        return "sft", {"messages": [*prompt, *completion]}
    if not isinstance(row["label"], bool):
        raise ValueError("`label` is neither true nor false")
    return "kto", {"prompt": prompt, "completion": completion, "label": row["label"]}


def _messages(row: dict[str, Any], name: str, last_role: str) -> list[dict[str, Any]]:
    """Plain text stands for one message."""
    given = row.get(name)
    if not given:
        raise ValueError(f"`{name}` is missing or empty")
    listed = [{"role": last_role, "content": given}] if isinstance(given, str) else given
    if not isinstance(listed, list) or not all(map(_is_a_message, listed)):
        raise ValueError(f"`{name}` is not a list of messages, each with a `role` and text")
    if listed[-1]["role"] != last_role:
        raise ValueError(f"`{name}` does not end with the {last_role}'s message")
    return [each | {"content": each.get("content") or ""} for each in listed]


def _is_a_message(message: object) -> bool:
    if not isinstance(message, dict) or message.get("role") not in _ROLES:
        return False
    content, calls = message.get("content"), message.get("tool_calls") or []
    are_calls = isinstance(calls, list) and all(
        isinstance(each, dict) and isinstance(each.get("function"), dict) for each in calls
    )
    return are_calls and (isinstance(content, str) or (content is None and bool(calls)))
