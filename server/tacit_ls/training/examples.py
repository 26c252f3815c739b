"""From exported rows to prompts and answers, so that only the answer counts in the loss.

trl can find the answers in `messages` itself, but only with the few chat templates that mark them.
"""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from tacit_ls.agent.loop import prompt
from tacit_ls.agent.loop.history import calls_as_text, results_as_text
from tacit_ls.agent.loop.reading import read_arguments

Example = dict[str, Any]


def examples_of(row: Mapping[str, Any], *, takes_tools: bool) -> Iterator[Example]:
    """One for each step of a task. Of other rows, only the last answer is known to be kept."""
    if "messages" not in row:
        yield dict(row)
        return
    messages, tools = row["messages"], row.get("tools") or []
    tools = json.loads(tools) if isinstance(tools, str) else tools
    ends = [at for at, each in enumerate(messages[:-1]) if each.get("tool_calls")]
    for end in (*ends, len(messages) - 1):
        said = messages[: end + 1] if takes_tools else _in_words(messages[: end + 1], tools)
        declared = json.dumps(tools if takes_tools else [])
        yield {"prompt": said[:-1], "completion": said[-1:], "tools": declared}


def _in_words(messages: list[dict[str, Any]], tools: list[Any]) -> list[Any]:
    """As the agent talks to a model whose template has no place for tools."""
    said: list[Any] = []
    for are_results, group in groupby(messages, lambda each: each["role"] == "tool"):
        if are_results:
            said.append(results_as_text([each["content"] for each in group]))
        else:
            said += map(_without_calls, group)
    if listing := prompt.in_words(tools):
        front = said.pop(0)["content"] if said[0]["role"] == "system" else ""
        said.insert(0, {"role": "system", "content": (front + listing).lstrip()})
    return said


def _without_calls(message: dict[str, Any]) -> Any:
    functions = [each["function"] for each in message.get("tool_calls") or ()]
    calls = [
        read_arguments(each.get("name", ""), _as_json(each.get("arguments", {})), {})
        for each in functions
    ]
    plain = {"role": message["role"], "content": message["content"]}
    return calls_as_text(message["content"], calls) if calls else plain


def _as_json(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(arguments)
