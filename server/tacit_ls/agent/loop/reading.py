"""Reading the tool calls that arrive as text, and leaving alone the JSON that is only shown."""

import re
from dataclasses import replace

from tacit_ls.agent.loop.envelopes import Schemas, call_with, calls_in, known_as
from tacit_ls.agent.loop.examples import REACH, is_only_shown
from tacit_ls.agent.loop.shapes import (
    CALL_JSON,
    CONTROL,
    LANGUAGES,
    RUNS_ON,
    TAGS,
    Stretch,
    find_stretches,
)
from tacit_ls.model.messages import ToolCall

_MARKS = (*TAGS, *RUNS_ON, "<function=")
_OPENS = re.compile("|".join([*map(re.escape, _MARKS), CALL_JSON]))
_BEGINNINGS = sorted({re.escape(mark[:size]) for mark in _MARKS for size in range(1, len(mark))})
_MAY_YET_OPEN = re.compile(
    rf"""(?:{"|".join(_BEGINNINGS)}|\[\s*+|(?:\[\s*+)?\{{\{{?\s*+["']?\w*+["']?\s*+"""
    r"|[`~]++[ \t]*+\w*+)\Z"
)
_FENCE_BEFORE = re.compile(rf"(?:`{{3,}}+|~{{3,}}+)[ \t]*+(?:{'|'.join(LANGUAGES)})\s*+\Z", re.I)
_CONTROL = re.compile(CONTROL)


def read_calls(text: str, schemas: Schemas) -> tuple[str, list[ToolCall]]:
    """The model's words without its calls, and the calls in order.

    Nothing is read after a call that is broken, since it may be the inside of that call.
    """
    stretches = list(find_stretches(text, schemas))
    if stretches and not stretches[-1].calls and stretches[-1].end == len(text):
        text = text[: stretches.pop().start]
    paragraphs: list[list[str]] = [[]]
    calls: list[ToolCall] = []
    done, follows_an_example = 0, False
    for stretch, before, after in _with_their_words(stretches, text):
        if stretch.calls and not _is_made(stretch, before, after, schemas, follows_an_example):
            follows_an_example = True
            continue
        paragraphs[-1].append(text[done : stretch.start])
        calls += stretch.calls
        done = stretch.end if stretch.stops_at is None else len(text)
        if stretch.stops_at is not None:
            break
        if stretch.calls:
            paragraphs.append([])
    paragraphs[-1].append(text[done:])
    words = ("".join(pieces).strip() for pieces in paragraphs)
    return "\n\n".join(filter(None, words)), calls


def read_arguments(name: str, raw: str, schemas: Schemas) -> ToolCall:
    """A call from the server's own parser, whose `arguments` are still the model's text."""
    call = call_with(name, raw, schemas)
    own = schemas.get(known_as(name, schemas), {}).get("properties", {})
    if "arguments" in call.arguments and "arguments" not in own:
        # Some parsers pass on the whole call, and some models wrap the arguments once more.
        inner = calls_in({"name": name} | call.arguments, schemas, tagged=False)
        return replace(inner[0], name=call.name) if len(inner) == 1 else call
    return call


def may_open_a_call(text: str) -> int | None:
    """The offset from which a reply that is still arriving should be held back, if any."""
    opening = _OPENS.search(text) or _MAY_YET_OPEN.search(text, max(0, len(text) - REACH))
    start = opening.start() if opening else len(text)
    fence = _FENCE_BEFORE.search(text, max(0, start - REACH), start)
    if fence:
        return fence.start()
    return start if opening else None


def _with_their_words(stretches: list[Stretch], text: str) -> list[tuple[Stretch, str, str]]:
    """Each one with the words since the calls before it, and up to the calls after it."""
    called = [each for each in stretches if each.calls]
    floors = [0, *(each.end for each in called)]
    ceilings = [*(each.start for each in called[1:]), len(text)]
    around = {}
    for each, floor, ceiling in zip(called, floors, ceilings, strict=False):
        before = text[max(floor, each.start - REACH) : each.start]
        after = text[each.end : min(ceiling, each.end + REACH)]
        if each.stops_at is not None and not each.fenced:
            after = ""
        around[each.start] = _CONTROL.sub("", before), _CONTROL.sub("", after)
    return [(each, *around.get(each.start, ("", ""))) for each in stretches]


def _is_made(
    stretch: Stretch, before: str, after: str, schemas: Schemas, follows_an_example: bool
) -> bool:
    is_alone = not (before.strip() or after.strip())
    if not (stretch.tagged or is_alone or any(call.name in schemas for call in stretch.calls)):
        return False
    is_a_sketch = all(call.fault and call.name not in schemas for call in stretch.calls)
    tagged = stretch.tagged and not (stretch.fenced or is_a_sketch)
    return not is_only_shown(before, after, tagged=tagged, follows_an_example=follows_an_example)
