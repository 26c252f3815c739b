"""Whether tool calls are ones that BFCL accepts. Its answers list the values of each key."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tacit_ls.agent.loop.envelopes import Schemas
from tacit_ls.model.messages import ToolCall

Accepted = Mapping[str, Sequence[Any]]
"""Among a key's values, "" means that it may be left out."""
Answer = tuple[str, Accepted]

_IGNORED = re.compile(r"[ ,./\-_*^]")


def mismatch(calls: Sequence[ToolCall], answers: Sequence[Answer], schemas: Schemas) -> str:
    """Why the calls are not the answers in some order, or nothing if they are."""
    if len(calls) != len(answers):
        return f"calls made: {len(calls)}, calls expected: {len(answers)}"
    faults = [[_fault(call, answer, schemas) for answer in answers] for call in calls]
    takers: dict[int, int] = {}

    def place(call: int, tried: set[int]) -> bool:
        """A call may fit two answers, so an earlier one may have to move."""
        for answer, fault in enumerate(faults[call]):
            if not fault and answer not in tried:
                tried.add(answer)
                if answer not in takers or place(takers[answer], tried):
                    takers[answer] = call
                    return True
        return False

    for call in range(len(calls)):
        if not place(call, set()):
            return next(each for answer, each in enumerate(faults[call]) if answer not in takers)
    return ""


def _fault(call: ToolCall, answer: Answer, schemas: Schemas) -> str:
    name, accepted = answer
    if call.fault:
        return call.fault
    if call.name != name:
        return f"it called `{call.name}`, where `{name}` was expected"
    shapes = schemas.get(name, {}).get("properties", {})
    for key, value in call.arguments.items():
        if key not in accepted:
            return f"`{name}` was not to be given `{key}`"
        if not any(_is_same(value, each, shapes.get(key, {})) for each in accepted[key]):
            return f"`{key}` of `{name}` is {value!r:.200}, and not one of {accepted[key]!r:.200}"
    missing = [key for key in accepted if key not in call.arguments and "" not in accepted[key]]
    return f"`{name}` lacks `{missing[0]}`" if missing else ""


def _is_same(given: Any, wanted: Any, shape: Mapping[str, Any]) -> bool:
    if isinstance(wanted, dict):
        return isinstance(given, dict) and _has_the_keys(given, wanted, shape.get("properties", {}))
    if isinstance(wanted, list):
        return (
            isinstance(given, list | tuple)
            and len(given) == len(wanted)
            and all(
                _is_same(*pair, shape.get("items", {})) for pair in zip(given, wanted, strict=True)
            )
        )
    if isinstance(wanted, str):
        is_left_out = wanted == "" and shape.get("type", "string") != "string"
        return isinstance(given, str) and not is_left_out and _plain(given) == _plain(wanted)
    if isinstance(given, bool) != isinstance(wanted, bool):  # To Python, True is 1.
        return False
    is_inexact = shape.get("type") == "integer" and type(given) is not type(wanted)
    return bool(given == wanted) and not (is_inexact and isinstance(given, float))


def _has_the_keys(given: dict[str, Any], wanted: dict[str, Any], shapes: Mapping[str, Any]) -> bool:
    accepted = {key: each if isinstance(each, list) else [each] for key, each in wanted.items()}
    return all(key in given or "" in each for key, each in accepted.items()) and all(
        any(_is_same(value, each, shapes.get(key, {})) for each in accepted.get(key, ()))
        for key, value in given.items()
    )


def _plain(text: str) -> str:
    """So that "April 1, 2024" and "april 1 2024" are one answer."""
    return _IGNORED.sub("", text).lower().replace("'", '"')
