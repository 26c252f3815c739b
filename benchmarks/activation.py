"""How long the extension takes to activate, by VS Code's own count, beside its Git extension."""

import asyncio
import os
import re
import statistics
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil

from tests.vscode.window import open_window

ROUNDS = 5


def make_the_browser_yield() -> None:
    """On few cores it would otherwise take the extension's time, drawing the window."""
    for child in psutil.Process().children(recursive=True):
        if "chrom" in child.name():
            for thread in child.threads():
                with suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, thread.id, 19)


async def milliseconds(folder: Path) -> tuple[int, int]:
    async with open_window(folder, folder / "vscode", on_browser=make_the_browser_yield) as window:
        await window.run("Developer: Show Running Extensions")

        async def of(name: str) -> int:
            page = window.page
            row = page.locator(
                ".extension", has=page.locator(".name").get_by_text(name, exact=True)
            )
            text = await row.locator(".activation-time", has_text="ms").inner_text()
            return int(re.sub(r"\D", "", text))

        return await of("Tacit"), await of("Git")


def main() -> None:
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["TACIT_HOME"] = f"{folder}/home"
            rounds.append(asyncio.run(milliseconds(Path(folder))))
    ours, git = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"activation: {ours} ms, {ours / git:.2f} times the Git extension's {git} ms")
    sys.exit(ours >= 100)


if __name__ == "__main__":
    main()
