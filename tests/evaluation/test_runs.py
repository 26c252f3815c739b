import json

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.intervals import wilson
from tacit_ls.training.evaluation.case import Verdict
from tacit_ls.training.evaluation.comparing import compare
from tacit_ls.training.evaluation.report import comparison_page, run_page
from tacit_ls.training.evaluation.run import Run
from tests.evaluation.tasks import bfcl, humaneval


@pytest.fixture
def questions(write_rows):
    return write_rows("BFCL_v4_irrelevance.json", *(bfcl(f"irrelevance_{n}") for n in range(3)))


def run_of(outcomes, suite="own"):
    verdicts = {
        str(number): Verdict(passed=each == "+", measures={"size": number + (each == "+")})
        for number, each in enumerate(outcomes)
    }
    return Run(suite=suite, model="m", verdicts=verdicts)


async def interrupt_after_two(run, model):
    model.will_reply("None fits.")
    model.will_reply("None fits.")
    model.will_reply(status=401)
    with pytest.raises(TacitError, match="2 of 3 cases are kept"):
        await run("bfcl")
    model.requests.clear()
    for _ in range(4):
        model.will_reply("None fits.")


async def test_an_interrupted_run_goes_on_and_a_finished_one_starts_again(run, model, questions):
    await interrupt_after_two(run, model)
    [journal] = Home.find().runs_folder.glob("*.jsonl")
    journal.write_text(journal.read_text() + '\n["torn", {"pas')

    assert (await run("bfcl")).passed == 3
    assert len(model.requests) == 1
    await run("bfcl")
    assert len(model.requests) == 4


@pytest.mark.parametrize("options", [{"fresh": True}, {"seed": 5}])
async def test_a_fresh_run_or_another_seed_asks_everything(run, model, questions, options):
    await interrupt_after_two(run, model)

    await run("bfcl", **options)

    assert [each["seed"] for each in model.requests] == [options.get("seed", 0)] * 3


async def test_a_question_that_has_changed_is_asked_again(run, model, questions):
    await interrupt_after_two(run, model)
    questions.write_text(questions.read_text().replace("Oslo", "Bergen", 1))

    await run("bfcl")

    assert len(model.requests) == 2


async def test_a_server_that_fails_on_the_second_try_fails_no_case(run, model, write_rows, sandbox):
    write_rows("HumanEval.jsonl", humaneval())
    model.will_reply("")
    model.will_reply(status=401)

    with pytest.raises(TacitError, match="another API key"):
        await run("humaneval")


def test_two_runs_are_paired_by_case():
    found = compare(run_of("+--------++-"), run_of("-++++++++++"))

    assert (found.total, found.gained, found.lost) == (11, 8, 1)
    assert found.p == 2 * (1 + 9) / 2**9
    assert 0 < found.passed.low < found.passed.difference == 7 / 11 < found.passed.high
    assert found.measures["size"].difference == 7 / 11


@pytest.mark.parametrize("other", [run_of("+", "other"), run_of("")])
def test_runs_with_nothing_in_common_are_refused(other):
    with pytest.raises(TacitError):
        compare(run_of("+"), other)


def test_the_interval_of_a_rate_is_wilsons():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


def test_a_models_text_stays_text_in_a_report():
    tag = "<script>alert(1)</script>"
    first, second = (
        Run(
            suite=tag,
            model=tag,
            verdicts={tag: Verdict(passed=each, reason=tag, answer=tag, measures={tag: 1})},
        )
        for each in (True, False)
    )

    for page in (run_page(second), comparison_page(compare(first, second), first, second)):
        assert "<script" not in page
        assert "&lt;script&gt;" in page


def test_the_commands_print_one_object_and_remember_nothing(tacit, model, questions, project, home):
    for name, calls in (("a", []), ("b", [("weather.get", {"city": "Oslo"})])):
        model.will_reply("Well.", calls=calls)
        done = tacit("eval", "run", "bfcl", "--data", ".", "--limit", "1", "--json", "--out", name)
        printed = json.loads(done.stdout)
        assert (printed["passed"], printed["total"]) == (not calls, 1)

    compared = tacit("eval", "compare", "a", "b/run.json", "--out", "both")

    assert "gained 0 and lost 1" in compared.stdout
    assert "weather.get" in (project / "both/comparison.html").read_text()
    assert not (home / "memory.db").exists()
