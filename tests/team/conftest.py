"""`node` is the team server on a real port, in this process, in front of the scripted `model`."""

import asyncio
import contextlib

import httpx
import pytest

from tacit_ls.gateway.serving import Server, listen
from tacit_ls.home import Home
from tacit_ls.memory.team.database import Database
from tacit_ls.settings.server import ServerSettings
from tacit_ls.settings.sources import load_settings
from tacit_ls.team.keys import NewKey, create_key
from tacit_ls.team.team import Team
from tests.support.servers import Postgres, Redis


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    server = Postgres(tmp_path_factory.mktemp("postgres") / "data").start()
    yield server
    server.stop()


@pytest.fixture
def redis():
    server = Redis().start()
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """A test that takes this, or `database`, runs on both."""
    return (
        request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    )


@pytest.fixture
def database(database_url):
    with contextlib.closing(Database(database_url, Home.find().team_file)) as database:
        yield database


class Node:
    def __init__(self, team, url, stack):
        self.team, self.url, self._stack = team, url, stack

    def key(self, name="dev", **more):
        return create_key(
            self.team.people, NewKey(name=name, **more), self.team.settings.tiers, None
        )[0]

    def client(self, name="dev", *, key=None, **more):
        """An httpx client with a new key of that user's."""
        headers = {"Authorization": f"Bearer {key or self.key(name, **more)}"}
        client = httpx.AsyncClient(
            base_url=self.url, headers=headers, timeout=60, trust_env=False, verify=False
        )
        self._stack.push_async_callback(client.aclose)
        return client


@pytest.fixture
async def new_node(model):
    """Takes the server's settings."""
    stack = contextlib.AsyncExitStack()

    async def new_node(**values):
        home = Home.find()
        team = Team(home, ServerSettings(**values), load_settings(home, None).settings)
        await stack.enter_async_context(team.at_work())
        server, (listening, url) = Server(team), listen("127.0.0.1", 0)
        server.capture_signals = contextlib.nullcontext
        serving = asyncio.create_task(server.serve([listening]))

        async def stop():
            server.should_exit = True
            await serving

        stack.push_async_callback(stop)
        return Node(team, url, stack)

    async with stack:
        yield new_node


@pytest.fixture
async def node(new_node):
    return await new_node()
