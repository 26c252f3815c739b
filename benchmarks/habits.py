"""Is the third suggestion right, after two corrections? Each habit gets a repository of its own.

In data/non_habits.json, right means left alone. Both sets were written by a model.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user

DATA = Path(__file__).parent / "data"


async def is_right(user: Any, habit: dict[str, Any], folder: Path) -> bool:
    (folder / ".git").mkdir(parents=True)
    *taught, third = habit["sites"]
    names = [str(folder / f"file{number}.{habit['extension']}") for number in range(3)]
    imports = habit.get("imports", "")
    for name, site in zip(names, taught, strict=False):
        await user.corrects(
            site["model_writes"], site["user_wants"], name, habit["file"], imports=imports
        )
    suggestion = await user.keeps(third["model_writes"], names[-1], habit["file"])
    got = suggestion["target"]["newText"].strip()
    if got == user.indented(third["user_wants"]) and imports in user.editor.text:
        return True
    print(f"  {habit['name']}: wanted {third['user_wants']!r} {imports}, got {got!r}")
    return False


async def share_right(file: Path) -> float:
    habits = json.loads(file.read_text())
    async with scripted_user() as user:
        right = [
            await is_right(user, each, user.editor.root / str(n)) for n, each in enumerate(habits)
        ]
    languages = {each["extension"] for each in habits}
    print(f"{file.name}: {sum(right)} of {len(right)} right, in {len(languages)} languages")
    return sum(right) / len(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("*habits.json")))
    shares = [asyncio.run(share_right(each)) for each in parser.parse_args().files]
    sys.exit(min(shares) < 0.95)


if __name__ == "__main__":
    main()
