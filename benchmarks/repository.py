"""Speed and size on a copy of Python's standard library, and on ten, with a long buffer open.

With `--aider PYTHON`, an interpreter that has aider-chat, its repository map is timed on one copy.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks import completions
from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.nodes import parse_bytes
from tests.support.completing import shared_part
from tests.support.editor import Editor, Refused
from tests.support.model_server import ModelServer, prompt_of
from tests.support.user import User

BUFFER_LINES = 20_000
PLACES = 8
KEYSTROKES = 12
SECONDS_A_KEY = 0.08
SECONDS_TO_MOVE = 2
IDLE_SECONDS = 5
LEFT_OUT = {"test", "tests", "idle_test", "site-packages", "__pycache__"}
AIDER = """
import sys, time
from pathlib import Path
from aider.io import InputOutput
from aider.repomap import RepoMap
class Counting:
    token_count = staticmethod(lambda text: len(text) // 4)
root = sys.argv[1]
files = [str(each) for each in Path(root).rglob("*.py")]
mapper = RepoMap(1024, root, Counting(), InputOutput(pretty=False), refresh="always")
for at in range(4):
    started = time.perf_counter()
    mapper.get_repo_map([files[at]], files[at + 1 :])
    print("seconds", time.perf_counter() - started)
"""


class Timed(list[Any]):
    """Notes when each of the model's requests came."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def append(self, request: Any) -> None:
        self.times.append(time.perf_counter())
        super().append(request)


def copy_library(root: Path, copies: int) -> list[Path]:
    """Each copy's files differ, so that the cache cannot share them."""
    library, made = Path(sysconfig.get_path("stdlib")), []
    names = [each.relative_to(library) for each in sorted(library.rglob("*.py"))]
    for name in (each for each in names if LEFT_OUT.isdisjoint(each.parts)):
        for copy in range(copies):
            made.append(root / (f"copy{copy}" if copy else "") / name)
            made[-1].parent.mkdir(parents=True, exist_ok=True)
            made[-1].write_bytes((library / name).read_bytes() + b"\n# copy %d\n" % copy)
    for arguments in (["init"], ["add", "."], ["commit", "--message=Copy"]):
        identity = [
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.invalid",
            "-c",
            "gc.auto=0",
        ]
        subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)
    return made


def long_buffer(root: Path) -> list[str]:
    lines: list[str] = []
    for path in sorted(root.glob("[a-z]*.py")):
        if len(lines) < BUFFER_LINES and path.read_bytes().isascii():
            lines += path.read_text().replace("from __future__", "# ").splitlines()
    return lines


def seconds_to_parse(files: list[Path]) -> float:
    started = time.perf_counter()
    for each in files:
        parse_bytes(each.read_bytes(), PYTHON)
    return time.perf_counter() - started


async def start(root: Path) -> tuple[Any, float, float]:
    """The seconds from `initialized` until the index is announced, and until status says so too."""
    editor = await Editor(root).start()
    started = time.perf_counter()
    await editor.until(lambda: editor.sent("tacit/index"), 600)
    announced = time.perf_counter() - started
    assert (await editor.command("tacit.status"))["index"]["state"] == "ready"
    return editor, announced, time.perf_counter() - started


async def keystrokes(editor: Any, lines: list[str]) -> AsyncIterator[tuple[bool, float]]:
    """Types a line into one function after another. Says if it goes on in one, and when."""
    returns = [at for at, line in enumerate(lines) if line.startswith("        return ")]
    for line in reversed(returns[:: len(returns) // PLACES]):
        await asyncio.sleep(SECONDS_TO_MOVE)
        for count, typed in enumerate(["        x\n", *"y" * (KEYSTROKES - 1)]):
            at = {"line": line, "character": 8 * bool(count)}
            change = {"range": {"start": at, "end": at}, "text": typed}
            await asyncio.sleep(SECONDS_A_KEY)
            started = time.perf_counter()
            editor._changed(editor.uri, change)
            editor.range = change["range"]
            yield bool(count), started


async def while_typing(editor: Any, model: Any, lines: list[str]) -> dict[str, float]:
    actions, commands, shared, earlier = [], [], [], ""
    editor.open("long.py", "\n".join(lines) + "\n")
    await editor.actions()
    async for _, started in keystrokes(editor, lines):
        await editor.actions()
        actions.append(time.perf_counter() - started)
    editor.close()
    editor.open("long.py", "\n".join(lines) + "\n")
    await editor.actions()
    async for goes_on, started in keystrokes(editor, lines):
        count = len(model.requests)
        with suppress(Refused):  # The model has no reply, and needs none.
            await editor.edit("Simplify this.")
        commands.append(model.requests.times[count] - started)
        prompt = prompt_of(model.requests[count])
        shared += [shared_part(earlier, prompt)] * goes_on
        earlier = prompt
    return {
        "actions": p90(actions),
        "command": p90(commands),
        "new": 1000 * statistics.median(commands[::KEYSTROKES]),
        "shared": statistics.mean(shared),
    }


def p90(seconds: list[float]) -> float:
    return 1000 * statistics.quantiles(seconds, n=10)[-1]


def aiders_seconds(python: str, root: Path) -> tuple[float, float]:
    """For its first map, and for a later one."""
    offline = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run([python, "-c", AIDER, root], check=True, capture_output=True, env=offline)
    first, *later = (
        float(each.split()[1]) for each in done.stdout.splitlines() if each.startswith(b"seconds")
    )
    return first, statistics.median(later)


async def measure(folder: Path, copies: int, aider: str | None) -> bool:
    root, model = folder / "project", ModelServer()
    model.window, model.requests = 32_768, Timed()
    os.environ.update(
        TACIT_HOME=f"{folder}/home", TACIT_MODEL_URL=model.url, TACIT_EMBEDDINGS="false"
    )
    files = copy_library(root, copies)
    parsing = seconds_to_parse(files)
    editor, first, _ = await start(root)
    await editor.stop()
    editor, warm, warm_status = await start(root)
    await User(editor, model).teaches_logging()  # So that there are lessons to consult.
    await editor.until(lambda: editor.sent("tacit/nextEdit"))  # And a next edit on offer.
    lines = long_buffer(root)
    typing = await while_typing(editor, model, lines)
    editor.close()
    ghost = await completions.measure(editor, model, "\n".join([*lines, ""]))
    editor.open("long.py", "\n".join([*lines, ""]))
    await editor.actions()
    process = psutil.Process(editor.process.pid)
    await asyncio.sleep(1)
    busy = sum(process.cpu_times()[:2])
    await asyncio.sleep(IDLE_SECONDS)
    idle = (sum(process.cpu_times()[:2]) - busy) / IDLE_SECONDS
    megabytes = sum(each.memory_info().rss for each in (process, *process.children())) / 1e6
    await editor.stop()
    model.close()

    rows = [
        (f"command to request, p90: {typing['command']:.1f} ms", typing["command"] <= 25),
        (f"  the first in a function, unprepared, median: {typing['new']:.1f} ms", True),
        (f"added to a completion, p90: {ghost.added_ms:.1f} ms", ghost.added_ms <= 10),
        (f"a completion's prompt shared with the last: {ghost.shared:.1%}", ghost.shared >= 0.9),
        (f"keystroke, then code actions, p90: {typing['actions']:.1f} ms", typing["actions"] <= 10),
        (
            f"first index: {first / parsing:.2f} times parsing ({first:.2f} s and {parsing:.2f} s)",
            first <= 2 * parsing,
        ),
        (f"warm index: {warm / first:.2f} of the first ({warm:.2f} s)", warm <= first / 4),
        (
            f"  until status first answers, with its imports: {warm_status:.2f} s",
            True,
        ),
        (f"resident: {megabytes:.0f} MB", megabytes <= (200 if copies == 1 else 500)),
        (f"idle CPU: {idle:.1%}", idle < 0.01),
        (f"prompt shared with the last: {typing['shared']:.1%}", typing["shared"] >= 0.9),
    ]
    if aider and copies == 1:
        its_first, its_later = aiders_seconds(aider, root)
        rows.append(
            (f"aider's first map: {its_first / first:.1f} times ours ({its_first:.1f} s)", True)
        )
        ratio = 1000 * its_later / typing["command"]
        rows.append(
            (f"aider's later maps: {ratio:.0f} times our request ({its_later:.1f} s)", True)
        )
    print(f"{len(files):,} files")
    for text, holds in rows:
        print(f"  {text}{'' if holds else '  MISSED'}", flush=True)
    return all(holds for _, holds in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aider", metavar="PYTHON")
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10])
    options, held = parser.parse_args(), []
    for copies in options.copies:
        with tempfile.TemporaryDirectory() as folder:
            held.append(asyncio.run(measure(Path(folder), copies, options.aider)))
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
