"""A user with a house style corrects a real model, trains on that, and asks for new edits.

The user knows the exact code that they want, whatever the model writes. Lessons are off
throughout. What they have to change is counted in characters, on functions that neither the
training nor the gate has seen. An adapter trained on the same answers, shuffled, is the control.
The model is the embedded one, or the one at TACIT_MODEL_URL.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.simulated_user import FUNCTIONS, edit_distance
from tacit_ls.training.data.dataset import Recipe
from tests.support.editor import Editor, Refused

Function = tuple[str, str, str]

WISHES = {
    "Print {name} before returning.": 'log.info("{name}=%s", {name})\nreturn {result}',
    "Raise an error if {name} is negative.": (
        'if {name} < 0:\n    raise InputError("negative {name}")\nreturn {result}'
    ),
    "Sleep for {number} seconds before returning.": "clock.wait({number})\nreturn {result}",
    "Print the result before returning it.": (
        'result = {result}\nlog.info("result=%s", result)\nreturn result'
    ),
    "Read {name} from the environment if it is None.": (
        'if {name} is None:\n    {name} = settings.get("{name}")\nreturn {result}'
    ),
}
HISTORY = (
    *FUNCTIONS,
    ("tip", "bill", "round(bill * 0.15, 2)"),
    ("to_kelvin", "celsius", "celsius + 273.15"),
    ("volume", "side", "side ** 3"),
    ("weeks_in", "days", "days // 7"),
    ("net_pay", "salary", "salary - salary * 0.3"),
    ("timeout_for", "attempt", "min(2 ** attempt, 60)"),
    ("kilobytes", "size", "size / 1024"),
    ("shelves_needed", "books", "(books + 29) // 30"),
    ("fuel", "trip_length", "trip_length * 0.07"),
    ("late_fee", "overdue", "max(overdue - 3, 0) * 5"),
    ("half_life", "rate", "0.693 / rate"),
    ("seats", "tables", "tables * 4 + 2"),
)
NEW = (
    ("paint_cans", "wall_area", "wall_area / 12 + 1"),
    ("commission", "sales", "round(sales * 0.05)"),
    ("frames", "duration", "int(duration * 24)"),
    ("dose", "body_mass", "min(body_mass * 15, 1000)"),
)


async def work(project: Path, functions: Sequence[Function], *, corrects: bool) -> list[int]:
    """What is left to change after each request. A refusal leaves all of it."""
    # In a longer window, a small model now and then rambles for minutes.
    editor = await Editor(project).start(settings={"context_window": 512})

    async def ask(function: Function, request: str, number: int) -> int:
        title, name, result = function
        words = {"name": name, "result": result, "number": number % 9 + 1}
        head, body = f"def {title}({name}):\n", WISHES[request].format(**words)
        wanted = head + "".join(f"    {line}\n" for line in body.split("\n"))
        editor.open(f"{title}_{number}.py", f"{head}    return $0{result}\n")
        uri = editor.uri
        try:
            suggestion = await editor.edit(request.format(**words))
        except Refused as refused:
            if refused.code.startswith("model_"):
                raise
            return edit_distance(editor.texts[uri], wanted)
        await editor.accept(suggestion)
        editor.uri, shown = uri, editor.texts[uri]
        if corrects:
            editor.reload(wanted)
            editor.save()
        return edit_distance(shown, wanted)

    asked = [(each, request) for each in functions for request in WISHES]
    left = await asyncio.gather(*(ask(*each, n) for n, each in enumerate(asked)))
    await editor.stop()
    return left


def tacit(project: Path, *arguments: object) -> str:
    command = [sys.executable, "-m", "tacit_ls", *map(str, arguments)]
    done = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 3):
        sys.exit(f"tacit {arguments[0]} {arguments[1]} failed.")
    return done.stdout


def shuffle(project: Path, control: Path) -> None:
    """Gives `control` the same history, but for the answers that it would be trained on."""
    seen = [json.loads(line) for line in tacit(project, "memory", "export").splitlines()]
    asked = [each["suggestion"] for each in seen if each["kind"] == "suggested"]
    early = set(asked[: round(len(asked) * (1 - Recipe.held_out))])
    mixed = [each for each in seen if each["kind"] == "corrected" and each["suggestion"] in early]
    answers = random.Random(0).sample([each["final_text"] for each in mixed], len(mixed))
    for each, answer in zip(mixed, answers, strict=True):
        each["final_text"] = answer
    lines = (json.dumps(each | {"id": f"shuffled-{each['id']}"}) for each in seen)
    (file := control / "history.jsonl").write_text("\n".join(lines))
    tacit(control, "memory", "import", file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, for the project and Tacit's home")
    options, flags = parser.parse_known_args()  # The rest, such as --suites, go to `train run`.
    folder = options.folder.absolute()
    os.environ.update(TACIT_HOME=f"{folder}/home", TACIT_LESSONS="none", TACIT_TIMEOUT="3600")
    project, elsewhere, control = (folder / each for each in ("project", "elsewhere", "control"))
    for each in (project, elsewhere, control):
        each.mkdir(parents=True)
    asyncio.run(work(project, HISTORY, corrects=True))
    shuffle(project, control)
    before = asyncio.run(work(elsewhere, NEW, corrects=False))
    print(f"base: {sum(before)} characters in {len(before)} requests", flush=True)
    print(tacit(project, "train", "run", "--name", "house", *flags), flush=True)
    after = sum(asyncio.run(work(project, NEW, corrects=False)))
    print(f"now: {after} characters, {1 - after / sum(before):.0%} less than the base", flush=True)
    print(tacit(control, "train", "run", "--name", "shuffled", "--no-dpo", *flags))


if __name__ == "__main__":
    main()
