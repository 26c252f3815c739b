import gzip
import json

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.model.messages import ToolCall
from tacit_ls.settings.schema import Settings
from tacit_ls.training.evaluation.suites import find_suites, load_cases
from tacit_ls.training.evaluation.suites.matching import mismatch
from tests.evaluation.tasks import BODY, BUGGY, CHECK, HEAD, PROMPT, bfcl, humaneval
from tests.support.completing import can_fill
from tests.support.reading import fence


def outcomes(run):
    return [each.passed for each in run.verdicts.values()]


def ids(suite, data, **options):
    cases = load_cases(suite, data, Settings(sandbox="none"), Home.find(), **options)
    return [each.id for each in cases]


async def test_humaneval_takes_right_answers_in_any_form(run, model, write_rows, sandbox):
    demonstrated = fence(f"{PROMPT}{BODY}\n# Example usage\nprint(remove_odd(input()))")
    right = [fence(PROMPT + BODY), HEAD + BODY, BODY, f"Sure!\n{demonstrated}\nIt filters."]
    write_rows("HumanEval.jsonl", *map(humaneval, range(6)))
    for reply in (*right, fence(HEAD + BUGGY), "", ""):
        model.will_reply(reply)

    found = await run("humaneval")

    assert outcomes(found) == [True] * 4 + [False] * 2
    assert found.verdicts["Own/5"].reason == "the reply is empty"
    assert PROMPT in model.prompt


async def test_mbpp_shows_its_tests_and_then_runs_them(run, model, write, sandbox):
    task = {
        "prompt": "Write a root.",
        "test_imports": ["import math"],
        "test_list": ["assert math.isclose(root(4), 2)"],
    }
    write("sanitized-mbpp.json", json.dumps([task | {"task_id": each} for each in (1, 2)]))
    model.will_write("def root(n):\n  return n ** 0.5\n\nassert root(4) == 5")
    model.will_write("def root(n):\n  return n")

    assert outcomes(await run("mbpp-sanitized")) == [True, False]
    assert task["test_list"][0] in model.prompt


async def test_a_fix_must_pass_and_a_broken_one_is_never_applied(run, model, write_rows, sandbox):
    more = {"buggy_solution": BUGGY, "test": f"{CHECK}\ncheck(remove_odd)"}
    write_rows("python.jsonl", *(humaneval(each) | more for each in range(3)))
    for code in (HEAD + BODY, PROMPT + BUGGY, *[f"{HEAD}    return [n for"] * 2):
        model.will_write(code)

    found = await run("humanevalpack")

    assert outcomes(found) == [True, False, False]
    assert found.measures["unparsable"].mean == 0
    assert "would not parse" in found.verdicts["Own/2"].reason


async def test_infilling_goes_through_the_completion_prompt(run, model, write_rows, sandbox):
    gap = {
        "canonical_solution": "    kept = filter(is_even, numbers)\n",
        "suffix": "    return list(kept)\n",
    }
    write_rows("HumanEval-SingleLineInfilling.jsonl", *(humaneval(each) | gap for each in range(2)))
    with pytest.raises(TacitError, match="not a model that can fill in the middle"):
        await run("infilling")
    can_fill(model)
    model.will_reply(gap["canonical_solution"] + gap["suffix"])
    model.will_reply("    kept = numbers\n")

    found = await run("infilling", seed=7)

    assert outcomes(found) == [True, False]
    assert found.verdicts["Own/0"].measures == {"exact": 1}
    assert f"{PROMPT}<|fim_suffix|>" in model.prompt
    assert model.requests[-1]["seed"] == 7


@pytest.mark.parametrize("has_a_tool_parser", [True, False])
async def test_bfcl_wants_the_right_calls_or_none(run, model, write_rows, has_a_tool_parser):
    model.has_a_tool_parser = has_a_tool_parser
    both = [{"weather.get": {"city": [each], "above": ["", 0.0]}} for each in ("Oslo", "New York")]
    write_rows("BFCL_v4_parallel.json", bfcl("parallel_0"), bfcl("parallel_1"))
    write_rows(
        "possible_answer/BFCL_v4_parallel.json",
        *({"id": f"parallel_{n}", "ground_truth": both} for n in (0, 1)),
    )
    write_rows("BFCL_v4_irrelevance.json", bfcl("irrelevance_0"), bfcl("irrelevance_1"))
    oslo = ("weather.get", {"city": "Oslo", "above": 0})
    model.will_reply(calls=[("weather.get", {"city": "new york"}), oslo])
    model.will_reply(calls=[oslo, oslo])
    model.will_reply("No tool does that.")
    model.will_reply(calls=[oslo])

    found = await run("bfcl")

    assert outcomes(found) == [True, False, True, False]
    assert found.measures.keys() == {"parallel", "irrelevance"}
    assert ("tools" in model.requests[-1]) == has_a_tool_parser
    assert '"above": {"type": "number"}' in model.prompt + json.dumps(model.requests[-1])


@pytest.mark.parametrize(
    ("arguments", "is_right"),
    [
        ({"n": 1}, True),
        ({"n": 1, "at": [{"x": 2}]}, True),
        ({"n": True}, False),
        ({"n": "1"}, False),
        ({"n": 1.0}, False),
        ({}, False),
        ({"n": 1, "more": 2}, False),
        ({"n": 1, "at": [{"x": 4}]}, False),
        ({"n": 1, "at": [{}]}, False),
    ],
)
def test_arguments_must_have_an_accepted_value_and_type(arguments, is_right):
    answer = ("f", {"n": [1], "at": ["", [{"x": [2, 3], "y": ["", 0]}]]})
    schemas = {"f": {"properties": {"n": {"type": "integer"}, "at": {"type": "array"}}}}

    assert (mismatch([ToolCall("f", arguments)], [answer], schemas) == "") == is_right


def test_a_call_that_fits_two_answers_leaves_the_other_its_own():
    calls = [ToolCall("f", {"n": 1}), ToolCall("f", {"n": 2})]

    assert mismatch(calls, [("f", {"n": [1, 2]}), ("f", {"n": [1]})], {}) == ""


def test_data_is_found_from_its_file_its_folder_or_above(write, project):
    text = "\ufeff" + "".join(f"{json.dumps(humaneval(each))}\r\n" for each in range(3))
    file = write("humaneval/HumanEval.jsonl.gz", gzip.compress(text.encode()))

    for data in (file, file.parent, project):
        assert ids("HumanEval", data, limit=2) == ["Own/0", "Own/1"]
    assert find_suites(project) == {"humaneval": file.parent}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "has no rows"),
        (f"{json.dumps(humaneval())}\n{{torn", "Line 2 of"),
        (b"\x1f\x8b\x08", "damaged gzip"),
        ('{"task_id": "a"}', "`prompt` is missing"),
        (json.dumps(humaneval() | {"suffix": ""}), "belongs to another set"),
        (json.dumps([humaneval()] * 2), "more than once"),
    ],
)
def test_bad_data_is_refused_with_the_reason(write, content, said):
    with pytest.raises(TacitError, match=said):
        ids("humaneval", write("tasks.jsonl", content))
