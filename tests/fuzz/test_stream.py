"""However a stream is cut into packets it reads the same, and only our own errors come out."""

import asyncio
import json
from itertools import pairwise

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as some

from tacit_ls.errors import TacitError
from tacit_ls.model.answer import Answer
from tacit_ls.model.connection import Connection
from tacit_ls.model.messages import RawCall, Reply
from tacit_ls.model.stream import read_stream
from tacit_ls.settings.schema import Settings
from tests.support.fuzzing import cases

EVENTS, LINES, WHOLE = "text/event-stream", "application/x-ndjson", "application/json"
KEYS = """choices delta message content text finish_reason tool_calls function name arguments index id
    error object response done done_reason reasoning""".split()  # noqa: SIM905

words = some.text('a "\\\n\r\f\u2028\x85\ufeffé😀', max_size=5) | some.just("data: [DONE]\n\n")
cuts = some.lists(some.integers(0, 10_000), max_size=12)
values = some.recursive(
    some.sampled_from([None, True, 0, 1.5, "", "a", "stop", "error", "\ud83d"]),
    lambda inner: (
        some.lists(inner, max_size=2)
        | some.dictionaries(some.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=5,
)


def shaped(**fields):
    """The usual shape, in which any part may be missing or anything else."""
    return some.fixed_dictionaries({}, optional={k: v | v | values for k, v in fields.items()})


calls = shaped(index=values, id=words, function=shaped(name=words, arguments=words))
deltas = shaped(content=words, tool_calls=some.lists(calls, max_size=2))
choices = some.lists(shaped(delta=deltas, finish_reason=some.just("stop")), max_size=1)
payloads = (shaped(choices=choices) | shaped(response=words, done=values) | values).map(json.dumps)
scraps = some.one_of(
    payloads.map(lambda each: f"data: {each}\n\n".encode()),
    payloads.map(lambda each: f"{each}\n".encode()),
    some.sampled_from([b"data:", b"\r", b"\n", b": hi", b"[DONE]", b"event: x", b"\xef\xbb\xbf"]),
    some.binary(max_size=4),
)


@pytest.fixture(scope="module")
def read():
    connection = Connection("http://127.0.0.1/v1", Settings())  # It only words the errors.

    async def packets(body, cuts):
        for start, end in pairwise([0, *sorted(each % (len(body) + 1) for each in cuts), None]):
            yield body[start:end]

    async def reply_in(kind, body, cuts):
        raw = httpx.Response(200, headers={"Content-Type": kind}, content=packets(body, cuts))
        try:
            return await read_stream(connection, Answer(raw, "mock", 60, False), 99, len)
        except TacitError as error:
            return error.code

    loop = asyncio.new_event_loop()
    yield lambda kind, body, cuts=(): loop.run_until_complete(reply_in(kind, body, cuts))
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


@some.composite
def streams(draw):
    """The content type, the bytes up to the end of the finish reason, and the reply in them."""
    texts, is_ascii = draw(some.lists(words, max_size=4)), draw(some.booleans())
    start = draw(some.sampled_from(["", "\ufeff"]))
    if draw(some.booleans()):
        chunks = [*({"response": each} for each in texts), {"response": "", "done": True}]
        body = start + "\n".join(json.dumps(each, ensure_ascii=is_ascii) for each in chunks)
        return LINES, body.encode(), Reply("".join(texts), "stop")
    parts = draw(some.lists(words, max_size=3))
    functions = [{"name": "f"}] * bool(parts) + [{"arguments": each} for each in parts]
    deltas = [{"content": each} for each in texts]
    deltas += [{"tool_calls": [{"index": 0, "function": each}]} for each in functions]
    choices = [*({"delta": each} for each in deltas), {"finish_reason": "stop"}]
    end = draw(some.sampled_from(["\n", "\r\n", "\r"]))
    field = draw(some.sampled_from(["data: ", "data:", f": ping{end}{end}id: 1{end}data: "]))
    payloads = (json.dumps({"choices": [each]}, ensure_ascii=is_ascii) for each in choices)
    body = start + "".join(f"{field}{each}{end}{end}" for each in payloads)
    kind = draw(some.sampled_from([EVENTS, "Text/Event-Stream; charset=ISO-8859-1"]))
    made = (RawCall(0, "", "f", "".join(parts)),) * bool(parts)
    return kind, body.encode(), Reply("".join(texts), "stop", made)


@cases(40, 8000)
@given(streams(), cuts, some.integers(0, 10_000))
def test_a_sound_stream_is_read_exactly_and_no_start_of_it_passes_for_whole(read, stream, cuts, at):
    kind, body, reply = stream

    assert read(kind, body, cuts) == reply
    start = read(kind, body[: at % len(body.rstrip())], cuts)
    assert isinstance(start, str) or (not start.is_whole and reply.text.startswith(start.text))


@cases(40, 8000)
@given(some.sampled_from([EVENTS, LINES, WHOLE]), some.lists(scraps, max_size=4), cuts)
def test_any_bytes_read_the_same_however_they_are_cut(read, kind, scraps, cuts):
    body = b"".join(scraps)

    assert read(kind, body, cuts) == read(kind, body) == read(kind, body, range(len(body)))


def test_a_character_that_is_sent_in_halves_is_joined(read):
    body = b'{"response": "\\ud83d"}\n{"response": "\\ude00", "done": true}'

    assert read(LINES, body) == Reply("😀", "stop")
