"""HumanEval infilling: a gap in a right function, asked as a completion in an editor is."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from tacit_ls.agent.call import Call
from tacit_ls.agent.completion.asking import ask_for
from tacit_ls.agent.completion.prompt import Cursor, build_prompt
from tacit_ls.agent.completion.site import Site
from tacit_ls.syntax.languages import PYTHON
from tacit_ls.training.evaluation.case import Case, Verdict
from tacit_ls.training.evaluation.judge import Judge
from tacit_ls.training.evaluation.rows import read_rows
from tacit_ls.training.evaluation.seeding import SeededClient
from tacit_ls.training.evaluation.suites.humaneval import SECONDS, tests_of
from tacit_ls.training.evaluation.suites.suite import Setup


class Row(BaseModel):
    task_id: str
    prompt: str
    suffix: str
    canonical_solution: str
    entry_point: str
    test: str


def rows_in(file: Path) -> list[Row]:
    return read_rows(file, Row, "HumanEval infilling")


def load(files: Sequence[Path], setup: Setup) -> list[Case]:
    rows = [row for file in files for row in rows_in(file)]
    judge = Judge("python", setup.settings, setup.home, SECONDS)
    return [Case(row.task_id, row.model_dump_json(), partial(_attempt, row, judge)) for row in rows]


async def _attempt(row: Row, judge: Judge, call: Call) -> Verdict:
    assert isinstance(call.client, SeededClient), "`run_cases` gives each attempt one."
    await judge.make_sure()
    filler = call.client.filler
    model, family = await filler.model()
    text, offset = row.prompt + row.suffix, len(row.prompt)
    cursor = Cursor(text, offset, Site.at(text, offset, PYTHON), "solution.py")
    prompt = build_prompt(cursor, (), family, model.window, call.mask)
    written = ""
    if prompt:
        written = await ask_for(filler, model, family, prompt.gap, cursor.site, call.mask) or ""
    fault = await judge.fault(
        row.prompt + written + row.suffix, tests_of(row.test, row.entry_point)
    )
    # Some gaps can stay empty, but a model that says nothing has not filled them.
    if not written.strip() and row.canonical_solution.strip():
        fault = "nothing was offered"
    measures = {"exact": float(written.strip() == row.canonical_solution.strip())}
    return Verdict(passed=not fault, reason=fault, answer=written, measures=measures)
