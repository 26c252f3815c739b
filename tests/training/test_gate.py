import re

import pytest

from tacit_ls.home import Home
from tacit_ls.memory.adapters import Adapter
from tacit_ls.training import gate
from tacit_ls.training.evaluation.case import Verdict
from tacit_ls.training.evaluation.comparing import compare
from tacit_ls.training.evaluation.replay import (
    DISTANCE,
    DISTANCE_OFF,
    LOST_OFF,
    REFUSED_OFF,
    replayable,
)
from tacit_ls.training.evaluation.run import Run
from tacit_ls.training.past import Past
from tacit_ls.training.serving import open_shelf
from tests.support.history import logging_edits, worked
from tests.support.model_server import prompt_of
from tests.support.tiny_model import make_adapter


def writes(request):
    """An adapter's name says how it behaves."""
    name, prompt = request["model"], prompt_of(request)
    if "double" in prompt:
        return (
            f'def double(n):\n    """Twice n."""\n    return {0 if "forgetful" in name else 2} * n'
        )
    n = re.search(r"report item (\d+)$", prompt)[1]
    return f"def step_{n}(item_{n}):\n    {'log.info' if 'logs' in name else 'print'}(item_{n})"


def test_only_an_adapter_that_wins_and_loses_nothing_is_promoted(project, model, tacit, suites):
    worked(project, *logging_edits(range(10)))
    model.loads_while_running, model.writes = True, writes
    shelf = open_shelf(Home.find(), project)

    def judged(name):
        make_adapter(shelf.folder(name), "scripted")
        shelf.add(Adapter(name=name, base="scripted", rank=4))
        return tacit("train", "gate", name, "--suites", suites)

    forgetful = judged("logs-forgetful")
    assert forgetful.returncode == 3
    assert "kept aside" in forgetful.stdout
    assert "humaneval it regressed, passing 0 of 1, against 1" in shelf.get("logs-forgetful").reason
    assert (shelf.current(), model.adapters) == (None, {})

    assert "left 0.0 tokens to correct in each, against 3.0" in judged("logs").stdout
    assert shelf.current().name == "logs"

    assert "no better" in judged("logs-too").stdout
    assert shelf.current().name == "logs"


def test_what_an_adapter_was_trained_on_is_no_proof(project):
    edits = logging_edits(range(5))
    worked(project, *edits, edits[0], edits[4])
    outcomes = replayable(Past(Home.find(), project))
    seen = outcomes[0].fingerprint(outcomes[0].kept)
    adapter = Adapter(name="a", base="b", rank=1, trained_until=outcomes[2].time, trained_on=[seen])

    kept = gate.held_out(outcomes, [adapter])

    assert [each.request.instruction for each in kept] == ["report item 3", "report item 4"]


def compared(*runs):
    return compare(
        *(
            Run(suite="s", model="m", verdicts=dict(zip(map(str, range(999)), each, strict=False)))
            for each in runs
        )
    )


def replayed(distances, on=None, refused=0, lost=0):
    return [
        Verdict(
            passed=False,
            measures={
                DISTANCE_OFF: each,
                DISTANCE: each if on is None else on,
                REFUSED_OFF: n < refused,
                LOST_OFF: lost,
            },
        )
        for n, each in enumerate(distances)
    ]


@pytest.mark.parametrize(
    ("new", "is_passed", "said"),
    [
        (replayed([2] * 20), True, "2.0 tokens to correct in each, against 5.0"),
        (replayed([0, 9] * 10), False, "may be chance"),
        (replayed([7] * 20), False, "no better"),
        (replayed([2] * 20, refused=4), False, "20% of its replies were unusable"),
        (replayed([2] * 20, lost=2), False, "dropped 2.0 of your own words"),
        (replayed([2] * 20, on=8), False, "with lessons on"),
    ],
)
def test_replay_must_show_a_real_gain(new, is_passed, said):
    found = gate.on_replay(compared(replayed([5] * 20), new))

    assert found.is_passed is is_passed
    assert said in found.reason


@pytest.mark.parametrize(
    ("total", "lost", "gained", "is_passed"),
    [(164, 0, 0, True), (164, 6, 4, True), (164, 9, 4, False), (900, 10, 0, False)],
)
def test_a_suite_may_lose_only_a_little_and_only_by_chance(total, lost, gained, is_passed):
    old = [Verdict(passed=n >= gained) for n in range(total)]
    new = [Verdict(passed=n < total - lost) for n in range(total)]

    assert gate.on_a_suite(compared(old, new), 0.02).is_passed is is_passed
