"""Tool calls that arrive as text, and the text that only resembles them."""

import json
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from benchmarks.tool_calls import SHAPES, as_function
from tacit_ls.agent.loop.reading import may_open_a_call, read_arguments, read_calls
from tacit_ls.model.messages import ToolCall

TEXT = {"type": "string"}
SCHEMAS = {
    "read_file": {"properties": {"path": TEXT, "line": {"type": "integer"}}, "required": ["path"]},
    "write_file": {"properties": {"path": TEXT, "content": TEXT}, "required": ["path", "content"]},
    "now": {"properties": {}},
    "find": {
        "properties": {
            "glob": {"anyOf": [TEXT, {"type": "null"}]},
            "year": {"$ref": "#/$defs/Year"},
            "hidden": {"type": "boolean"},
            "ratio": {"type": "number"},
            "filter": {"type": "object"},
        },
        "$defs": {"Year": {"enum": ["2024", "2025"]}},
    },
}
READ = ToolCall("read_file", {"path": "a.py"})
JSON = '{"name": "read_file", "arguments": {"path": "a.py"}}'
FENCED = f"```json\n{JSON}\n```"
TAGGED = f"<tool_call>\n{JSON}\n</tool_call>"
FUNCTION = "<function=read_file>\n<parameter=path>\na.py\n</parameter>\n</function>"
every_shape = pytest.mark.parametrize("write", SHAPES.values(), ids=SHAPES)


def check(text, *calls, words=""):
    assert read_calls(text, SCHEMAS) == (words, list(calls))


def writing(content):
    return {"name": "write_file", "arguments": {"path": "a.py", "content": content}}


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "read_file", "args": {"path": "a.py"}}',
        '{"type": "tool_use", "id": "1", "name": "read_file", "input": {"path": "a.py"}}',
        '{"arguments": {"path": "a.py"}, "tool": "read_file"}',
        '{"tool": {"name": "read_file"}, "arguments": {"path": "a.py"}}',
        '{"name": "functions.read_file", "arguments": {"path": "a.py",},}',
        '{"name": "read_file", "path": "a.py"}',
        '{name: "read_file", arguments: {path: "a.py" // the file\n}}',
        f'{{"tool_calls": [{{"function": {JSON}}}]}}',
        f"{{{JSON}}}",
        f"{JSON}}}",
        f"{JSON}\n</tool_call><|im_end|>",
        f"```json\n{JSON}",
        f"```{JSON}```",
        f"```xml\n{TAGGED}\n```",
        f"<tool_call>\n{FENCED}\n</tool_call>",
        f"<tools>{TAGGED}</tools>",
        FENCED.replace("\n", "\r\n"),
        FUNCTION.replace("\n", "\r\n"),
        FUNCTION.replace("\n", ""),
        FUNCTION.removesuffix("</function>"),
        "<tool_call><function=read_file>\n<parameter=path>\na.py\n</function>\n</tool_call>",
        '<function=read_file>{"path": "a.py"}</function>',
        '[TOOL_CALLS]read_file[ARGS]{"path": "a.py"}',
        f"{TAGGED}\n<tool_response>\nx = 1\n</tool_response>\nIt sets x.\n{TAGGED}",
        f"{JSON}<|im_end|>\n<|im_start|>user\nThanks",
    ],
)
def test_an_untidy_call_is_read(text):
    check(text, READ)


@pytest.mark.parametrize("call", [JSON, FENCED, TAGGED, FUNCTION])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("I'll read the file:", ""),
        ("It looks like the test fails.", ""),
        ("Let me see what the example file contains.", "Then I can fix the format."),
        ("The bug is in a.py.", "Once I have it, I'll fix it."),
        ("It could be in a.py, so let me see what that looks like:", ""),
        ("I'll show you what is in it.", ""),
        ("Reading it now.", "Done soon."),
        ("", "That gives us the code."),
        ("I'd use `read_file` here:\n```python\nx = {'name': 1}\n```\nSo let's go.", ""),
    ],
)
def test_the_words_around_a_call_are_kept(before, call, after):
    check(f"{before}\n{call}\n{after}", READ, words=f"{before}\n\n{after}".strip())


def test_calls_keep_their_order_across_shapes_and_words():
    text = f'First:\n{FENCED}\nNext, the time: {{"name": "now"}}\n{FUNCTION}'
    check(text, READ, ToolCall("now"), READ, words="First:\n\nNext, the time:")


def test_raw_newlines_and_a_patterns_backslashes_stay():
    text = '{"name": "write_file", "arguments": {"path": "a.py", "content": "a\n\t\\d+\n"}}'
    check(text, ToolCall(**writing("a\n\t\\d+\n")))


def test_parameters_are_typed_by_the_schema():
    given = {"glob": "12", "year": "2024", "hidden": "True", "ratio": "x", "filter": "{'a': [1]}"}
    typed = given | {"hidden": True, "filter": {"a": [1]}}
    check(as_function({"name": "find", "arguments": given}), ToolCall("find", typed))


def test_a_parameter_that_is_not_closed_ends_at_the_next():
    text = as_function(writing("x")).replace("</parameter>\n", "", 1)
    check(text, ToolCall(**writing("x")))


@every_shape
def test_a_file_may_hold_anything_that_marks_a_call(write):
    inline = FUNCTION.replace("\n", "")
    for content in (
        f"    indented\n{TAGGED}\n{FENCED}\n}}}}\n<tool_response>\n<|im_end|>\n\n",
        f"<tool_call>\n{FUNCTION}\n</tool_call>\n",
        '<function name="f">\n  <parameter name="a">1</parameter>\n</function>\n',
        f"a = '{inline}'\nb = '</parameter>'\n# <function=name><parameter=key>\n",
    ):
        assert read_calls(write([writing(content)]), SCHEMAS)[1] == [ToolCall(**writing(content))]


@every_shape
def test_a_file_that_was_cut_off_is_never_written(write):
    text = write([writing(f'BEGIN = {{"a": "b"}}\n{TAGGED}\n{FUNCTION}\nEND')])
    for cut in range(text.index("BEGIN"), text.index("END") + 4):
        (call,) = read_calls(text[:cut], SCHEMAS)[1]
        assert (call.name, call.arguments) == ("write_file", {})
        assert "cut off" in call.fault


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('<tool_call>{"name": "read_file", "arguments": {"path": a.py}}</tool_call>', "read_file"),
        ('{"name": "write_file", "arguments": {"content": "print("hi")"}}', "write_file"),
        ('{"name": "write_file", "arguments": {"content": "a = "}}"\n"}}', "write_file"),
        ('I will look.\n```json\n{"name": "now", "arguments": {,}}\n```', "now"),
        ('{"name": "open", "arguments": {"path" "a.py"}}', "open"),
        ('{"name": "read_file", "arguments": ["a.py"]}', "read_file"),
        ('{"name": "read_file", "arguments": {"path": "\\ud83d"}}', "read_file"),
        ('<tool_call>\nread_file(path="a.py")\n</tool_call>', "read_file"),
        ('<tool_call>{"path": "a.py"}</tool_call>', ""),
        ("<tool_call>\n", ""),
    ],
)
def test_a_broken_call_comes_back_with_its_fault(text, name):
    (call,) = read_calls(text, SCHEMAS)[1]
    assert (call.name, call.arguments) == (name, {})
    assert "could not be read" in call.fault


@pytest.mark.parametrize("text", [JSON, FENCED, f"Hm.\n{TAGGED}", FUNCTION])
def test_an_unmistakable_call_to_an_unknown_tool_is_returned(text):
    assert read_calls(text.replace("read_file", "cat"), SCHEMAS)[1] == [
        ToolCall("cat", READ.arguments)
    ]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"name": "read_file", "version": "1.0.0"}\n```',
        '{"name": "Ada", "args": ["--fast"]}',
        '{"name": "Ada"}',
        f'{{"log": [\n{JSON}\n]}}',
        'The job:\n```json\n{"name": "resize", "arguments": {"width": 3}}\n```',
        'You could send {"name": "read_file", ...} to do so.',
        f"You could send {JSON} to do so.",
        f"It was given {JSON}",
        f"{JSON} is a call.",
        f"Send `{JSON}`",
        f"Send ``<tool_call>{JSON}</tool_call>``",
        f"> {JSON}",
        f"```python\n{JSON}\n```",
        f'```python\nreply = """\n{TAGGED}\n"""\n```',
        f"```markdown\n# Calls\n{FENCED}\n{TAGGED}\n```",
        f"For example:\n{FENCED}",
        f"Sure, a model would send:\n{TAGGED}",
        f"Let me show you how it is written:\n{FENCED}",
        f"A call looks like this:\n{TAGGED}\nThe server runs it.",
        f"The format is:\n{FENCED}\nOr with tags:\n{TAGGED}\nBoth work.",
        f"Calls are JSON.\n{FENCED}\nThe name picks the tool.",
        f"Sure! The API returns:\n{FENCED}\nLet me know if that helps.",
        f"{FENCED}\nThat is what a call looks like.",
        f"{FENCED}\nReplace a.py with your file.",
        "Calls go between <tool_call></tool_call> tags, or in <function=name><parameter=key>.",
        "<tools>\n  <tool>lint</tool>\n</tools>",
        json.dumps({"name": "read_file", "parameters": {"type": "object", **SCHEMAS["read_file"]}}),
        '<tools>{"function": {"name": "now", "description": "Time", "parameters": {}}}</tools>',
    ],
)
def test_what_is_only_shown_is_left_as_it_is(text):
    check(text, words=text)


def test_a_call_may_follow_an_example():
    words = f"For example:\n{FENCED}\nNow I'll do it."
    check(f"{words}\n{FENCED}", READ, words=words)


@pytest.mark.parametrize(
    "raw", ['{"path": "a.py"}', json.dumps('{"path": "a.py"}'), "{'path': 'a.py',}", JSON]
)
def test_the_servers_arguments_are_read(raw):
    assert read_arguments("read_file", raw, SCHEMAS) == READ


@pytest.mark.parametrize("raw", ["", " ", "null", "{}", '""'])
def test_empty_arguments_are_none(raw):
    assert read_arguments("now", raw, SCHEMAS) == ToolCall("now")


@pytest.mark.parametrize("raw", ['{"path": "a', "a.py", "[1]", '{"a": 1}{"a": 2}', "[" * 5000])
def test_unreadable_arguments_are_a_fault(raw):
    assert read_arguments("read_file", raw, SCHEMAS).fault


@every_shape
def test_no_part_of_a_call_is_shown_while_it_streams(write):
    words = "Let me look.\n"
    text = words + write([json.loads(JSON)]).removeprefix("I'll look that up:\n")
    for size in range(len(words) + 1, len(text) + 1):
        assert may_open_a_call(text[:size]) == len(words)


@pytest.mark.parametrize(
    "text", ["", "If a < b, see [1].", "```python\nx = {1: 2}\n", '```json\n{"port": 1}\n```\nDone']
)
def test_an_ordinary_answer_streams(text):
    assert may_open_a_call(text) is None


@pytest.mark.parametrize(
    "piece",
    [
        *("{", "[", "`", "``a", " ", '{"name":', '{"name":"', '{"a":1 ', '{"a"://', "```\n"),
        *("<tool_call>", "<tools>", "<tools>[{", "<function=a>", "<function=a><parameter=b>"),
        *("[TOOL_CALLS]a", f"{JSON} or ", "<|", "```json {", "{name:'''", "~", "[ "),
    ],
)
def test_a_model_stuck_in_a_loop_is_read_quickly(piece):
    text = piece * (30_000 // len(piece))
    started = time.process_time()
    read_calls(text, SCHEMAS)
    may_open_a_call(text)
    assert time.process_time() - started < 3


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
calls = st.builds(writing, st.text()) | st.builds(
    lambda value: {"name": "find", "arguments": {"filter": {"by": value}}}, values
)


@seed(7)
@settings(max_examples=150)
@given(st.lists(calls, min_size=1, max_size=3))
def test_any_calls_come_back_exactly_from_every_shape(written):
    for write in SHAPES.values():
        read = read_calls(write(written), SCHEMAS)[1]
        assert repr(read) == repr([ToolCall(**call) for call in written])
