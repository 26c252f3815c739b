import asyncio
from contextlib import closing

import pytest

from tests.support.faulty_server import FaultyServer, event, head, repeats
from tests.support.model_server import ModelServer
from tests.team.test_api import CHAT, events, whole

STREAM = CHAT | {"stream": True}
ROLE = {"choices": [{"delta": {"role": "assistant", "content": ""}}]}


@pytest.fixture
def pool(model):
    servers = [model, ModelServer(), ModelServer()]
    yield servers
    for each in servers[1:]:
        each.close()


@pytest.fixture
async def client(new_node, pool):
    return (await new_node(upstreams=[each.url for each in pool], health_seconds=0.05)).client()


async def who_answers(client, pool, **more):
    for number, each in enumerate(pool):
        each.scripts.clear(), each.will_reply(body=whole(str(number)))
    answer = await client.post("/v1/chat/completions", json=CHAT | more)
    return int(answer.json()["choices"][0]["text"])


async def test_one_prefix_goes_to_one_upstream_and_only_a_lost_ones_share_moves(client, pool):
    async def places(question):
        return [
            await who_answers(
                client,
                pool,
                messages=[
                    {"role": "system", "content": f"{number} rules " * 50},
                    {"role": "user", "content": question},
                ],
            )
            for number in range(30)
        ]

    first = await places("one")
    assert len({*first}) > 1
    assert await places("another") == first

    pool[lost := first[0]].key = "changed"
    later = await places("one")

    assert lost not in later
    assert all(now == then for now, then in zip(later, first, strict=True) if then != lost)
    pool[lost].key = None
    while (await client.get("/ready")).json()["upstreams"] < 3:
        pass
    assert await places("one") == first


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 500},
        {"status": 429},
        {"body": "<html>"},
        {"events": [ROLE]},
        {"events": [ROLE, {"error": {"message": "No."}}]},
        None,
    ],
    ids=str,
)
async def test_a_failure_before_the_first_token_is_taken_over(client, pool, fault):
    usual = pool[await who_answers(client, pool)]
    for each in pool:
        each.scripts.clear()
        each.will_reply(
            **(fault if each is usual and fault else {"events": [ROLE, *events("fine")]})
        )
    if fault is None:
        usual.close()

    text = (await client.post("/v1/chat/completions", json=STREAM)).text

    assert (text.count("assistant"), text.count("fine"), "error" in text) == (1, 1, False)


async def test_a_failure_after_it_is_told_and_not_run_again(client, pool):
    for each in pool:
        each.will_reply("Half", finish=None)

    text = (await client.post("/v1/chat/completions", json=STREAM)).text

    assert text.count("Half") == sum(len(each.requests) for each in pool) == 1
    assert "upstream_failed" in text
    assert "[DONE]" not in text


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        (repeats(b"HTTP/1.1 200 OK\r\nServer: ", b"x"), 504),
        (repeats(head(kind="application/json"), b" "), 504),
        (repeats(head(), b": ping\n\n"), 504),
        (repeats(head() + event({"content": "Half"}), b": ping\n\n"), 200),
    ],
)
async def test_an_upstream_that_only_drips_counts_as_silent(new_node, fault, status):
    with closing(FaultyServer()) as upstream:
        node = await new_node(upstreams=[upstream.url], upstream_seconds=0.5)
        upstream.on_asking = fault

        answer = await asyncio.wait_for(node.client().post("/v1/chat/completions", json=STREAM), 10)

    assert answer.status_code == status
    assert "upstream_silent" in answer.text


async def test_a_model_is_asked_where_it_is_served(client, pool):
    pool[2].cards = [
        {"id": "scripted", "max_model_len": 4000},
        {"id": "adapter", "parent": "scripted"},
    ]

    listed = (await client.get("/v1/models")).json()["data"]

    assert [(each["id"], each.get("max_model_len")) for each in listed] == [
        ("scripted", 4000),
        ("adapter", None),
    ]
    for text in "abcde":
        assert (
            await who_answers(
                client, pool, model="adapter", messages=[{"role": "user", "content": text}]
            )
            == 2
        )


async def test_completions_go_ahead_of_chat_and_chat_ahead_of_tasks(node, model):
    client = node.client()
    for path, body in [
        ("completions", {"prompt": "a", "max_tokens": 64}),
        ("chat/completions", CHAT | {"priority": -9}),
        ("chat/completions", CHAT | {"tools": [{}]}),
    ]:
        model.will_reply(body=whole())
        await client.post(f"/v1/{path}", json=body)

    assert [each["priority"] for each in model.requests] == [0, 1, 2]


async def test_with_no_upstream_it_says_so_and_serves_the_rest(node, model):
    client = node.client()
    model.close()

    listing, asking = (
        await client.get("/v1/models"),
        await client.post("/v1/chat/completions", json=CHAT),
    )

    assert (listing.status_code, asking.status_code, asking.headers["Retry-After"]) == (
        503,
        503,
        "5",
    )
    assert [(await client.get(each)).status_code for each in ("/ready", "/health", "/v1/keys")] == [
        503,
        200,
        200,
    ]
