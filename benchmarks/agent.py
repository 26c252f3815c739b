"""The agent's own time for a step, and for starting a command, in a copy of Python's library."""

import asyncio
import os
import shutil
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import httpx

from benchmarks.repository import Timed, copy_library
from tests.support.editor import Editor
from tests.support.model_server import ModelServer

STEPS = 40
COMMANDS = 20


def summary(seconds: list[float]) -> str:
    deciles = statistics.quantiles(seconds, n=10)
    return f"median {deciles[4] * 1000:.1f} ms, p90 {deciles[8] * 1000:.1f} ms"


async def gaps(editor: Editor, model: ModelServer) -> list[float]:
    """From each request's arrival to the next one's, so with the scripted server's own time."""
    model.requests = requests = Timed()
    model.will_reply("Done.")
    await editor.chat("/agent work")
    return [later - earlier for earlier, later in pairwise(requests.times)]


async def bare_requests(model: ModelServer) -> list[float]:
    body, seconds = model.requests[len(model.requests) // 2], []
    async with httpx.AsyncClient(trust_env=False) as client:
        for _ in range(STEPS):
            model.will_call("read_file", path="a.py")
            started = time.perf_counter()
            await client.post(f"{model.url}/v1/chat/completions", json=body)
            seconds.append(time.perf_counter() - started)
    return seconds


async def bare_sandboxes() -> list[float]:
    seconds = []
    for _ in range(COMMANDS):
        started = time.perf_counter()
        command = ("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true")
        await (await asyncio.create_subprocess_exec(*command)).wait()
        seconds.append(time.perf_counter() - started)
    return seconds


async def measure(root: Path, files: list[Path], model: ModelServer, sandbox: str) -> None:
    settings = {"allowed_commands": ["true"], "sandbox": sandbox}
    editor = await Editor(root).start(settings=settings)
    await editor.until(lambda: editor.sent("tacit/index"))
    if sandbox == "auto":
        usual = [each for each in files if 3000 < each.stat().st_size < 20_000]
        for file in usual[: STEPS // 2]:
            model.will_call("read_file", path=str(file))
            model.will_call("edit_file", path=str(file), old="# copy 0", new="# edited")
        steps, floor = await gaps(editor, model), await bare_requests(model)
        ratio = statistics.median(steps) / statistics.median(floor)
        print(f"A step that reads or edits: {summary(steps)}, {ratio:.1f} times a bare request")
    for _ in range(COMMANDS):
        model.will_call("run_command", command="true")
    (first, *rest), floor = await gaps(editor, model), await bare_sandboxes()
    ratio = statistics.median(rest) / statistics.median(floor)
    print(
        f"A whole step that runs `true`, sandbox = {sandbox}: {summary(rest)}, "
        f"{ratio:.1f} times bare bubblewrap. The first of a turn: {first * 1000:.0f} ms"
    )
    await editor.stop()


async def main() -> None:
    if not shutil.which("bwrap"):
        raise SystemExit("Install bubblewrap, whose start this measures.")
    with tempfile.TemporaryDirectory() as folder:
        root, model = Path(folder, "project"), ModelServer()
        model.window = 32_768
        os.environ.update(
            TACIT_HOME=f"{folder}/home", TACIT_MODEL_URL=model.url, TACIT_EMBEDDINGS="false"
        )
        files = copy_library(root, 1)
        print(f"{len(files)} files")
        for sandbox in ("auto", "copy"):
            await measure(root, files, model, sandbox)
        model.close()


if __name__ == "__main__":
    asyncio.run(main())
