import asyncio
import json

import openai
import pytest
from websockets.asyncio.client import connect

CHAT = {"model": "scripted", "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 20}
USAGE = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}


def whole(text="Hi.", **more):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "text": text,
        "finish_reason": "stop",
    }
    return {"id": "1", "choices": [choice], "usage": USAGE, **more}


def events(*texts, usage=True):
    chunks = [{"choices": [{"delta": {"content": each}}]} for each in texts]
    end = [{"choices": [{"delta": {}, "finish_reason": "stop"}]}, {"choices": [], "usage": USAGE}]
    return [*chunks, *end[: 1 + usage], "[DONE]"]


@pytest.fixture
async def official(node):
    async with openai.AsyncOpenAI(
        base_url=f"{node.url}/v1", api_key=node.key(), max_retries=0
    ) as client:
        yield client


async def test_the_official_client_works_unchanged(official, model):
    model.embed = lambda text: [len(text), 0.5]
    model.will_reply(body=whole(extra={"a": 1})), model.will_reply(body=whole("pass"))

    listed = (await official.models.list()).data
    answer = await official.chat.completions.create(**CHAT, extra_body={"top_k": 3})
    completion = await official.completions.create(model="scripted", prompt="def", max_tokens=5)
    vectors = await official.embeddings.create(model="e", input=["abc"])

    assert [(each.id, each.max_model_len) for each in listed] == [("scripted", 8000)]
    assert (await official.models.retrieve("scripted")).id == "scripted"
    assert (answer.choices[0].message.content, answer.usage.total_tokens, answer.extra) == (
        "Hi.",
        10,
        {"a": 1},
    )
    assert model.requests[0].items() >= (CHAT | {"top_k": 3}).items()
    assert (completion.choices[0].text, vectors.data[0].embedding) == ("pass", [3, 0.5])
    assert not any(official.api_key in str(each) for each in model.headers)


async def test_streams_carry_tool_calls_and_usage_only_if_asked(official, model):
    async def stream(**more):
        return [
            each
            async for each in await official.chat.completions.create(**CHAT, stream=True, **more)
        ]

    model.will_reply(events=events("a", "😀")), model.will_reply(events=events("b"))
    model.will_call("read_file", path="a.py")

    plain, counted = await stream(), await stream(stream_options={"include_usage": True})
    calling = await stream(tools=[{"type": "function", "function": {"name": "read_file"}}])

    assert [each.choices[0].delta.content for each in plain] == ["a", "😀", None]
    assert counted[-1].usage.total_tokens == 10
    calls = [call.function for each in calling for call in each.choices[0].delta.tool_calls or ()]
    assert (calls[0].name, "".join(each.arguments or "" for each in calls)) == (
        "read_file",
        '{"path": "a.py"}',
    )


async def test_an_editor_works_through_it(node, model, new_editor):
    editor = await new_editor().start(settings={"model_url": node.url, "api_key": node.key()})
    editor.open("a.py", "$0a = 1$0\n")
    model.will_write("a = 2")

    await editor.accept(await editor.edit())

    assert editor.text == "a = 2\n"
    assert "cache_salt" in model.requests[-1]


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize(
    "first", ['{"choices": [{"delta": {"role": "assistant"}}]}', {"choices": [{"text": "a"}]}]
)
async def test_a_caller_who_hangs_up_frees_the_model_and_their_place(
    new_node, model, first, streams
):
    node = await new_node(tiers={"one": {"concurrency": 1}})
    client = node.client(tier="one")
    model.will_pause_while_writing("")
    model.scripts[0].events = [first]
    asking = asyncio.create_task(
        client.post("/v1/chat/completions", json=CHAT | {"stream": streams})
    )
    await asyncio.to_thread(model.asked.wait, 60)
    assert (await client.post("/v1/chat/completions", json=CHAT)).status_code == 429

    asking.cancel()

    assert await asyncio.to_thread(model.hung_up.wait, 60)
    await client.get("/v1/usage")
    model.will_reply(body=whole())
    assert (await client.post("/v1/chat/completions", json=CHAT)).status_code == 200


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"{", 400),
        (b"[]", 400),
        (b"\xff\xfe\xfd", 400),
        (b"[" * 100_000, 400),
        (b'{"messages": []}', 400),
        (b'{"messages": "hi"}', 400),
        (b'{"messages": [{"role": "user"}], "stream": "yes"}', 400),
        (b'{"messages": [{"role": "user"}], "temperature": NaN}', 400),
        (b" " * 1_100_000, 413),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_a_bad_request_gets_openais_error_and_reaches_no_model(
    new_node, model, content, status
):
    node = await new_node(request_megabytes=1)

    refused = await node.client().post("/v1/chat/completions", content=content)
    stranger = await node.client(key="nope").post("/v1/chat/completions", content=content)

    assert (refused.status_code, refused.json()["error"]["type"]) == (
        status,
        "invalid_request_error",
    )
    assert (stranger.status_code, stranger.json()["error"]["code"]) == (401, "invalid_api_key")
    assert not model.requests


@pytest.mark.parametrize("path", ["/v1/completions", "/v1/keys"])
async def test_a_body_of_unstated_length_is_bounded_too(new_node, path):
    async def endless():
        for _ in range(20):
            yield b" " * 100_000

    node = await new_node(request_megabytes=1)

    assert (await node.client().post(path, content=endless())).status_code == 413


async def test_the_models_own_refusals_keep_their_meaning(official, model):
    with pytest.raises(openai.BadRequestError, match="maximum context length"):
        await official.chat.completions.create(**CHAT | {"max_tokens": 9000}, stream=True)
    model.will_reply(status=429, headers={"Retry-After": "7"})
    with pytest.raises(openai.RateLimitError) as busy:
        await official.chat.completions.create(**CHAT)
    assert busy.value.response.headers["Retry-After"] == "7"
    model.will_reply("Half an ans", finish=None)
    with pytest.raises(openai.APIError, match="broke off"):
        [each async for each in await official.chat.completions.create(**CHAT, stream=True)]
    model.will_reply(events=[{"error": {"message": "Too long.", "code": 400}}])
    with pytest.raises(openai.BadRequestError, match="Too long"):
        await official.chat.completions.create(**CHAT, stream=True)
    model.will_reply(body=whole("It cannot stream."))
    [only] = [each async for each in await official.chat.completions.create(**CHAT, stream=True)]
    assert only.choices[0].delta.content == "It cannot stream."
    model.key = "the upstream's own"
    with pytest.raises(openai.InternalServerError, match="TACIT_API_KEY"):
        await official.models.list()
    with pytest.raises(openai.InternalServerError, match="TACIT_API_KEY"):
        await official.chat.completions.create(**CHAT)


@pytest.mark.parametrize("shares", [False, True])
async def test_a_users_answers_and_prefixes_are_cached_for_them_alone(
    new_node, model, request, shares
):
    node = await new_node(redis_url=request.getfixturevalue("redis").url if shares else None)
    ann, anns_other, bob = node.client("ann"), node.client("ann"), node.client("bob")

    async def ask(client, headers=None, **more):
        model.scripts.clear(), model.will_reply(events=events(f"answer {len(model.requests)}"))
        body = CHAT | {"temperature": 0, "stream": True} | more
        text = (await client.post("/v1/chat/completions", json=body, headers=headers)).text
        assert text.endswith("[DONE]\n\n")
        return int(text.partition("answer ")[2][0])

    assert [await ask(ann), await ask(anns_other), await ask(bob)] == [0, 0, 1]
    assert [await ask(ann, temperature=0.5), await ask(ann, temperature=0.5)] == [2, 3]
    assert await ask(ann, {"Cache-Control": "No-Cache"}) == 4
    await ask(bob, cache_salt=model.requests[0]["cache_salt"])
    salts = [each["cache_salt"] for each in model.requests]
    assert salts[0] == salts[2] not in (salts[1], salts[5])


@pytest.mark.parametrize(
    "fault",
    [
        {"text": "Half an ans", "finish": None},
        {"text": "Half an ans", "finish": "abort"},
        {"events": [events("Half")[0], "[DONE]"]},
        {"events": [events("Half")[0], '{"choices": [', *events()]},
        {"events": [{"choices": [{"index": 1, "delta": {"content": "Half"}}]}, *events()]},
        {"body": {"id": "1"}},
    ],
    ids=range(6),
)
async def test_an_answer_that_broke_off_is_not_cached(node, model, fault):
    client, body = node.client(), CHAT | {"temperature": 0, "stream": True}
    model.will_reply(**fault), model.will_reply("Whole")

    await client.post("/v1/chat/completions", json=body)

    assert "Whole" in (await client.post("/v1/chat/completions", json=body)).text


async def test_chat_over_a_websocket_with_cancel(node, model):
    url = f"{node.url.replace('http', 'ws')}/v1/chat/ws"
    async with connect(url, proxy=None) as socket:

        async def say(**message):
            await socket.send(json.dumps(message))
            return await hear()

        async def hear():
            return json.loads(await socket.recv())

        assert (await say(key=node.key()))["type"] == "ready"
        assert (await say(type="chat", id="x", request={}))["error"]["code"] == "bad_request"
        model.will_pause_while_writing("slow"), model.will_reply(events=events("quick"))
        assert (await say(type="chat", id="slow", request=CHAT))["type"] == "chunk"
        first = await say(type="chat", id="quick", request=CHAT)
        assert (first["id"], first["chunk"]["choices"][0]["delta"]["content"]) == ("quick", "quick")
        assert [(await hear())["type"] for _ in range(2)] == ["chunk", "done"]
        model.will_reply(events=[events("a")[0], {"error": {"message": "No memory."}}, "[DONE]"])
        assert (await say(type="chat", id="broken", request=CHAT))["type"] == "chunk"
        assert "No memory" in (await hear())["error"]["message"]
        assert await say(type="cancel", id="slow") == {"type": "cancelled", "id": "slow"}
        assert await asyncio.to_thread(model.hung_up.wait, 60)
    async with connect(url, proxy=None) as socket:
        assert (await say(type="chat", id="x", request=CHAT))["error"]["code"] == "invalid_api_key"


async def test_use_is_counted_without_its_content(node, model):
    ann, bob, admin = node.client("ann"), node.client("bob"), node.client("root", scopes=["admin"])
    model.will_reply(events=events("a")), model.will_reply(body=whole()), model.will_call("grep")
    await ann.post("/v1/chat/completions", json=CHAT | {"stream": True})
    await ann.post("/v1/chat/completions", json=CHAT)
    await bob.post("/v1/chat/completions", json=CHAT | {"stream": True, "tools": [{}]})
    await ann.get("/v1/anything-at-all")

    own, everyones = [(await each.get("/v1/usage")).json() for each in (ann, admin)]
    metrics = (await bob.get("/metrics")).text

    assert [
        sum(each[name] for each in own)
        for name in ("requests", "streams", "prompt_tokens", "completion_tokens")
    ] == [2, 1, 14, 6]
    assert {each["user"] for each in everyones} == {"ann", "bob"}
    for line in (
        'tacit_requests_total{route="/v1/chat/completions",status="200"} 3.0',
        'tacit_requests_total{route="other",status="404"} 1.0',
        'tacit_first_token_seconds_count{route="/v1/chat/completions"} 2.0',
        "tacit_tool_calls_total 1.0",
    ):
        assert line in metrics
    stranger = node.client(key="nope")
    assert [
        (await stranger.get(each)).status_code for each in ("/metrics", "/health", "/ready")
    ] == [401, 200, 200]
