"""Whether trimming spoils right answers: `python -m benchmarks.infilling PATH`.

PATH is a folder with the `.jsonl.gz` files of OpenAI's human-eval-infilling. Each true answer
is the model's reply, alone and then followed by the text after the cursor. It goes through the
real `tacit lsp`, and the program that results must equal the original in every character.
"""

import argparse
import asyncio
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user
from tacit_ls.errors import TacitError
from tacit_ls.training.evaluation.suites import files_of
from tacit_ls.training.evaluation.suites.infilling import Row, rows_in
from tests.support.completing import can_fill, complete, take

TARGET = 0.99


async def is_right(editor: Any, model: Any, case: Row, reply: str) -> bool:
    editor.open("program.py", f"{case.prompt}$0{case.suffix}", "python")
    model.will_reply(reply)
    if item := await complete(editor, invoked=True):
        take(editor, item)
    text = editor.text
    editor.close()
    return bool(text == case.prompt + case.canonical_solution + case.suffix)


async def measure(files: list[Path], *, verbose: bool) -> bool:
    shares = []
    async with scripted_user() as user:
        can_fill(user.model)
        user.editor.notify(
            "workspace/didChangeConfiguration", {"settings": {"tacit": {"learn": False}}}
        )
        for file in files:
            cases = rows_in(file)
            for label, echoes in (("alone", False), ("followed by the rest", True)):
                wrong = []
                for case in cases:
                    reply = case.canonical_solution + case.suffix * echoes
                    if not await is_right(user.editor, user.model, case, reply):
                        wrong.append(case.task_id)
                right = len(cases) - len(wrong)
                shares.append(right / len(cases))
                print(f"{file.name}, {label}: {right} of {len(cases)} ({shares[-1]:.1%})")
                if verbose:
                    print(*(f"  {each}\n" for each in wrong), sep="", end="")
    return min(shares) >= TARGET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--verbose", action="store_true", help="name the programs that are wrong")
    arguments = parser.parse_args()
    try:
        files = files_of("infilling", arguments.path)
    except TacitError as error:
        parser.error(error.message)
    raise SystemExit(not asyncio.run(measure(files, verbose=arguments.verbose)))


if __name__ == "__main__":
    main()
