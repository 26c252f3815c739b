"""The user's own requests, asked again in order, with memory on and off.

Each knows only the Observations from before it was first asked. They are played into a store of
their own, so neither today's lessons nor any `lessons.toml` can tell it the answer.
"""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from tacit_ls.agent import editing
from tacit_ls.agent.call import Call
from tacit_ls.agent.intent import Intent
from tacit_ls.agent.task import Task
from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_folder
from tacit_ls.learning.library import Library
from tacit_ls.memory.store import Store
from tacit_ls.settings.schema import LessonKind
from tacit_ls.text.change import Change
from tacit_ls.text.document import join_lines
from tacit_ls.text.likeness import distance, words
from tacit_ls.training.evaluation.case import Case, Verdict, raise_if_the_servers
from tacit_ls.training.outcomes import Outcome
from tacit_ls.training.past import Past
from tacit_ls.workspace.repository import Repository

DISTANCE, DISTANCE_OFF = "distance", "distance_memory_off"
REFUSED_OFF, PASSED_OFF = "refused_memory_off", "passed_memory_off"
LOST_OFF = "lost_memory_off"


def replayable(past: Past) -> list[Outcome]:
    """The edits that ended in text which the user kept, oldest first."""
    return [
        each
        for each in past.outcomes
        if each.kept
        and each.kept.lines != each.request.target
        and each.request.instruction
        and each.request.intent is not Intent.TEST
        and not (each.turn or each.is_paused or past.is_private(each.request.path))
    ]


def replay_cases(
    past: Past, outcomes: Sequence[Outcome], on_progress: Callable[[str, float | None], None]
) -> list[Case]:
    """This blocks. `outcomes` are in order of time."""
    if not outcomes:
        raise TacitError(
            "no_history",
            "There is nothing to replay: no edit has been accepted in this repository yet. "
            "Run this where you have worked with Tacit.",
        )
    unseen = deque(each for each in past.observations if not past.is_private(each.path or ""))
    cases = []
    with _empty_library(past.home) as library:
        for number, outcome in enumerate(outcomes):
            on_progress("Learning what was known at the time", number / len(outcomes))
            known = []
            while unseen and unseen[0].time < outcome.time:
                known.append(unseen.popleft())
            library.record(*known)
            request = outcome.request
            advice = Advice(
                library.catch_up(),
                frozenset(get_args(LessonKind)),
                request.path,
                request.language,
                instruction=request.instruction,
            ).recalling(library, join_lines(request.target))
            content = repr((request, outcome.kept, advice.for_the_prompt(), advice.book.rewrites))
            name = f"{request.path}: {request.instruction[:80]} ({outcome.id[:8]})"
            cases.append(Case(name, content, partial(_attempt, outcome, advice)))
    return cases


@contextmanager
def _empty_library(home: Home) -> Iterator[Library]:
    make_private_folder(home.runs_folder)
    with tempfile.TemporaryDirectory(dir=home.runs_folder) as name:
        folder = Path(name)
        # Tacit's home may lie in a repository, whose lessons are today's.
        (folder / ".git").mkdir()
        with (
            closing(Store(folder / "memory.db")) as store,
            closing(
                Library(Home(folder, folder, folder, folder), store, Repository(folder))
            ) as library,
        ):
            yield library


async def _attempt(outcome: Outcome, advice: Advice, call: Call) -> Verdict:
    assert outcome.kept is not None
    task, advice = outcome.request.task, advice.suited_to(call.model)
    off = on = await _answer(call, task)
    if lessons := tuple(text for text, _ in advice.for_the_prompt()):
        on = await _answer(call, replace(task, lessons=lessons))
    if isinstance(on, Change):
        on = advice.rewrite(task.source, on)[0]
    wanted = _text_after(Change(task.target.span, outcome.kept.lines), task)
    left, left_off = (distance(_text_after(each, task), wanted) for each in (on, off))
    spared = words(outcome.request.target) & words(outcome.kept.lines)
    measures: dict[str, float] = {
        DISTANCE: left,
        DISTANCE_OFF: left_off,
        PASSED_OFF: left_off == 0,
        REFUSED_OFF: isinstance(off, str),
        LOST_OFF: len(spared - words([_text_after(off, task)])),
    }
    if isinstance(on, str):
        return Verdict(passed=False, reason=on, measures=measures)
    if not left:
        return Verdict(passed=True, answer=join_lines(on.lines), measures=measures)
    both = f"{join_lines(on.lines)}\nYou kept:\n{join_lines(outcome.kept.lines)}"
    return Verdict(passed=False, reason="it is not what you kept", answer=both, measures=measures)


async def _answer(call: Call, task: Task) -> Change | str:
    """Returns the Change, or the reason why there is none."""
    try:
        return (await editing.edit(call, task, lambda _: False)).change
    except TacitError as error:
        raise_if_the_servers(error)
        return error.message


def _text_after(answer: Change | str, task: Task) -> str:
    """Imports are left out: the lines that were stored may not reach the top of the file."""
    lines = task.source.lines
    return join_lines(
        lines if isinstance(answer, str) else replace(answer, imports=()).applied_to(lines)
    )
