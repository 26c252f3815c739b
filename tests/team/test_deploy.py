"""What of deploy/ can run without a Docker engine."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from websockets.asyncio.client import connect

from tacit_ls.cli.vllm import command_for
from tacit_ls.settings.server import ServerSettings
from tests.support.servers import NodeProcess, Program, free_port

ROOT = Path(__file__).parents[2]
CHAT = {"model": "scripted", "messages": [{"role": "user", "content": "Hello"}], "max_tokens": 20}
ANSWER = {"choices": [{"message": {"content": "Hi."}, "finish_reason": "stop"}]}
PASSWORDS = {"POSTGRES_PASSWORD": "p1", "REDIS_PASSWORD": "p2", "VLLM_API_KEY": "p3"}


def tool(name):
    if not (path := ROOT / ".tools/deploy" / name).exists():
        pytest.skip(f"{path.name} is not installed: make tools")
    return path


def compose(**variables):
    files = ["--env-file", os.devnull, "--file", ROOT / "deploy/compose.yaml"]
    command = [tool("bin/docker-compose"), *files, "config", "--format", "json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_compose_publishes_only_nginx_and_starts_vllm_as_tacit_does():
    services = json.loads(compose(**PASSWORDS).stdout)["services"]

    published = [
        (name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())
    ]
    assert published == [("nginx", "127.0.0.1")]
    assert all(
        re.search(r":v?\d+\.\d+\.\d+", each["image"])
        for each in services.values()
        if "build" not in each
    )
    _, _, model, *flags = command_for(["--host=0.0.0.0"], adapters=True)
    wanted = re.sub(r" (?!--)", "=", " ".join(flags)).split()
    assert {*services["vllm"]["command"]} == {model, *wanted}
    for node in (services["node-a"], services["node-b"]):
        assert node["environment"]["TACIT_DATABASE_URL"] == "postgresql://tacit:p1@postgres/tacit"
    megabytes = ServerSettings().request_megabytes
    assert f"client_max_body_size {megabytes}m;" in (ROOT / "deploy/nginx.conf").read_text()


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(missing):
    refused = compose(**PASSWORDS | {missing: ""})

    assert refused.returncode
    assert missing in refused.stderr


def test_the_files_that_the_dockerfile_copies_build_the_whole_package(tmp_path):
    copies = re.findall(r"(?m)^COPY (?!--)(.+) \S+$", (ROOT / "deploy/Dockerfile").read_text())
    for name in " ".join(copies).split():
        assert f"!{name}" in (ROOT / ".dockerignore").read_text().split()
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, tmp_path / name, ignore=lambda *_: ["__pycache__"])
        else:
            shutil.copy(ROOT / name, tmp_path)

    building = ["wheel", "--quiet", "--no-deps", "--constraint", "constraints.txt", "."]
    subprocess.run([sys.executable, "-m", "pip", *building], cwd=tmp_path, check=True)

    source = tmp_path / "server"
    files = {each.relative_to(source).as_posix() for each in source.rglob("*") if each.is_file()}
    assert "tacit_ls/gateway/app.py" in files
    assert files <= {*zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()}


@pytest.fixture
def running():
    programs = []
    yield lambda program: programs.append(program) or program.start()
    for each in programs:
        each.process.terminate()
    for each in programs:
        each.stop()


def nginx_before(nodes, folder):
    """The real configuration, with this machine's addresses and folders in it."""
    address, text = f"127.0.0.1:{free_port()}", (ROOT / "deploy/nginx.conf").read_text()
    for old, new in {
        "/tmp/": f"{folder}/",
        "node-a:8700 resolve": nodes[0].url.removeprefix("http://"),
        "node-b:8700 resolve": nodes[1].url.removeprefix("http://"),
        "resolver 127.0.0.11": "#",
        "listen 8080": f"listen {address}",
        "stderr crit": "stderr notice",
        "worker_rlimit_nofile": "#",
        "/dev/stdout": f"{folder}/access.log",
    }.items():
        assert old in text
        text = text.replace(old, new)
    (folder / "var/tmp/nginx").mkdir(parents=True)
    (folder / "nginx.conf").write_text(text)
    options = ["-p", folder, "-e", "stderr", "-c", "nginx.conf"]
    command = [tool("sbin/nginx"), *options, "-g", "daemon off; master_process off; user root;"]
    program = Program(command, "using the")
    program.address = address
    return program


async def test_nginx_streams_and_goes_round_a_stopped_node_but_runs_nothing_twice(
    node, model, running, tmp_path
):
    tool("sbin/nginx")
    headers = {"Authorization": f"Bearer {node.key()}"}
    # As in the image, there is no git.
    starting = (asyncio.to_thread(running, NodeProcess(PATH="")) for _ in "ab")
    nodes = await asyncio.gather(*starting)
    address = running(nginx_before(nodes, tmp_path)).address
    client, route = node.client(), f"http://{address}/v1/chat/completions"

    async def everyone_is_answered():
        before = len(model.requests)
        for padding in (0, 0, 2_000_000, 2_000_000):
            model.will_reply(body=ANSWER)
            answer = await client.post(route, content=json.dumps(CHAT) + " " * padding)
            assert answer.json()["choices"] == ANSWER["choices"]
        assert len(model.requests) == before + 4

    async def busy_node():
        for each in nodes:
            if (
                each.process.poll() is None
                and "tacit_running_requests 1" in (await client.get(f"{each.url}/metrics")).text
            ):
                return each
        return None

    trace = "0123456789abcdef"
    listed = await client.get(f"http://{address}/v1/models", headers={"X-Request-Id": trace})
    assert (listed.status_code, listed.headers["x-request-id"]) == (200, trace)
    large = await client.post(route, content=b" " * 26 * 2**20)
    assert (large.status_code, large.json()["error"]["code"]) == (413, "too_large")
    model.will_reply("Hi.")
    async with connect(f"ws://{address}/v1/chat/ws", additional_headers=headers, proxy=None) as ws:
        await ws.send(json.dumps({"type": "chat", "id": "1", "request": CHAT}))
        assert [json.loads(await ws.recv())["type"] for _ in "12"] == ["ready", "chunk"]
        while json.loads(await ws.recv())["type"] != "done":
            pass

    gate = model.will_pause_while_writing("a = 1")
    async with client.stream("POST", route, json=CHAT | {"stream": True}) as stream:
        lines = stream.aiter_lines()
        assert (await anext(lines)).startswith("data:")
        draining = await busy_node()
        draining.process.send_signal(signal.SIGTERM)
        while (await client.get(f"{draining.url}/ready")).status_code == 200:
            pass
        # With one stream on each node, nginx takes them in turn.
        other_gate = model.will_pause_while_writing("b = 2")
        async with client.stream("POST", route, json=CHAT | {"stream": True}):
            await everyone_is_answered()
            other_gate.set()
        gate.set()
        assert "data: [DONE]" in [each async for each in lines]
    assert await asyncio.to_thread(draining.process.wait) == 0
    await everyone_is_answered()

    (last,) = {*nodes} - {draining}
    arrived, never = threading.Event(), threading.Event()
    model.will_reply(lambda _: (arrived.set(), never.wait(30), "")[-1])
    lost = asyncio.create_task(client.post(route, json=CHAT | {"stream": True}))
    await asyncio.to_thread(arrived.wait, 30)
    last.process.kill()
    assert (await lost).json()["error"]["code"] == "upstream_failed"
    never.set()
    last.process.wait()
    nobody = await client.post(route, json=CHAT)
    assert (nobody.status_code, nobody.headers["retry-after"]) == (503, "1")

    logged = (tmp_path / "access.log").read_text().splitlines()
    tries = [re.findall(r"\d+", json.loads(each)["node_statuses"]) for each in logged]
    assert {"503", "502"} == {each[0] for each in tries if each[1:] and each[-1] == "200"}
