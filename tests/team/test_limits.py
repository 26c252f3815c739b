import asyncio
from collections import Counter

import pytest

from tacit_ls.settings.server import Tier
from tacit_ls.team import limits
from tacit_ls.team.limits import Limits
from tacit_ls.team.refusals import Busy
from tacit_ls.team.sharing import Shared
from tests.team.test_api import CHAT, whole


@pytest.fixture(params=["in one process", "across nodes"])
async def nodes(request):
    """Two of them, or without Redis the same one twice."""
    url = request.getfixturevalue("redis").url if request.param == "across nodes" else None
    shared = [Shared(url), Shared(url)]
    yield [Limits(each) for each in shared] if url else [Limits(shared[0])] * 2
    for each in shared:
        await each.close()


async def admitted(nodes, tier, tokens=1, user="ann", tries=40):
    asking = (nodes[number % 2].admit(user, tier, tokens) for number in range(tries))
    results = await asyncio.gather(*asking, return_exceptions=True)
    assert all(1 <= each.retry_after <= 60 for each in results if isinstance(each, Exception))
    return [
        (nodes[number % 2], each)
        for number, each in enumerate(results)
        if not isinstance(each, Busy)
    ]


@pytest.mark.parametrize(
    "limit", [{"requests_per_minute": 7}, {"tokens_per_minute": 750}, {"concurrency": 7}]
)
async def test_a_limit_is_exact_and_each_users_own(nodes, limit):
    assert len(await admitted(nodes, Tier(**limit), 100)) == 7
    assert len(await admitted(nodes, Tier(**limit), 100, "bob")) == 7


async def test_settling_frees_a_place_and_what_was_not_used(nodes):
    tier = Tier(tokens_per_minute=1000, concurrency=2)
    for node, each in await admitted(nodes, tier, 500):
        await node.settle(each, 300)

    assert len(await admitted(nodes, tier, 401)) == 0
    assert len(await admitted(nodes, tier, 400)) == 1


async def test_a_new_minute_comes_and_takes_even_a_request_above_the_whole_limit(
    nodes, monkeypatch
):
    monkeypatch.setattr(limits, "_MINUTE_MS", 100)
    tier = Tier(tokens_per_minute=10)

    for _ in range(2):
        while not await admitted(nodes, tier, 5000, tries=1):
            pass


async def test_the_places_of_a_dead_node_come_free(redis, monkeypatch):
    monkeypatch.setattr(limits, "_LEASE_MS", 1000)
    shared, tier = Shared(redis.url), Tier(concurrency=1)
    await Limits(shared).admit("ann", tier, 1)

    while not await admitted([Limits(shared)], tier, tries=1):
        pass
    await shared.close()


async def test_without_redis_each_node_keeps_the_limits_by_itself(new_node, model, redis):
    node = await new_node(redis_url=redis.url, tiers={"few": {"requests_per_minute": 4}})
    client = node.client(tier="few")

    async def ask():
        model.will_reply(body=whole())
        return await client.post("/v1/chat/completions", json=CHAT | {"temperature": 0})

    await ask(), redis.stop()
    answers = [await ask() for _ in range(5)]

    assert Counter(each.status_code for each in answers) == {200: 3, 429: 2}
    assert answers[-1].json()["error"]["type"] == "rate_limit_error"
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 60
    assert (await client.get("/ready")).json().items() >= {"ready": True, "redis": False}.items()
