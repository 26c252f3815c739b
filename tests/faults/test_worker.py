"""The embedded model's worker is killed, and the user only has to ask again, if that."""

import asyncio
from contextlib import aclosing, suppress

import psutil
import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.model.client import ModelClient
from tacit_ls.settings.schema import Settings
from tests.extensions.test_mcp import has_ended, until
from tests.support.fuzzing import IS_LONG
from tests.support.tiny_model import make_tiny_model

HELLO = [{"role": "user", "content": "Hello"}]


def workers(home):
    """Those that this test started."""
    found = []
    for each in psutil.Process().children():
        with suppress(psutil.Error):
            found += [each] * any(f"--rendezvous={home}" in word for word in each.cmdline())
    return found


@pytest.fixture
def kill(home):
    def kill(*_):
        for each in workers(home):
            each.kill()

    yield kill
    kill()


def client_for(folder):
    return aclosing(ModelClient(Settings(model=str(folder), device="cpu"), Home.find()))


def on_loading(act):
    return Listener(progress=lambda words, _: "Loading" in words and act())


async def test_a_worker_that_is_killed_at_each_start_is_given_up_on(home, tmp_path, kill):
    async with client_for(tmp_path) as client:
        asking = asyncio.create_task(client.model(on_loading(kill)))
        await until(lambda: workers(home))
        kill()

        with pytest.raises(TacitError, match="more memory"):
            await asking
        assert workers(home) == []


async def test_a_worker_that_is_killed_at_any_moment_is_started_again(home, tmp_path, kill):
    async def ask(tokens=3, on_text=len):
        model = await client.model(Listener())
        return await client.chat(model, HELLO, max_tokens=tokens, temperature=0, on_text=on_text)

    async with client_for(make_tiny_model(tmp_path / "tiny")) as client:
        kills = [kill]
        await client.model(on_loading(lambda: kills and kills.pop()()))

        assert (await ask(4000, on_text=kill)).finish is None
        assert (await ask()).text

        [idle] = workers(home)
        kill()
        await until(lambda: has_ended(idle.pid))
        assert await client.peek() is None
        assert (await ask()).text

        connection = await client._connection()
        kill()
        with pytest.raises(TacitError, match=r"embedded model stopped\. Ask again"):
            await connection.json("models")


# Four processes import torch, so it is left to `make fuzz`.
test_a_worker_that_is_killed_at_any_moment_is_started_again.__test__ = IS_LONG
