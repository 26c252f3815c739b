"""A team server, for lessons or for voice, that never comes to the end of its answer."""

import asyncio
from contextlib import closing

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.model.team import TeamServer
from tacit_ls.model.voice import Speech
from tacit_ls.model.voice_client import VoiceClient
from tacit_ls.settings.schema import Settings
from tests.support.faulty_server import FaultyServer, floods, head, repeats, sends

JSON = head(kind="application/json")
DRIPS_HEADERS, DRIPS_A_BODY = repeats(b"HTTP/1.1 200 OK\r\nServer: ", b"x"), repeats(JSON, b" ")


@pytest.fixture
def server():
    with closing(FaultyServer()) as server:
        yield server


async def failure_of(client, request):
    try:
        with pytest.raises(TacitError) as failure:
            await asyncio.wait_for(request, 20)
    finally:
        await client.close()
    return failure.value.code


@pytest.mark.parametrize(
    ("fault", "timeout", "code"),
    [
        (DRIPS_HEADERS, 0.2, "team_unreachable"),
        (DRIPS_A_BODY, 0.2, "team_unreachable"),
        (floods(JSON, b" "), 60, "too_large"),
        (sends(JSON, b"[" * 100_000), 60, "no_team"),
    ],
)
async def test_a_call_to_the_team_server_ends(server, fault, timeout, code):
    server.on_listing = fault
    team = TeamServer(Settings(team_url=server.url, timeout=timeout), Home.find())

    assert await failure_of(team, team.ask("GET", "me")) == code


@pytest.mark.parametrize("fault", [DRIPS_HEADERS, DRIPS_A_BODY])
async def test_a_call_for_speech_ends(server, fault):
    server.on_asking = fault
    voice = VoiceClient(Settings(model_url=server.url, timeout=0.2))

    assert await failure_of(voice, voice.speak(Speech(input="Hello."))) == "model_silent"
