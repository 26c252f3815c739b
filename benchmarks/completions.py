"""What Tacit adds to a completion, and how much of each prompt the last one had.

`python -m benchmarks.completions` types functions, a key at a time, in the middle of a
20,000-line buffer of the standard library's code, and asks the real `tacit lsp` after each key.
The model answers at once, and never with what is typed next, so no answer is reused.
"""

import asyncio
import statistics
import sysconfig
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user
from tests.support.completing import can_fill, shared_part

LINES = 20_000
_PAUSE = 0.03  # Faster than anyone types.
_HEADER = "def summarise(orders, limit):\n    "
_BODY = """total = 0
    for order in orders[:limit]:
        if order.is_paid and not order.is_refunded:
            total += round(order.price * order.count, 2)
    label = "{} orders".format(len(orders))
    return label, total"""
_REPLY = "Z.weight(orders)\n    Z.finish()\n\n\ndef another():\n    pass\n"


@dataclass(frozen=True)
class Figures:
    added_ms: float
    """p90 from the request to its answer, less the time in the model server."""
    with_keystroke_ms: float
    """The same from the keystroke, where the request is sent right behind it."""
    shared: float
    """The mean of each prompt's common prefix with the one before, over its length."""
    least_shared: float
    requests: int

    def __str__(self) -> str:
        return (
            f"Added to a completion: p90 {self.added_ms:.1f} ms, "
            f"or {self.with_keystroke_ms:.1f} ms with its keystroke "
            f"({self.requests} requests)\nPrompt shared with the previous request: "
            f"mean {self.shared:.1%}, least {self.least_shared:.1%}"
        )


async def measure(
    editor: Any, model: Any, text: str | None = None, name: str = "big.py"
) -> Figures:
    """Opens `text`, a Python file, as `name`, and closes it again. It renames the model."""
    can_fill(model)
    await editor.command("tacit.status")  # Which makes Tacit look at the model again.
    text = text or long_file()
    at = text.index("\n\n\ndef ", len(text) // 2) + 3
    editor.open(name, f"{text[:at]}{_HEADER}\n\n\n{text[at:]}", "python")
    position = {"line": text.count("\n", 0, at) + 1, "character": 4}
    identifier, first = {"uri": editor.uri}, len(model.requests)
    times = []
    for version, key in enumerate(_BODY, start=2):
        # Sent raw, since the fake editor's own arithmetic on this much text would be timed too.
        change = {"range": {"start": position, "end": position}, "text": key}
        is_enter = key == "\n"
        position = {
            "line": position["line"] + is_enter,
            "character": 0 if is_enter else position["character"] + 1,
        }
        model.will_reply(_REPLY)
        started = time.perf_counter()
        editor.notify(
            "textDocument/didChange",
            {"textDocument": identifier | {"version": version}, "contentChanges": [change]},
        )
        if version % 2:  # Every other request is timed without its keystroke.
            await asyncio.sleep(_PAUSE)
            started = time.perf_counter()
        # As if invoked, which leaves the debounce out.
        params = {"textDocument": identifier, "position": position, "context": {"triggerKind": 1}}
        await editor.request("textDocument/inlineCompletion", params)
        times.append((time.perf_counter() - started - model.seconds_busy) * 1000)
        await asyncio.sleep(_PAUSE)
    editor.close()
    prompts = [each["prompt"] for each in model.requests[first:]]
    assert len(prompts) == len(times), "Some requests never reached the model."
    shares = [shared_part(*pair) for pair in pairwise(prompts)]
    return Figures(
        statistics.quantiles(times[1::2], n=10)[-1],
        statistics.quantiles(times[::2], n=10)[-1],
        statistics.mean(shares),
        min(shares),
        len(times),
    )


def long_file() -> str:
    lines: list[str] = []
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        if len(lines) < LINES:
            lines += file.read_text("utf-8").replace("$0", "").split("\n")
    return "\n".join([*lines[:LINES], ""])


async def main() -> None:
    async with scripted_user() as user:
        await user.teaches_logging()  # So that there are lessons to consult.
        print(await measure(user.editor, user.model))


if __name__ == "__main__":
    asyncio.run(main())
