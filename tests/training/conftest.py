import json

import pytest


@pytest.fixture
def export(tacit):
    def export(format, *flags):
        done = tacit("train", "export", "--format", format, *flags)
        assert done.returncode == 0, done.stderr
        export.said = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return export
