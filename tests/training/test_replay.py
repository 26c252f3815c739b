import json
import re

from tests.support.history import logging_edits, worked
from tests.support.model_server import prompt_of


def prints(request):
    n = re.search(r"report item (\d+)$", prompt_of(request))[1]
    return f"def step_{n}(item_{n}):\n    print(item_{n})"


def test_memory_helps_from_the_third_request_on_and_never_sees_its_future(
    project, model, tacit, write, observations
):
    worked(project, *logging_edits(range(5)))
    write(".tacit/lessons.toml", '[[lesson]]\nnote = "From the future."\n')
    assert tacit("lessons", "add", "Also from the future.").returncode == 0
    model.writes, before = prints, observations()

    done = tacit("eval", "run", "replay", "--json")

    run = json.loads(done.stdout)
    assert (run["passed"], run["total"]) == (3, 5)
    measures = [each["measures"] for each in run["verdicts"].values()]
    assert [each["distance"] for each in measures] == [3, 3, 0, 0, 0]
    assert [each["distance_memory_off"] for each in measures] == [3] * 5
    prompts = [prompt_of(each) for each in model.requests]
    assert any("log.info(item_0)" in each for each in prompts)
    for prompt in prompts:
        assert "future" not in prompt
        assert all(n < prompt[-1] for n in re.findall(r"log\.info\(item_(\d)", prompt))
    assert observations() == before


def test_with_no_history_it_says_so(model, tacit):
    done = tacit("eval", "run", "replay")

    assert done.returncode == 1
    assert "nothing to replay" in done.stderr
