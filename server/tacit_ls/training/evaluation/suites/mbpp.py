"""MBPP: write a short Python program from a sentence and its tests."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import AliasChoices, BaseModel, Field

from tacit_ls.agent import prompts
from tacit_ls.agent.intent import Intent
from tacit_ls.text.document import join_lines
from tacit_ls.training.evaluation.case import Case
from tacit_ls.training.evaluation.exercise import Exercise
from tacit_ls.training.evaluation.judge import Judge
from tacit_ls.training.evaluation.rows import read_rows
from tacit_ls.training.evaluation.suites.suite import Setup

# The set's own answer to task 123 takes over 5.
_SECONDS = 15


class Row(BaseModel):
    """Of the sanitized set, or of the full one."""

    task_id: int | str
    prompt: str = Field(validation_alias=AliasChoices("prompt", "text"))
    test_list: list[str] = Field(min_length=1)
    test_imports: list[str] = []
    test_setup_code: str = ""


def load(files: Sequence[Path], setup: Setup) -> list[Case]:
    rows = read_rows(files[0], Row, "MBPP")
    judge = Judge("python", setup.settings, setup.home, _SECONDS)
    return [_exercise(row).as_case(judge) for row in rows]


def _exercise(row: Row) -> Exercise:
    # As in the set's paper: only the tests say what the function is called.
    shown = prompts.fenced(row.test_list, "python")
    instruction = f"{row.prompt}\nIt must satisfy these, which are not to be repeated:\n{shown}"
    tests = join_lines([*row.test_imports, row.test_setup_code, *row.test_list])
    return Exercise(f"MBPP/{row.task_id}", "", Intent.GENERATE, instruction, tests)
