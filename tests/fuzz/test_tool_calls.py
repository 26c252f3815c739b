"""Damaged tool calls are read without a crash, and are streamed alike in any pieces."""

import json
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as some

from benchmarks.tool_calls import SHAPES
from tacit_ls.agent.loop.asking import _Words
from tacit_ls.agent.loop.reading import read_arguments, read_calls
from tests.agent.test_reading import SCHEMAS, writing
from tests.support.fuzzing import cases, damaged

SCRAPS = [
    *"{}[]\"'\\,:\n`<>()=\0\ud83d",
    *("<tool_call>", "</tool_call>", "<function=find>", "</function>", "<parameter=year>"),
    *("<parameter=ratio>", "</parameter>", "[TOOL_CALLS]", "<|python_tag|>", "```json\n", "\n```"),
    *('"name": ', '"arguments": ', '"tool_calls": ', '"function": ', "null", "NaN", "1e999", "//"),
    *(
        "\\u12",
        "\\N{",
        "\\U99999999",
        '"""',
        "9" * 5000,
        "[" * 2000,
        '{"a":' * 2000,
        "For example ",
    ),
]
CALLS = [
    {"name": "read_file", "arguments": {"path": "a.py", "line": 3}},
    {"name": "find", "arguments": {"ratio": 0.5, "hidden": True, "filter": {"by": ["é", None]}}},
    {"name": "now", "arguments": {}},
    writing('def f():\n    return {"a": "\\n😀"}\n'),
]
shapes = some.sampled_from([*SHAPES.values()])
calls = some.lists(some.sampled_from(CALLS), min_size=1, max_size=2)
replies = damaged(some.builds(lambda write, calls: write(calls), shapes, calls), SCRAPS)


def require_well_formed(call):
    assert isinstance(call.name, str)
    assert isinstance(call.arguments, dict)
    json.dumps(call.arguments, sort_keys=True)  # As the loop and the history do.


@cases(100, 20_000)
@given(replies)
def test_any_text_gives_words_and_well_formed_calls(text):
    words, found = read_calls(text, SCHEMAS)

    assert len(words) <= len(text)
    for call in found:
        require_well_formed(call)


@cases(40, 10_000)
@given(
    some.sampled_from([*SCHEMAS, "unknown", ""]),
    damaged(some.sampled_from([json.dumps(each["arguments"]) for each in CALLS]), SCRAPS),
)
def test_any_arguments_from_a_servers_parser_give_a_call(name, raw):
    require_well_formed(read_arguments(name, raw, SCHEMAS))


@cases(40, 10_000)
@given(shapes, calls, some.integers(0, 10_000))
def test_the_start_of_a_reply_gives_no_call_that_the_whole_does_not(write, calls, at):
    text = write(calls)

    for call in read_calls(text[: at % len(text)], SCHEMAS)[1]:
        [meant] = [each["arguments"] for each in CALLS if each["name"] == call.name] or [{}]
        assert call.fault or call.arguments.items() <= meant.items()


@cases(40, 10_000)
@given(replies, some.lists(some.integers(0, 300), max_size=9))
def test_words_that_were_held_back_are_all_shown_if_there_was_no_call(text, cuts):
    shown = []
    words = _Words(shown.append)

    for start, end in pairwise([0, *sorted(cuts), None]):
        words.write(text[start:end])
    words.end(has_calls=False)

    assert "".join(shown) == text
