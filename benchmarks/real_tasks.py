"""Small tasks for the agent with a real model, each judged by running a check on its result.

The model is TACIT_MODEL_URL's, or else the embedded TACIT_MODEL. Every command is allowed, so this
needs bubblewrap. The tasks are model-written.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.editor import Editor, Refused

FILES = {
    "cart.py": "def total(prices):\n    return sum(prices) + 1\n",
    "config.py": "TIMEOUT = 10\nRETRIES = 3\n",
    "report.py": "from cart import total\n\n\ndef line(prices):\n    return f'{total(prices)}'\n",
    "old.py": "UNUSED = True\n",
    "test_cart.py": (
        "import unittest\n\nfrom cart import total\n\n\nclass Total(unittest.TestCase):\n"
        "    def test_adds(self):\n        self.assertEqual(total([1, 2]), 3)\n"
    ),
}
TASKS = {
    "Create hello.py, which prints hello.": "import hello",
    "Delete the file old.py.": "import os; assert not os.path.exists('old.py')",
    "Set TIMEOUT to 30 in config.py.": "from config import *; assert (TIMEOUT, RETRIES) == (30, 3)",
    "Run the tests, and fix the bug in cart.py.": "import cart; assert cart.total([1, 2]) == 3",
    "Rename total to amount everywhere.": (
        "import cart, report, test_cart; assert cart.amount([]) == 1 and report.line([]) == '1'"
    ),
}


async def attempt(root: Path, task: str, check: str, *, is_verbose: bool) -> bool:
    root.mkdir()
    for name, text in FILES.items():
        (root / name).write_text(text)
    editor, started = await Editor(root).start(settings={"agent_steps": 8}), time.monotonic()
    editor.answer = "Allow once"
    try:
        result = await editor.chat(f"/agent {task}")
    except Refused as refused:
        result = {"reply": refused.message}
    is_untouched = {each.name: each.read_text() for each in root.iterdir()} == FILES
    if suggestion := result.get("suggestion"):
        await editor.accept(suggestion)
        for uri in [*editor.texts]:
            editor.uri = uri
            editor.save()
    await editor.stop()
    is_done = not subprocess.run(
        [sys.executable, "-c", check], cwd=root, capture_output=True
    ).returncode
    steps = [each for each in editor.sent("tacit/step") if each["state"] != "running"]
    states = Counter(each["state"] for each in steps)
    print(
        f"{'done    ' if is_done else 'not done'}  {task}  {states['done']} calls worked, "
        f"{states['failed']} failed, {time.monotonic() - started:.0f} s"
        + "  FILES CHANGED BEFORE REVIEW"
        * (not is_untouched)
    )
    for each in steps if is_verbose else ():
        print(f"    {each['title']} -> {each['detail'][:160]!r}")
    if is_verbose:
        print(f"    {result['reply'][:400]!r}")
    return is_done


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="Show each step.")
    is_verbose = parser.parse_args().verbose
    if not shutil.which("bwrap"):
        raise SystemExit("Install bubblewrap: this allows whatever the model wants to run.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            TACIT_HOME=f"{folder}/home", TACIT_EMBEDDINGS="false", TACIT_IDLE_SECONDS="20"
        )
        done = [
            await attempt(Path(folder, str(number)), *each, is_verbose=is_verbose)
            for number, each in enumerate(TASKS.items())
        ]
    print(f"{sum(done)} of {len(done)} done")


if __name__ == "__main__":
    asyncio.run(main())
