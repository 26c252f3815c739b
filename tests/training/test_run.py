"""What is refused before any training. tests/real has the training itself."""

from tacit_ls.training.examples import examples_of
from tests.support.history import logging_edits, worked

CALL = {"type": "function", "function": {"name": "grep", "arguments": {"pattern": "x"}}}
TASK = {
    "messages": [
        {"role": "user", "content": "Find x."},
        {"role": "assistant", "content": "", "tool_calls": [CALL]},
        {"role": "tool", "content": "a.py:1"},
        {"role": "assistant", "content": "In a.py."},
    ],
    "tools": [{"type": "function", "function": {"name": "grep", "description": "Search."}}],
}


def test_too_little_data_is_refused_with_the_numbers(project, model, tacit, suites):
    worked(project, *logging_edits(range(10)))
    few = tacit("train", "run")
    assert few.returncode == 1
    assert "at least 20 rows, and there are 8, with 2 more held out" in few.stderr

    worked(project, *logging_edits(range(10, 30)))
    unprovable = tacit("train", "run", "--suites", suites)
    assert (
        "needs 10 kept edits that no adapter was trained on, and there are 6" in unprovable.stderr
    )

    assert "Leave out --resume" in tacit("train", "run", "--resume").stderr


def test_each_step_of_a_task_is_an_answer_in_the_form_that_the_model_takes():
    native = [*examples_of(TASK, takes_tools=True)]
    assert [each["completion"] for each in native] == [[TASK["messages"][n]] for n in (1, 3)]

    first, second = examples_of(TASK, takes_tools=False)
    assert "- grep(): Search." in first["prompt"][0]["content"]
    [call] = first["completion"]
    assert '<tool_call>\n{"name": "grep", "arguments": {"pattern": "x"}}' in call["content"]
    assert second["prompt"][-1] == {
        "role": "user",
        "content": "<tool_response>\na.py:1\n</tool_response>",
    }
