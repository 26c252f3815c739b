"""Real `tacit serve` processes."""

import asyncio
import itertools
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import psutil
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from tests.support.servers import NodeProcess, Postgres
from tests.team.test_api import CHAT, whole

REPOSITORY = "git.example/shop/cart"


@pytest.fixture
async def start(model):
    nodes = []

    async def start(count=1, **variables):
        nodes.extend(new := [NodeProcess(**variables) for _ in range(count)])
        return await asyncio.gather(*(asyncio.to_thread(each.start) for each in new))

    yield start
    for each in nodes:
        each.stop(signal.SIGKILL)


@pytest.fixture
async def http(tacit):
    async with httpx.AsyncClient(timeout=60, trust_env=False, verify=False) as client:

        def sign_in(*options):
            client.headers["Authorization"] = (
                f"Bearer {tacit('keys', 'create', 'ann', *options).stdout.strip()}"
            )

        client.sign_in = sign_in
        yield client


@pytest.fixture
def on_postgres(postgres, monkeypatch):
    monkeypatch.setenv("TACIT_DATABASE_URL", postgres.new_database())


@pytest.mark.timeout(300)
async def test_no_acknowledged_write_is_lost_when_a_node_is_killed(
    start, http, on_postgres, redis, tmp_path
):
    doomed, survivor = await start(2, TACIT_REDIS_URL=redis.url, TACIT_HOME=str(tmp_path / "node"))
    http.sign_in("--scope", "admin")
    numbers, acknowledged, failures, enough = (
        itertools.count(),
        {doomed: [], survivor: []},
        [],
        asyncio.Event(),
    )

    async def write(node):
        text = f"Convention number {next(numbers)} holds here"
        path, body = (
            ("keys", {"name": "bob", "label": text})
            if len(acknowledged[node]) % 2
            else ("lessons", {"repository": REPOSITORY, "lesson": {"note": text}})
        )
        (await http.post(f"{node.url}/v1/{path}", json=body)).raise_for_status()
        acknowledged[node].append(text)

    async def keep_writing(node):
        try:
            while not failures or len(acknowledged[survivor]) < failures[0] + 20:
                await write(node)
                if len(acknowledged[doomed]) >= 30:
                    enough.set()
        except httpx.TransportError:
            assert node is doomed
            failures.append(len(acknowledged[survivor]))

    async with asyncio.TaskGroup() as writers:
        for node in (doomed, survivor) * 4:
            writers.create_task(keep_writing(node))
        await enough.wait()
        doomed.process.kill()

    paths = ("keys", f"lessons?repository={REPOSITORY}&most=500")
    stored = "".join([(await http.get(f"{survivor.url}/v1/{each}")).text for each in paths])
    assert [text for each in acknowledged.values() for text in each if text not in stored] == []
    assert not (tmp_path / "node/team.db").exists()


async def test_it_listens_on_loopback_drains_and_logs_no_prompt(start, http, model):
    [node] = await start()
    http.sign_in()
    url, gate = f"{node.url}/v1/chat/completions", model.will_pause_while_writing("a long answer")
    assert {each.laddr.ip for each in psutil.Process(node.process.pid).net_connections()} == {
        "127.0.0.1"
    }

    async with http.stream("POST", url, json=CHAT | {"stream": True}) as streaming:
        node.process.terminate()
        while (await http.get(f"{node.url}/ready")).status_code == 200:
            pass
        assert (await http.post(url, json=CHAT)).json()["error"]["code"] == "draining"
        with pytest.raises(InvalidStatus, match="503"):
            await connect(f"{node.url.replace('http', 'ws')}/v1/chat/ws", proxy=None)
        gate.set()
        assert (await streaming.aread()).endswith(b"[DONE]\n\n")

    assert await asyncio.to_thread(node.process.wait, 60) == node.stop() == 0
    [line] = [each for each in map(json.loads, node.lines) if each.get("status") == 200]
    assert (
        line["trace"]
        == streaming.headers["X-Request-Id"]
        == model.headers[model.paths.index("/v1/chat/completions")]["X-Request-Id"]
    )
    assert not any(
        text in "".join(node.lines)
        for text in ("Hello", "long ans", http.headers["Authorization"][-30:])
    )


async def test_with_the_database_down_only_a_key_just_seen_gets_in(new_node, model, tmp_path):
    postgres = (await asyncio.to_thread(Postgres, tmp_path / "data")).start()
    try:
        node = await new_node(database_url=postgres.new_database())
        seen, unseen, made_up = node.client(), node.client(), node.client(key="tacit_made_up")
        await seen.get("/v1/me")
        postgres.stop()
        model.will_reply(body=whole())

        assert (await seen.get("/ready")).json()["database"] is False
        asked = [
            await each.post("/v1/chat/completions", json=CHAT) for each in (unseen, made_up, seen)
        ]
        assert [each.status_code for each in asked] == [503, 503, 200]
        assert (await seen.post("/v1/keys", json={})).status_code == 503
        postgres.start()
        while (usage := await unseen.get("/v1/usage")).status_code != 200 or not usage.json():
            pass
        assert usage.json()[0]["requests"] == 1
    finally:
        postgres.stop()


async def test_a_frozen_database_hangs_no_request(node, model, monkeypatch):
    client, thawed = node.client(), threading.Event()
    await client.get("/v1/me")
    monkeypatch.setattr("tacit_ls.team.access._FRESH_SECONDS", 0)
    monkeypatch.setattr("tacit_ls.team.access._KNOWN_SECONDS", 0.05)
    monkeypatch.setattr("tacit_ls.team.team._READY_SECONDS", 0.05)
    monkeypatch.setattr(node.team.people, "key_with", lambda _: thawed.wait(60))
    monkeypatch.setattr(node.team.database, "check", lambda: thawed.wait(60))
    model.will_reply(body=whole())

    answers = [await client.post("/v1/chat/completions", json=CHAT), await client.get("/ready")]

    thawed.set()
    assert [each.status_code for each in answers] == [200, 503]


@pytest.mark.timeout(300)
async def test_schemathesis_finds_no_500(start, http, on_postgres, model, tmp_path):
    model.answers_anything = whole()
    [node] = await start(HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path))
    http.sign_in("--scope", "admin", "--tier", "unlimited")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{node.url}/openapi.json"]
    command += ["--header", f"Authorization: {http.headers['Authorization']}", "--seed", "1"]
    command += ["--checks", "not_a_server_error", "--phases", "fuzzing", "--max-examples", "15"]
    # A 503 says that a speech model is not there.
    (tmp_path / "schemathesis.toml").write_text(
        '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "3xx", "4xx", 503]\n'
    )

    # Apart, or it would learn its own user's name from one route and erase it through another.
    for part in ("--exclude-method", "--include-method"):
        options = {"cwd": tmp_path, "capture_output": True, "text": True}
        done = await asyncio.to_thread(subprocess.run, [*command, part, "DELETE"], **options)
        assert done.returncode == 0, done.stdout[-4000:]

    statuses = [json.loads(each).get("status") for each in node.lines if each.startswith("{")]
    assert 500 not in statuses
    assert statuses.count(200) > 50
    assert (await http.get(f"{node.url}/v1/me")).status_code == 200
