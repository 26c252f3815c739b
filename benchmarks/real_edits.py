"""Runs `tacit edit` on functions from other people's packages, with whichever model is set up.

Python's own parser judges each result: a clean diff, a clear refusal, or damage. A clean diff
stays inside its function and compiles. Whether it is a good edit is for a reader to say.
"""

import argparse
import ast
import random
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PACKAGES = ("alembic", "git", "httpx", "keyring", "mako", "prompt_toolkit", "pygments", "rich")
INSTRUCTIONS = (
    "Add a docstring",
    "Rename the parameter `{parameter}` to `given`",
    "Raise ValueError if `{parameter}` is None",
    "Log the call with the logging module",
    "Simplify this",
)


@dataclass(frozen=True)
class Function:
    path: Path
    name: str
    first: int
    last: int
    parameter: str


def functions_in(package: str) -> Iterator[Function]:
    for path in sorted(Path(sysconfig.get_path("purelib"), package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef) and node.end_lineno:
                first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                names = [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
                if names and 4 <= node.end_lineno - first < 25:
                    yield Function(path, node.name, first, node.end_lineno, names[0])


def is_clean(before: bytes, after: bytes, function: Function) -> bool:
    try:
        compile(after, "edited", "exec")
    except SyntaxError:
        return False
    lines = before.splitlines(keepends=True)
    above, below = lines[: function.first - 1], b"".join(lines[function.last :])

    def without_imports(lines: list[bytes]) -> list[bytes]:
        return [line for line in lines if line.strip() and b"import " not in line]

    kept = without_imports(after.splitlines(keepends=True))[: len(without_imports(above))]
    return after != before and after.endswith(below) and kept == without_imports(above)


def attempt(function: Function, instruction: str) -> tuple[str, str]:
    before = function.path.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, function.path.name)
        copy.write_bytes(before)
        where = f"{copy}:{function.first}-{function.last}"
        command = [sys.executable, "-P", "-m", "tacit_ls", "edit", where, instruction, "--yes"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        after = copy.read_bytes()
    if done.returncode == 0 and is_clean(before, after, function):
        return "clean diff", done.stdout + done.stderr
    if after == before and "error: Nothing was changed" in done.stderr:
        return "clear refusal", done.stderr
    return "DAMAGE OR FAILURE", done.stdout + done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    functions = [function for package in PACKAGES for function in functions_in(package)]
    tally: Counter[str] = Counter()
    for number, function in enumerate(random.Random(options.seed).sample(functions, options.count)):
        instruction = INSTRUCTIONS[number % len(INSTRUCTIONS)].format(parameter=function.parameter)
        verdict, output = attempt(function, instruction)
        tally[verdict] += 1
        print(f"=== {verdict}: {function.path.name} {function.name}: {instruction}", flush=True)
        print(output, flush=True)
    print(dict(tally))
    sys.exit(not tally.keys() <= {"clean diff", "clear refusal"})


if __name__ == "__main__":
    main()
