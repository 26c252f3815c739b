"""A model server that stalls, drips, floods, drops, restarts or is none at all."""

import asyncio
import gzip
from contextlib import aclosing

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.settings.schema import Settings
from tests.support.completing import QWEN, ghost_text
from tests.support.editor import Refused
from tests.support.faulty_server import FaultyServer, event, floods, head, repeats, sends, stalls
from tests.support.fuzzing import IS_LONG

TIMEOUT = 0.5
CODE = "def f():\n    a = 1\n    return a\n"
# It would pass for a whole reply, if nobody looked at how it ended.
HALF = head() + event({"content": "```\ndef f():\n    a = 2\n    return a\n```"})
JSON, PAGE = head(kind="application/json"), b"<html><h1>Sign in</h1></html>"
SLOW, LARGE, NO_MODEL = "TACIT_TIMEOUT", "more than 16 MB", "TACIT_MODEL_URL"

OF_ANY_ROUTE = {
    "stalls before its headers": (stalls(), SLOW),
    "drips its headers": (repeats(b"HTTP/1.1 200 OK\r\nServer: ", b"x"), SLOW),
    "stalls after its headers": (stalls(JSON), SLOW),
    "drips spaces": (repeats(JSON, b" "), SLOW),
    "drips a refusal": (repeats(head(400, "text/plain"), b"no"), SLOW),
    "floods JSON": (floods(JSON + b'{"a": "', b"x"), LARGE),
    "floods gzip": (
        sends(head(more="Content-Encoding: gzip\r\n"), gzip.compress(b"x" * 20_000_000, 1)),
        LARGE,
    ),
    "nests without end": (sends(JSON, b"[" * 100_000), NO_MODEL),
    "hangs up at once": (sends(), "took the connection, then dropped it"),
    "is a page": (sends(head(kind="text/html"), PAGE), NO_MODEL),
    "is a proxy's error": (sends(head(502, "text/html", "Retry-After: 60\r\n"), PAGE), "its log"),
}
OF_A_STREAM = {
    "is an empty object": (sends(JSON, b"{}"), "JSON that holds no reply"),
    "stalls midway": (stalls(HALF), SLOW),
    "drips comments": (repeats(HALF, b": ping\n\n"), SLOW),
    "drips empty deltas": (repeats(HALF, event({"content": "", "tool_calls": [{}]})), SLOW),
    "drips one line": (repeats(HALF + b"data: ", b"x"), SLOW),
    "floods one line": (floods(HALF + b"data: ", b"x"), LARGE),
    "floods thoughts": (floods(HALF, event({"reasoning": "hm, " * 9999})), LARGE),
    "fails midway": (sends(HALF, b'data: {"error": "out of memory"}\n\n'), "out of memory"),
    "turns into a page": (sends(HALF, b"data: ", PAGE, b"\n\n"), NO_MODEL),
}
CUT_SHORT = {
    "drops midway": sends(HALF),
    "drops within an event": sends(HALF, event({}, "stop")[:-9]),
    "drops within a chunk": sends(head(more="Transfer-Encoding: chunked\r\n"), b"99\r\ndata"),
    "floods words": floods(HALF, event({"content": "and " * 99})),
}
FAULTS = OF_ANY_ROUTE | OF_A_STREAM
AT_THE_DOORS = [*FAULTS] if IS_LONG else ["drips comments", "is a page"]


@pytest.fixture
def model(monkeypatch, request):
    server = FaultyServer()
    server.base = QWEN
    monkeypatch.setenv("TACIT_MODEL_URL", server.url)
    if "name" in request.fixturenames and FAULTS[request.getfixturevalue("name")][1] == SLOW:
        monkeypatch.setenv("TACIT_TIMEOUT", str(4 * TIMEOUT))
    yield server
    server.close()


def client_of(model, timeout):
    return aclosing(ModelClient(Settings(model_url=model.url, timeout=timeout), Home.find()))


async def ask(client, max_tokens=99):
    found, messages = await client.model(Listener()), [{"role": "user", "content": "Hello"}]
    return await client.chat(found, messages, max_tokens=max_tokens, temperature=0, on_text=len)


async def advice_for(fault, route, timeout):
    """Also checks that the same client is answered once the server is well again."""
    model = FaultyServer()
    setattr(model, route, fault)
    try:
        async with client_of(model, timeout) as client:
            with pytest.raises(TacitError) as failure:
                await ask(client)
            model.recover()
            model.will_reply("Hi")
            assert (await ask(client)).text == "Hi"
    finally:
        await asyncio.to_thread(model.close)
    return failure.value.message


@pytest.mark.parametrize(("route", "faults"), [("on_listing", OF_ANY_ROUTE), ("on_asking", FAULTS)])
async def test_each_fault_ends_with_advice_and_the_next_request_works(route, faults):
    async def check(name):
        fault, advice = faults[name]
        said = await advice_for(fault, route, 4 * TIMEOUT if advice == SLOW else 60)
        assert advice in said, name

    await asyncio.gather(*(check(name) for name in faults if faults[name][1] == SLOW))
    await asyncio.gather(*(check(name) for name in faults if faults[name][1] != SLOW))


@pytest.mark.parametrize("fault", CUT_SHORT)
async def test_a_reply_that_is_cut_short_is_never_whole(model, fault):
    model.on_asking = CUT_SHORT[fault]

    async with client_of(model, 60) as client:
        assert not (await ask(client)).is_whole


@pytest.mark.parametrize("delta", ["content", "reasoning", "reasoning_content"])
async def test_a_slow_model_is_waited_for_but_not_for_ever(model, monkeypatch, delta):
    monkeypatch.setattr("tacit_ls.model.answer.TIMEOUTS_FOR_A_REPLY", 2)
    model.on_asking = repeats(head(), event({delta: "a"}))

    async with client_of(model, TIMEOUT) as client:
        with pytest.raises(TacitError, match=r"still writing after 1 seconds.*TACIT_TIMEOUT"):
            await ask(client)


async def test_a_finished_reply_counts_though_the_stream_stays_open(model):
    model.on_asking = repeats(HALF + event({}, "stop"), b": ping\n\n")

    async with client_of(model, 600) as client:
        assert (await ask(client)).is_whole


async def refusal(request):
    with pytest.raises(Refused) as refused:
        await request
    return refused.value.message


@pytest.mark.parametrize("name", AT_THE_DOORS)
async def test_in_an_editor_nothing_hangs_or_is_applied_and_work_goes_on(editor, model, name):
    model.on_asking, advice = FAULTS[name]
    editor.open("a.py", f"$0{CODE}$0")

    *refusals, ghost = await asyncio.gather(
        *map(refusal, (editor.edit(), editor.chat("Why?"), editor.chat("/agent do it"))),
        ghost_text(editor, invoked=True),
    )

    assert [advice in each for each in refusals] == [True] * 3
    assert (ghost, editor.text, editor.sent("tacit/suggestion")) == (None, CODE, [])
    assert (await editor.command("tacit.status"))["completions"]["reason"]
    model.recover()
    model.will_write(CODE.replace("1", "3"))
    await editor.accept(await editor.edit())
    assert editor.text == CODE.replace("1", "3")
    model.will_reply("b = 4")
    assert await ghost_text(editor, invoked=True) == "b = 4"


@pytest.mark.parametrize("name", [each for each in AT_THE_DOORS if each in OF_ANY_ROUTE])
async def test_status_tells_of_a_fault_in_the_list_of_models_and_of_its_end(editor, model, name):
    model.on_listing, advice = FAULTS[name]
    assert advice in (await editor.command("tacit.status"))["problem"]["message"]

    model.recover()

    assert (await editor.command("tacit.status"))["problem"] is None


@pytest.mark.parametrize("name", AT_THE_DOORS)
def test_in_a_terminal_the_file_stays_and_the_doctor_says_why(tacit, model, write, name):
    model.on_asking, advice = FAULTS[name]
    file = write("a.py", CODE)

    for done in (tacit("edit", "a.py", "change it", "--yes"), tacit("doctor")):
        assert done.returncode == 1
        assert advice in " ".join((done.stdout + done.stderr).split())
        assert "Traceback" not in done.stderr
    assert file.read_text() == CODE


async def test_what_a_dropped_stream_began_is_neither_offered_nor_carried_out(editor, model):
    editor.open("a.py", f"$0{CODE}$0")
    model.on_asking = sends(HALF)
    assert "The model server broke it off" in await refusal(editor.edit())
    assert "cut off" in (await editor.chat("Why?"))["warnings"][0]

    call = {"name": "write_file", "arguments": '{"path": "b.py", "content": "b = 1"}'}
    model.on_asking = sends(head(), event({"tool_calls": [{"index": 0, "function": call}]}))
    assert "cut off" in (await editor.chat("/agent add b.py"))["reply"]

    assert editor.sent("tacit/suggestion") == []


async def test_a_restart_with_another_model_or_window_is_not_noticed(editor, model, observations):
    editor.open("a.py", "".join(f"name_{each} = {each}\n" for each in range(900)) + "$0a = 1\n$0")
    for name, window in [("first", 16_000), ("first", 1_000), ("second", 1_000)]:
        model.restart_with(name, window)
        model.will_write(f"a = {name}({window})")
        await editor.reject(await editor.edit())
    for name, message in [("third", "Why?"), ("fourth", "/agent do it")]:
        model.restart_with(name, 8_000)
        model.will_reply("Done.")
        assert (await editor.chat(message))["reply"] == "Done."

    rejected = [each["model"] for each in observations() if each["kind"] == "rejected"]
    assert rejected == ["first", "first", "second"]
