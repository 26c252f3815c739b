"""HumanEval: write a Python function from its docstring."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tacit_ls.agent.intent import Intent
from tacit_ls.training.evaluation.case import Case
from tacit_ls.training.evaluation.exercise import Exercise
from tacit_ls.training.evaluation.judge import Judge
from tacit_ls.training.evaluation.rows import read_rows
from tacit_ls.training.evaluation.suites.suite import Setup

SECONDS = 6


class Row(BaseModel):
    task_id: str
    prompt: str
    entry_point: str
    test: str
    # The sets that were made from this one have all of its fields.
    suffix: None = None
    buggy_solution: None = None


def load(files: Sequence[Path], setup: Setup) -> list[Case]:
    rows = read_rows(files[0], Row, "HumanEval")
    judge = Judge("python", setup.settings, setup.home, SECONDS)
    return [_exercise(row).as_case(judge) for row in rows]


def tests_of(test: str, entry_point: str) -> str:
    return f"{test}\n\ncheck({entry_point})\n"


def _exercise(row: Row) -> Exercise:
    instruction = f"Write the body of `{row.entry_point}`, so that it does what its docstring says."
    tests = tests_of(row.test, row.entry_point)
    return Exercise(row.task_id, row.prompt, Intent.EDIT, instruction, tests)
