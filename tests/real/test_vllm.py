"""Against a real vLLM: `make test-vllm URL=...`, with VLLM_API_KEY if it has a key."""

import asyncio
import os
import re
from contextlib import aclosing

import httpx
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Model, count_prompt
from tacit_ls.settings.sources import load_settings
from tacit_ls.settings.url import normalise_url
from tests.support.editor import Refused

pytestmark = [pytest.mark.vllm, pytest.mark.timeout(600)]


@pytest.fixture(autouse=True)
def settings(monkeypatch):
    monkeypatch.setenv("TACIT_MODEL_URL", os.environ["VLLM_URL"])
    monkeypatch.setenv("TACIT_API_KEY", os.environ.get("VLLM_API_KEY", ""))
    monkeypatch.setenv("TACIT_TIMEOUT", "300")
    return load_settings(Home.find(), None).settings


@pytest.fixture
async def client(settings):
    async with aclosing(ModelClient(settings, Home.find())) as client:
        yield client


def direct():
    headers = {"Authorization": f"Bearer {os.environ.get('VLLM_API_KEY', 'none')}"}
    url = normalise_url(os.environ["VLLM_URL"]).removesuffix("/v1")
    return httpx.AsyncClient(base_url=url, headers=headers, timeout=60)


async def metric(name):
    async with direct() as http:
        text = (await http.get("/metrics")).text
    return sum(map(float, re.findall(rf"^vllm:{name}\S* (\S+)", text, re.MULTILINE)))


async def until_idle():
    async with asyncio.timeout(20):
        while await metric("num_requests_running"):
            pass


def say(client, model, text, max_tokens):
    return client.chat(
        model,
        [{"role": "user", "content": text}],
        max_tokens=max_tokens,
        temperature=0,
        on_text=print,
    )


async def test_an_edit_goes_through_and_is_remembered(new_editor, edit_for_real, observations):
    editor = await new_editor().start()

    await edit_for_real(editor)

    assert observations()[-1]["model"] == (await editor.command("tacit.status"))["model"]


def test_setup_and_doctor_accept_it(tacit):
    assert [tacit(command).returncode for command in ("setup", "doctor")] == [0, 0]


async def test_the_token_limit_is_told_from_a_whole_reply(client):
    model = await client.model(Listener())

    assert model.server == "vllm"
    assert (await say(client, model, "Count to a hundred.", 3)).finish == "length"


async def test_its_refusals_are_recognised(client):
    model = await client.model(Listener())
    for request, code in [
        (say(client, Model("no-such-model", 99), "Hello", 3), "unknown_model"),
        (say(client, model, "word " * model.window, 3), "too_long"),
        (say(client, model, "Hello", model.window + 1), "too_long"),
    ]:
        with pytest.raises(TacitError) as error:
            await request
        assert error.value.code == code


@pytest.mark.parametrize(
    "text", ["# 计算订单的总金额\n", "x[1] = f(22, 333)\n", "aB3dE9fGh1Jk+/zQ", "😀", "\t\tif a:\n"]
)
async def test_our_token_count_is_never_below_the_tokenizers(text):
    messages = [{"role": "user", "content": text * 50}]

    async with direct() as http:
        counted = (await http.post("/tokenize", json={"messages": messages})).json()["count"]

    assert count_prompt(messages) >= counted


async def test_a_cancelled_request_stops_generating(new_editor):
    finished = await metric("request_success_total")
    editor = await new_editor().start()
    request = editor.chat("Write a very long story about a lighthouse.", token="t")
    await editor.until(lambda: len(editor.sent("tacit/delta")) > 3)

    editor.notify("$/cancelRequest", {"id": request.id})

    with pytest.raises(Refused, match="cancel"):
        await request
    await until_idle()
    assert await metric('request_success_total{[^}]*"(?:stop|length)"') <= finished
