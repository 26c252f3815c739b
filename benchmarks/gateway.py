"""What `tacit serve` adds to the first token, and whether it drops any of many streams at once.

With `--shared` it runs on PostgreSQL and Redis, from `make tools`.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import aiohttp
from aiohttp import web

from tests.support.servers import NodeProcess, Postgres, Program, Redis, free_port

REQUESTS = 300
STREAMS = 200
TOKENS = 100
SECONDS_A_TOKEN = 0.03
PROMPT = [{"role": "user", "content": "def total(items):\n    return sum(items)\n" * 100}]


def be_the_model(port: int) -> None:
    async def models(_: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": "stand-in", "owned_by": "vllm"}]})

    async def chat(request: web.Request) -> web.StreamResponse:
        count = (await request.json())["max_tokens"]
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for number in range(count):
            choice = {"delta": {"content": f"{number} "}, "finish_reason": None}
            await response.write(b"data: %s\n\n" % json.dumps({"choices": [choice]}).encode())
            await asyncio.sleep(SECONDS_A_TOKEN if count > 1 else 0.005)
        await response.write(b"data: [DONE]\n\n")
        return response

    app = web.Application()
    app.add_routes([web.get("/v1/models", models), web.post("/v1/chat/completions", chat)])
    web.run_app(app, host="127.0.0.1", port=port)


async def stream(session: aiohttp.ClientSession, url: str, tokens: int) -> tuple[float, bool]:
    """The seconds to its first token, and whether all came, in order."""
    body = {"model": "stand-in", "messages": PROMPT, "max_tokens": tokens, "stream": True}
    started = time.perf_counter()
    async with session.post(f"{url}/v1/chat/completions", json=body) as response:
        first = await response.content.readline()
        seconds = time.perf_counter() - started
        *events, last = (first + await response.read()).decode().strip().split("\n\n")
    texts = [json.loads(each[5:])["choices"][0]["delta"]["content"] for each in events]
    return seconds, last == "data: [DONE]" and texts == [f"{each} " for each in range(tokens)]


async def measure(direct: str, through: str, key: str) -> None:
    connector, headers = aiohttp.TCPConnector(limit=0), {"Authorization": f"Bearer {key}"}
    async with aiohttp.ClientSession(connector=connector, headers=headers) as session:
        pairs = [
            [(await stream(session, url, 1))[0] * 1000 for url in (direct, through)]
            for _ in range(REQUESTS)
        ]
        floor, ours = (statistics.median(each) for each in zip(*pairs, strict=True))
        print(f"First token, median: {floor:.2f} ms direct, {ours - floor:.2f} ms added")
        for name, url in (("direct", direct), ("through", through)):
            started = time.perf_counter()
            done = await asyncio.gather(*(stream(session, url, TOKENS) for _ in range(STREAMS)))
            whole, seconds = sum(each for _, each in done), time.perf_counter() - started
            print(f"{STREAMS} streams at once, {name}: {whole} whole, in {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", action="store_true")
    parser.add_argument("--be-the-model", type=int, help=argparse.SUPPRESS)
    arguments, port = parser.parse_args(), free_port()
    if arguments.be_the_model:
        return be_the_model(arguments.be_the_model)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def running(program: Program) -> Program:
            stack.callback(program.start().stop)
            return program

        command = [sys.executable, "-u", "-m", "benchmarks.gateway", "--be-the-model", port]
        running(Program(command, "Running on"))
        os.environ.update(TACIT_HOME=folder, TACIT_MODEL_URL=(direct := f"http://127.0.0.1:{port}"))
        if arguments.shared:
            os.environ["TACIT_DATABASE_URL"] = running(
                Postgres(Path(folder, "data"))
            ).new_database()
            os.environ["TACIT_REDIS_URL"] = running(Redis()).url
        making = [sys.executable, "-m", "tacit_ls", "keys", "create", "benchmark"]
        key = subprocess.run(making, capture_output=True, text=True, check=True).stdout.strip()
        return asyncio.run(measure(direct, running(NodeProcess()).url, key))


if __name__ == "__main__":
    main()
