import json
import shutil

import pytest

from tacit_ls.listener import Listener
from tacit_ls.training.evaluation.evaluating import evaluate


@pytest.fixture
def sandbox():
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed: make tools")


@pytest.fixture
def write_rows(write):
    return lambda name, *rows: write(name, "".join(f"{json.dumps(each)}\n" for each in rows))


@pytest.fixture
def run(project, model):
    """One case at a time, so that each gets the reply that was scripted for it."""

    def run(suite, data=project, **options):
        return evaluate(suite, data, Listener(), jobs=1, **options)

    return run
