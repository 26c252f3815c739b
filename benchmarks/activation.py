"""How long the extension takes to activate, by VS Code's own count, beside its Git extension."""

import asyncio
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

from tests.vscode.window import open_window

ROUNDS = 5


async def milliseconds(folder: Path) -> tuple[int, int]:
    async with open_window(folder, folder / "vscode") as window:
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
