"""How a real server's CPU time and memory grow with the work, and whether a long day leaks.

Name some cases to run only those. `day` is the 20,000 requests. Linux only.
"""

import asyncio
import hashlib
import os
import re
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user
from tacit_ls.limits import REQUESTS_UNANSWERED
from tests.support import completing

TASK = "def task(items, user, config):\n    $0pass$0\n"
# Ten times the work costs ten times as much, and more for the caches that it outgrows. What is
# quadratic costs a hundred times as much.
WORST_RATIO = 15
# Below these, a ratio says more about the allocator and the scheduler than about Tacit.
LEAST_SECONDS, LEAST_MEGABYTES = 0.05, 2
REQUESTS, MOST_GROWTH = 20_000, 1.05


def functions(lines: int) -> str:
    one = (
        "def step_{0}(items):\n    total = {0}\n    total += len(items)\n    return total\n\n"
    ).format
    return "".join(map(one, range(lines // 5)))


async def works_in(user: Any, marked: str, name: str = "work.py") -> None:
    """Code actions, a completion, an edit, its acceptance, a correction and a save."""
    editor, model = user.editor, user.model
    editor.open(name, marked)
    await editor.actions()
    await editor.lenses()
    model.will_reply(" # done")
    await completing.complete(editor, invoked=True)
    model.scripts.clear()
    model.will_write("    print(items)")
    await editor.accept(await editor.edit())
    editor.replace("print(items)", "log.info(items)")
    editor.save()


async def file_size(user: Any, lines: int) -> None:
    await works_in(user, functions(lines // 2) + TASK + functions(lines // 2).replace("p_", "p"))


async def line_length(user: Any, characters: int) -> None:
    await works_in(user, f"DATA = [{'12, ' * (characters // 4)}]\n{TASK}")


async def nesting(user: Any, depth: int) -> None:
    closed = "[\n" * depth + "]\n" * depth
    await works_in(user, f"{TASK}DATA = {closed}HALF_TYPED = {'(' * depth}\n")


async def target_size(user: Any, lines: int) -> None:
    user.editor.open("work.py", f"$0{functions(lines)}$0")
    user.model.will_reply("<<<<<<< SEARCH\n    total = 7\n=======\n    total = -7\n>>>>>>> REPLACE")
    await user.editor.accept(await user.editor.edit())
    user.editor.save()


async def reply_size(user: Any, lines: int) -> None:
    """A long selection comes back whole, with a line changed in every function."""
    user.editor.open("work.py", f"$0{functions(lines)}$0")
    user.model.will_write(functions(lines).replace("len(items)", "sum(items)"))
    suggestion = await user.editor.edit()
    await user.editor.reject(suggestion)


async def reformatting(user: Any, lines: int) -> None:
    """After an edit, a formatter changes every fifth line of the file."""
    await works_in(user, TASK + functions(lines))
    user.editor.reload(user.editor.text.replace("(items):", "( items ):"))
    user.editor.save()


async def secrets(user: Any, count: int) -> None:
    tokens = (hashlib.sha256(b"%d" % each).hexdigest()[:36] for each in range(count))
    await works_in(user, TASK + "".join(f'use("ghp_{each}")\n' for each in tokens))


async def pending(user: Any, count: int) -> None:
    waiting = [await user.ask(f"return {each}", "work.py") for each in range(count)]
    await user.editor.reject(waiting[0])


async def keystrokes(user: Any, count: int) -> None:
    """Each asks for a completion, while a Suggestion waits."""
    editor = user.editor
    suggestion = await user.ask("return items", template="def task(items):\n    LINE\n\n\n")
    end = len(editor.text)
    editor.range = editor._range(editor.text, end, end)
    for number in range(count):
        completing.press(editor, "x = 1 + 2 + 3 + 4 + 5 + 6 + 7\n"[number % 30])
        asking = completing.ask(editor)
    await asking
    await editor.accept(suggestion)


async def flood(user: Any, count: int) -> None:
    """Edits that are all sent while the model is stuck, and then cancelled."""
    editor = user.editor
    editor.open("work.py", TASK)
    for _ in range(100):
        user.model.will_pause_while_writing("    return 1")
    waiting = [editor.edit() for _ in range(count)]
    for each in reversed(waiting):
        editor.notify("$/cancelRequest", {"id": each.id})
    await asyncio.gather(*waiting, return_exceptions=True)


async def observations(user: Any, count: int) -> None:
    """They are imported first, and what is measured is learning from them and one more edit."""
    await user.corrects("print(items)", "log.info(items)")
    await user.editor.lessons()
    root, export = user.editor.root, user.editor.root.parent / "export.jsonl"
    rows = (await _tacit(root, "memory", "export")).splitlines()[-3:]
    ids = re.compile(r"[0-9a-f]{8}(?=-[0-9a-f]{4}-)")
    export.write_text(
        "".join(
            ids.sub(lambda id, at=at: f"{(int(id[0], 16) + at) % 16**8:08x}", row).replace(  # type: ignore[misc]
                "items", f"items_{at}"
            )
            + "\n"
            for at in range(1, count // 3 + 1)
            for row in rows
        )
    )
    await _tacit(root, "memory", "import", str(export))
    await user.editor.lessons()
    await user.corrects("print(user)", "log.info(user)")


CASES: list[tuple[Callable[[Any, int], Awaitable[None]], int, str]] = [
    (file_size, 5000, "lines"),
    (line_length, 9000, "characters"),
    (nesting, 2000, "brackets"),
    (target_size, 500, "lines"),
    (reply_size, 500, "lines"),
    (reformatting, 2000, "lines"),
    (secrets, 1000, "secrets"),
    (pending, 90, "suggestions"),
    (keystrokes, 1000, "keystrokes"),
    (flood, REQUESTS_UNANSWERED // 10, "requests"),
    (observations, 300, "observations"),
]


async def _tacit(folder: Path, *arguments: str) -> str:
    command = (sys.executable, "-m", "tacit_ls", *arguments)
    process = await asyncio.create_subprocess_exec(
        *command, cwd=folder, stdout=asyncio.subprocess.PIPE
    )
    return (await process.communicate())[0].decode()


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # What clock_getcpuclockid gives, which Python lacks.


def megabytes(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1000


async def warm_up(user: Any) -> int:
    """So that importing and opening the store are not counted. Returns the server's id."""
    user.model.window = 1_000_000
    completing.can_fill(user.model)
    await works_in(user, TASK, "first.py")
    await user.editor.lessons()
    return int(user.editor.process.pid)


async def cost(case: Callable[[Any, int], Awaitable[None]], size: int) -> tuple[float, float]:
    async with scripted_user() as user:
        pid = await warm_up(user)
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts afresh.
        seconds, resident = cpu_seconds(pid), megabytes(pid, "VmRSS")
        await case(user, size)
        await user.editor.lessons()  # It answers once all that was saved is learned from.
        return cpu_seconds(pid) - seconds, megabytes(pid, "VmHWM") - resident


async def grows_in_step(case: Callable[[Any, int], Awaitable[None]], size: int, unit: str) -> bool:
    (seconds, memory), (more_seconds, more_memory) = [await cost(case, size * n) for n in (1, 10)]
    ratios = more_seconds / max(seconds, LEAST_SECONDS), more_memory / max(memory, LEAST_MEGABYTES)
    print(
        f"| {case.__name__.replace('_', ' ')} | {size:,} {unit} "
        f"| {seconds:.2f} s | {more_seconds:.2f} s | {ratios[0]:.1f} "
        f"| {memory:.0f} MB | {more_memory:.0f} MB | {ratios[1]:.1f} |",
        flush=True,
    )
    return max(ratios) <= WORST_RATIO


async def one_round(user: Any, number: int) -> None:
    """25 requests in a file that is opened for them. Five Suggestions are never decided."""
    editor, model = user.editor, user.model
    template = f"{functions(40)}def task_{number}(items):\n    LINE\n"
    await user.ask(f"return {number}", f"file{number}.py", template)
    for each in range(4):
        await editor.command("tacit.apply", uri=editor.uri, code=f"def new():\n    return {each}")
    for _ in range(12):
        await editor.actions()
    for decide in (editor.reject, editor.accept):
        model.will_write(f"    print(items, {number}, {decide.__name__!r})")
        await decide(await editor.edit(f"{decide.__name__} case {number}"))
    model.will_reply(f"It prints {number}.")
    await editor.chat("What does this do?")
    await editor.lenses()
    editor.select("'accept')")
    for invoked in (False, True):
        model.will_reply(f"  # {number}")
        await completing.complete(editor, invoked=invoked)
    model.scripts.clear()
    if number % 10 == 0 and "print(items" in editor.text:  # Until Tacit has learned it.
        editor.replace("print(items", "log.info(items")
        editor.save()
    editor.close()
    for kept in (editor.received, model.requests, model.headers, model.paths):
        kept.clear()


async def stays_flat() -> bool:
    os.environ["TACIT_COMPLETIONS_DELAY"] = "0"
    async with scripted_user() as user:
        pid, marks = await warm_up(user), []
        for number in range(1, REQUESTS // 25 + 1):
            await one_round(user, number)
            if number % 80 == 0:
                marks.append(megabytes(pid, "VmRSS"))
                print(f"{number * 25:,}: {marks[-1]:.1f} MB, {cpu_seconds(pid):.0f} s", flush=True)
    # In the first half, the undecided Suggestions and the caches fill up to their limits.
    return marks[-1] <= marks[len(marks) // 2 - 1] * MOST_GROWTH


async def main(names: list[str]) -> bool:
    print("| case | usual size | CPU | at 10x | ratio | peak memory | at 10x | ratio |")
    results = [
        await grows_in_step(*each) for each in CASES if not names or each[0].__name__ in names
    ]
    return all([*results, bool(names and "day" not in names) or await stays_flat()])


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(sys.argv[1:])))
