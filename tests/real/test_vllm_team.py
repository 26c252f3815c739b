"""`tacit serve` in front of a real vLLM, which nothing else may use: its metrics are read."""

import asyncio
import os
import subprocess
import sys

import openai
import pytest

from tests.real.test_vllm import metric, until_idle
from tests.support.servers import NodeProcess

pytestmark = [pytest.mark.vllm, pytest.mark.timeout(600)]

STORY = [{"role": "user", "content": "Write a very long story about a lighthouse."}]


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    variables = {
        "TACIT_HOME": str(tmp_path_factory.mktemp("node")),
        "TACIT_MODEL_URL": os.environ["VLLM_URL"],
        "TACIT_API_KEY": os.environ.get("VLLM_API_KEY", ""),
    }
    with pytest.MonkeyPatch.context() as patch:
        # This comes before the fixture that hides the developer's own, such as a database.
        for name in [name for name in os.environ if name.startswith("TACIT_")]:
            patch.delenv(name)
        creating = [sys.executable, "-m", "tacit_ls", "keys", "create"]
        keys = {
            name: subprocess.check_output([*creating, name], env=os.environ | variables, text=True)
            for name in ("ann", "bob")
        }
        node = NodeProcess(**variables).start()
    node.keys = {name: key.strip() for name, key in keys.items()}
    yield node
    node.stop()


@pytest.fixture
async def official(node):
    async with openai.AsyncOpenAI(
        base_url=f"{node.url}/v1", api_key=node.keys["ann"], max_retries=0
    ) as client:
        yield client


@pytest.fixture
async def name(official):
    return (await official.models.list()).data[0].id


@pytest.fixture
async def editor(node, new_editor, monkeypatch):
    monkeypatch.setenv("TACIT_MODEL_URL", node.url)
    monkeypatch.setenv("TACIT_API_KEY", node.keys["ann"])
    monkeypatch.setenv("TACIT_TIMEOUT", "300")
    monkeypatch.setenv("TACIT_AGENT_STEPS", "2")
    return await new_editor().start()


async def test_the_official_client_chats_streams_and_completes(official, name):
    asked = {"model": name, "max_tokens": 4}

    whole = await official.chat.completions.create(messages=STORY, **asked)
    assert whole.choices[0].message.content
    assert (whole.choices[0].finish_reason, whole.usage.completion_tokens) == ("length", 4)

    *chunks, last = [
        each
        async for each in await official.chat.completions.create(
            messages=STORY, stream=True, stream_options={"include_usage": True}, **asked
        )
    ]
    assert "".join(each.choices[0].delta.content or "" for each in chunks)
    assert (last.choices, last.usage.total_tokens) == ([], whole.usage.total_tokens)

    # Usage is always asked of vLLM, and a caller who did not ask must not get its empty chunk.
    stream = await official.completions.create(prompt="1, 2, 3,", stream=True, **asked)
    assert "".join([each.choices[0].text async for each in stream])
    assert (await official.completions.create(prompt="1, 2, 3,", **asked)).choices[0].text


async def test_vllms_refusals_reach_the_caller(official, name):
    with pytest.raises(openai.BadRequestError, match="token"):
        await official.chat.completions.create(model=name, messages=STORY, max_tokens=5_000_000)
    with pytest.raises(openai.NotFoundError):
        await official.chat.completions.create(model="no-such-model", messages=STORY)


async def test_vllms_prefix_cache_keeps_members_apart(node, official, name):
    prompt = f"{node.url} " + "one two three four " * 40

    async def hits(member, **more):
        before = await metric("prefix_cache_hits_total")
        await official.with_options(api_key=node.keys[member]).completions.create(
            model=name, prompt=prompt, max_tokens=1, extra_body=more
        )
        return await metric("prefix_cache_hits_total") - before

    assert await hits("ann") == 0
    assert await hits("ann", priority=5) > 0
    assert await hits("bob") == 0
    assert await hits("ann", cache_salt="another") == 0


@pytest.mark.parametrize("streams", [True, False])
async def test_a_caller_who_hangs_up_stops_vllm(official, name, streams):
    before = await metric("generation_tokens_total")
    asking = official.chat.completions.create(
        model=name, messages=STORY, max_tokens=1000, stream=streams, extra_body={"ignore_eos": True}
    )
    request = asyncio.ensure_future(asking)
    while await metric("generation_tokens_total") < before + 2:
        assert not (request.done() and request.exception())

    if streams:
        await (await request).close()
    else:
        request.cancel()

    await until_idle()
    assert await metric("generation_tokens_total") < before + 1000


async def test_an_editors_edit_goes_through_it(editor, edit_for_real):
    await edit_for_real(editor)


async def test_an_agents_turn_gets_as_far_as_a_reply(editor, write, observations):
    write("rate.py", "RATE = 2\n")

    answer = await editor.chat("/agent Say hello in one word. Change nothing.")

    assert answer["reply"].strip()
    assert "task_complete" in [each["kind"] for each in observations()]
