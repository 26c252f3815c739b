import json
import shutil

import pytest


@pytest.fixture
def export(tacit):
    def export(format, *flags):
        done = tacit("train", "export", "--format", format, *flags)
        assert done.returncode == 0, done.stderr
        export.said = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return export


@pytest.fixture
def suites(tmp_path):
    """A folder with a HumanEval of one task."""
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap: run `make tools`")
    task = {
        "task_id": "one",
        "prompt": 'def double(n):\n    """Twice n."""\n',
        "entry_point": "double",
        "test": "def check(candidate):\n    assert candidate(3) == 6\n",
    }
    (tmp_path / "suites").mkdir()
    (tmp_path / "suites" / "HumanEval.jsonl").write_text(json.dumps(task))
    return tmp_path / "suites"
