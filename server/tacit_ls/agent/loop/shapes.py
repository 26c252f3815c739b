"""Finding the stretches of a reply that have the shape of calls, in one pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tacit_ls.agent.loop import envelopes
from tacit_ls.agent.loop.envelopes import Schemas, broken, call_with, calls_in
from tacit_ls.agent.loop.literals import CUT_OFF, Unreadable, read_literal, unexpected
from tacit_ls.agent.loop.parameters import FUNCTION, read_function
from tacit_ls.model.messages import ToolCall

_ELEMENTS = ("tool_call", "tool_calls", "tools", "function_call", "tool_use")
TAGS = (*(f"<{each}>" for each in _ELEMENTS), "[TOOL_CALLS]", "<|python_tag|>", "<|tool_call|>")
RUNS_ON = ("<tool_response>", "<tool_result>", "[TOOL_RESULTS]", "<|im_start|>user")
LANGUAGES = ("", "json", "jsonc", "json5", "jsonl", "xml", "tool", "tool_call", "tool_code")
CONTROL = r"<\|im_start\|>(?:assistant)?|<\|\w++\|>|<｜[^｜\n]{1,40}｜>|<end_of_turn>|</s>\s*+\Z"

_TAG = "|".join(map(re.escape, TAGS))
_CLOSING_TAG = rf"</(?:{'|'.join(_ELEMENTS)})>"
_BRACES = r"(?:\[\s*+)?\{\{?\s*+"
CALL_JSON = rf"""{_BRACES}["']?(?:{"|".join(sorted(envelopes.KEYS))})["']?\s*+:"""
_MARK = re.compile(
    r"(?P<fence>(?<![`~])(?P<bars>`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+#-]*+))"
    r"|``[^\n]{1,500}?``|`[^`\n]++`(?!`)"
    rf"|(?P<runs_on>{'|'.join(map(re.escape, RUNS_ON))})"
    rf"|(?P<call>{_TAG}|{FUNCTION.pattern}|{CALL_JSON})"
    rf"|(?P<control>{CONTROL})"
    rf"""|(?P<data>{_BRACES}"[^"\n]{{1,80}}"\s*+:)"""
)
_OPENING = re.compile(rf"({_TAG})\s*+(```\w*+\s*+)?")
_UNTAGGED = re.compile(CALL_JSON)
_JSON = re.compile(r"\{|\[\s*+(?:\{|\Z)")
_NAME_FIRST = re.compile(r"([\w.-]++)(?:\[CALL_ID\]\w++)?(?:\[ARGS\]|\s*+(?=\{))")
_OTHER_SYNTAX = re.compile(r"\[?([\w.-]++)(?:\(|\s*+<|\s*+\Z)|<|\Z")
_AFTER_JSON = re.compile(r"(?:\s*+\})*+")
_REST_OF_A_VALUE = re.compile(r"""[ \t]*+(?:["']|,\s*+["'])""")
_CLOSINGS = re.compile(rf"(?:\s*+{_CLOSING_TAG})*+")
_BETWEEN = re.compile(r"[\s,;]*+")
_SPACE = re.compile(r"\s*+")
_FENCE_END = re.compile(rf"\s*+(?:```++|~~~++|(?:{CONTROL})?\s*+\Z)")
_FENCE_LINE = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t]*+(\S?)", re.MULTILINE)


@dataclass(frozen=True)
class Stretch:
    """Calls that follow one another. With none, it is noise to leave out of the model's words."""

    start: int
    end: int
    calls: tuple[ToolCall, ...] = ()
    tagged: bool = False
    fenced: bool = False
    stops_at: int | None = None
    """Where it could not be read any further. What follows may be the inside of a string."""


def find_stretches(text: str, schemas: Schemas) -> Iterator[Stretch]:
    at, has_called = 0, False
    while mark := _MARK.search(text, at):
        at, stretch = mark.end(), None
        if mark["runs_on"] and (has_called or _starts_a_line(text, mark.start())):
            stretch = Stretch(mark.start(), len(text))
        elif mark["control"]:
            stretch = Stretch(mark.start(), mark.end())
        elif mark["fence"]:
            stretch, at = _read_fence(text, mark, schemas)
        elif mark["call"] or mark["data"]:
            stretch, reached = _read_stretch(text, mark.start(), schemas)
            at = max(at, reached)
        if stretch:
            yield stretch
            at = max(at, stretch.end)
            has_called = has_called or bool(stretch.calls)


def _read_fence(text: str, mark: re.Match[str], schemas: Schemas) -> tuple[Stretch | None, int]:
    reached = mark.end()
    if mark["language"].lower() in LANGUAGES:
        stretch, reached = _read_stretch(text, _past(_SPACE, text, reached), schemas)
        if stretch and stretch.stops_at is not None:
            end = _end_of_fence(text, mark, stretch.stops_at)
            return replace(stretch, start=mark.start(), end=end, fenced=True), end
        if stretch and (closing := _FENCE_END.match(text, stretch.end)):
            return replace(stretch, start=mark.start(), end=closing.end(), fenced=True), reached
    if not _starts_a_line(text, mark.start()) and not text.startswith("\n", mark.end()):
        return None, reached
    return None, _end_of_fence(text, mark, reached)


def _end_of_fence(text: str, opening: re.Match[str], start: int) -> int:
    depth = 1
    for line in _FENCE_LINE.finditer(text, start):
        if not line[1].startswith(opening["bars"]):
            continue
        if not line[2]:
            depth -= 1
        elif opening["language"] in ("md", "markdown"):
            # Models show Markdown that has fences of its own without making the outer one longer.
            depth += 1
        if not depth:
            return line.end()
    return len(text)


def _read_stretch(text: str, start: int, schemas: Schemas) -> tuple[Stretch | None, int]:
    """Also gives how far it read, so that nothing is read twice."""
    calls: list[ToolCall] = []
    at = end = start
    tagged = bool(_OPENING.match(text, start) or FUNCTION.match(text, start))
    while True:
        opening = _OPENING.match(text, at)
        body = opening.end() if opening else at
        if opening and _OPENING.match(text, body):
            at = body
            continue
        try:
            found, at = _read_calls(text, body, opening, schemas, tagged=tagged)
        except Unreadable as error:
            head = text[body : error.offset + 200]
            name = envelopes.name_in(head, schemas)
            if not tagged and not _was_meant_as_a_call(head, name, error, schemas):
                return _stretch(start, end, calls, tagged), error.offset
            calls.append(broken(name, error.reason))
            stop = max(error.offset, body)
            return Stretch(start, stop, tuple(calls), tagged, stops_at=stop), stop
        if not found:
            return _stretch(start, end, calls, tagged), at
        calls += found
        if opening and opening[2]:
            at = _past(_FENCE_END, text, at)
        end = _past(_CLOSINGS, text, at)
        at = _past(_BETWEEN, text, end)
        if not any(each.match(text, at) for each in (_OPENING, FUNCTION, _UNTAGGED)):
            return _stretch(start, end, calls, tagged), end


def _was_meant_as_a_call(head: str, name: str, error: Unreadable, schemas: Schemas) -> bool:
    """Of JSON that has no tags and cannot be read."""
    if name in schemas:
        return envelopes.has_arguments(head) or error.reason == CUT_OFF
    return bool(name) and "arguments" in head


def _stretch(start: int, end: int, calls: list[ToolCall], tagged: bool) -> Stretch | None:
    return Stretch(start, end, tuple(calls), tagged) if calls else None


def _read_calls(
    text: str, at: int, opening: re.Match[str] | None, schemas: Schemas, *, tagged: bool
) -> tuple[list[ToolCall], int]:
    if function := FUNCTION.match(text, at):
        call, end = read_function(text, function, schemas)
        return [call], end
    if _JSON.match(text, at):
        return _read_json(text, at, schemas, tagged=tagged)
    if opening is None or opening[1] == "<tools>":  # Maven and Android have such an element.
        return [], at
    if named := _NAME_FIRST.match(text, at):
        value, end = read_literal(text, named.end())
        return [call_with(named[1], value, schemas)], end
    if _starts_a_line(text, opening.start()) and (other := _OTHER_SYNTAX.match(text, at)):
        reason = 'it is not JSON of the form {"name": ..., "arguments": {...}}'
        return [broken(other[1] or "", reason if at < len(text) else CUT_OFF)], len(text)
    return [], at


def _read_json(text: str, at: int, schemas: Schemas, *, tagged: bool) -> tuple[list[ToolCall], int]:
    # Qwen2.5's first chat template showed the braces doubled, and its models copy that.
    value, end = read_literal(text, at + 1 if text.startswith("{{", at) else at)
    calls = calls_in(value, schemas, tagged=tagged) if tagged or _UNTAGGED.match(text, at) else []
    if not calls:
        if tagged and not envelopes.is_definition(value):
            raise Unreadable('it needs a "name" and "arguments"', end)
        return [], end
    end = _past(_AFTER_JSON, text, end)
    if _REST_OF_A_VALUE.match(text, end):  # A quote that was not escaped ended it early.
        raise unexpected("nothing more", text, end)
    return calls, end


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _starts_a_line(text: str, at: int) -> bool:
    return not text[max(0, at - 40) : at].rpartition("\n")[2].strip(" \t>")
