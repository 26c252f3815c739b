"""How often the definition of a name that is called from another file is in the prompt.

Give it clones of Python, TypeScript or Go repositories. The truth comes from jedi (`pip install
jedi`), the TypeScript compiler (`make vscode` brings it) and go/types (`go` on the PATH).
"""

import asyncio
import json
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user
from tests.support.editor import Refused

SAMPLE = 400
WINDOW = 4096
ORACLES = Path(__file__).with_name("oracles")


def calls_across_files(root: Path) -> list[dict[str, Any]]:
    oracle = [sys.executable, f"{ORACLES}/calls.py"]
    if (root / "go.mod").exists():
        oracle = ["go", "run", f"{ORACLES}/calls.go"]
    elif (root / "package.json").exists():
        oracle = ["node", f"{ORACLES}/calls.cjs"]
    printed = subprocess.run([*oracle, root], check=True, stdout=subprocess.PIPE).stdout
    return [
        call
        for call in map(json.loads, sorted(printed.splitlines()))
        if call["definitions"]
        and all(
            file != call["file"] and Path(file).is_relative_to(root)
            for file, _ in call["definitions"]
        )
    ]


def is_shown(prompt: str, root: Path, file: str, line: int) -> bool:
    """The line with the definition's name, in the block of its own file."""
    _, _, block = prompt.partition(f"\n{Path(file).relative_to(root)}:\n```")
    return Path(file).read_text().split("\n")[line - 1] in block.partition("\n```\n\n")[0]


async def measure(root: Path, calls: list[dict[str, Any]]) -> list[bool | None]:
    """With the cursor on each call. None where the target is too long to be sent at all."""
    results: list[bool | None] = []
    async with scripted_user(root=root) as user:
        editor, model = user.editor, user.model
        model.window = WINDOW
        await editor.until(lambda: editor.sent("tacit/index"))
        for call in calls:
            editor.open(Path(call["file"]).as_uri(), Path(call["file"]).read_text())
            cursor = {"line": call["line"] - 1, "character": 0}
            editor.range, model.requests = {"start": cursor, "end": cursor}, []
            with suppress(Refused):  # The model has no reply, and needs none.
                await editor.edit("Simplify this.")
            editor.close()
            places = call["definitions"]
            results.append(
                any(is_shown(model.prompt, root, *each) for each in places)
                if model.requests
                else None
            )
    return results


def main() -> None:
    worst = 1.0
    for root in (Path(each).resolve() for each in sys.argv[1:]):
        calls = calls_across_files(root)
        sample = random.Random(1).sample(calls, min(SAMPLE, len(calls)))
        results = asyncio.run(measure(root, sample))
        share = results.count(True) / len(results)
        worst = min(worst, share)
        print(
            f"{root.name}: {share:.1%} of {len(results)} calls; {results.count(None)} were refused"
        )
    sys.exit(worst < 0.9)


if __name__ == "__main__":
    main()
