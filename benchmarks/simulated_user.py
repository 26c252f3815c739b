"""A user with fixed habits asks a real model for 40 edits, and corrects each: what is left to them?

The user is a few regular expressions, which share nothing with Tacit's rewrites. They accept every
Suggestion, put their habits into its new lines, and save. What they had to change is counted in
characters, by edit distance. The model is the embedded one, or the one at TACIT_MODEL_URL.
"""

import argparse
import asyncio
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.editor import Editor, Refused

HABITS = (
    (r"(?<![\w.])print\(", "log.info("),
    (r"\braise ValueError\(", "raise InputError("),
    (r"\bos\.(?:getenv|environ\.get)\(", "settings.get("),
    (r"\btime\.sleep\(", "clock.wait("),
    (r"(?<![\w.])len\((\w+)\) == 0", r"not \1"),
)
REQUESTS = (
    "Print {name} before returning.",
    "Raise an error if {name} is negative.",
    "Sleep for {number} seconds before returning.",
    "Print the result before returning it.",
    "Read {name} from the environment if it is None.",
)
FUNCTIONS = (
    ("area", "radius", "3.14 * radius * radius"),
    ("discount", "price", "price * 0.9"),
    ("to_minutes", "hours", "hours * 60"),
    ("tax", "income", "income * 0.2"),
    ("to_miles", "distance", "distance / 1.6"),
    ("interest", "balance", "balance * 0.03"),
    ("postage", "weight", "weight * 2 + 1"),
    ("pages", "rows", "rows // 50"),
)
CONDITIONS = {
    "off": "none",
    "on": "rewrites examples conventions notes",
    "examples": "examples",
    "rewrites": "rewrites",
}


def corrected(text: str) -> str:
    for pattern, replacement in HABITS:
        text = re.sub(pattern, replacement, text)
    return text


def edit_distance(one: str, other: str) -> int:
    row = list(range(len(other) + 1))
    for count, letter in enumerate(one, start=1):
        above, row = row, [count]
        for at, theirs in enumerate(other):
            row.append(min(row[-1] + 1, above[at + 1] + 1, above[at] + (letter != theirs)))
    return row[-1]


async def work(condition: str, folder: Path, is_verbose: bool) -> Counter[str]:
    (project := folder / condition).mkdir()
    editor = await Editor(project).start(settings={"lessons": CONDITIONS[condition]})
    tally: Counter[str] = Counter()
    for number, (function, name, result) in enumerate(FUNCTIONS):
        for turn, request in enumerate(REQUESTS):
            editor.open(
                f"{function}_{turn}.py", f"def {function}({name}):\n    return $0{result}\n"
            )
            try:
                await editor.accept(await editor.edit(request.format(name=name, number=number + 1)))
            except Refused as refused:
                tally["refused"] += 1
                print(f"  {function} {turn}: {refused.code}\n" * is_verbose, end="")
                continue
            shown, wanted = editor.text, corrected(editor.text)
            tally["distance"] += edit_distance(shown, wanted)
            tally["corrected" if shown != wanted else "kept"] += 1
            print(shown * is_verbose, end="", flush=True)
            editor.reload(wanted)
            editor.save()
    await editor.stop()
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conditions", nargs="*", default=[*CONDITIONS], help=", ".join(CONDITIONS))
    parser.add_argument("--verbose", action="store_true", help="print each suggestion")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(TACIT_HOME=f"{folder}/home", TACIT_IDLE_SECONDS="30")
        without = 0
        for condition in options.conditions:
            tally = asyncio.run(work(condition, Path(folder), options.verbose))
            without = tally["distance"] if condition == "off" else without
            saved = (
                f", {1 - tally['distance'] / without:.0%} less than with memory off"
                if without
                else ""
            )
            counts = ", ".join(f"{tally[each]} {each}" for each in ("kept", "corrected", "refused"))
            print(f"{condition}: {tally['distance']} characters{saved} ({counts})", flush=True)


if __name__ == "__main__":
    main()
