import pytest

from tests.support.completing import can_fill


@pytest.fixture
def model(model, monkeypatch):
    can_fill(model)
    monkeypatch.setenv("TACIT_COMPLETIONS_DELAY", "0")
    return model
