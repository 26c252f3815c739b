"""HumanEvalPack: fix the bug in a function, whose docstring says what it should do."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from tacit_ls.agent.intent import Intent
from tacit_ls.errors import TacitError
from tacit_ls.text.document import join_lines
from tacit_ls.training.evaluation.case import Case
from tacit_ls.training.evaluation.exercise import Exercise
from tacit_ls.training.evaluation.judge import Judge
from tacit_ls.training.evaluation.rows import bad_data, read_rows
from tacit_ls.training.evaluation.suites.humaneval import SECONDS
from tacit_ls.training.evaluation.suites.suite import Setup

_LANGUAGES = {"python": "python", "javascript": "js", "go": "go", "java": "java"}


class Row(BaseModel):
    task_id: str
    prompt: str
    buggy_solution: str
    entry_point: str
    test: str
    test_setup: str | None = None


def load(files: Sequence[Path], setup: Setup) -> list[Case]:
    judge, exercises = read(files, setup)
    return [each.as_case(judge) for each in exercises]


def read(files: Sequence[Path], setup: Setup) -> tuple[Judge, list[Exercise]]:
    """Without a language: Python, or the only one there is."""
    wanted = (setup.language or "python").strip().lower()
    wanted = _LANGUAGES.get(wanted, wanted)
    if wanted not in _LANGUAGES.values():
        choices = ", ".join(_LANGUAGES.values())
        raise TacitError("bad_request", f"--language must be one of: {choices}.")
    for file in sorted(files, key=lambda each: each.name.partition(".")[0] != wanted):
        rows = read_rows(file, Row, "HumanEvalPack")
        language = _LANGUAGES.get(rows[0].task_id.partition("/")[0].lower(), wanted)
        if language == wanted or (setup.language is None and len(files) == 1):
            judge = Judge(language, setup.settings, setup.home, SECONDS)
            return judge, [_exercise(row, language) for row in rows]
    raise bad_data(f"{files[0].parent} has no {wanted} tasks in {files[0].name} or beside it")


def _exercise(row: Row, language: str) -> Exercise:
    text, tests = row.prompt + row.buggy_solution, row.test
    if language == "go":
        text, tests = f"package main\n\n{text}", f"{row.test_setup or ''}\n{tests}"
    elif language == "java":
        imports = ["import java.util.*;", *re.findall(r"(?m)^import .*", row.prompt)]
        tests = join_lines([*imports, tests])
    return Exercise(row.task_id, text, Intent.FIX, f"Fix the bug in `{row.entry_point}`.", tests)
