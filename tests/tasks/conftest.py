import pytest

from tests.lsp.conftest import any_plain, plain, start_plain  # noqa: F401


@pytest.fixture
def agent(editor, model):
    """One turn, in which the model makes the calls scripted so far and then says that it is done."""

    def agent(message="/agent do it", **more):
        model.will_reply("Done.")
        return editor.chat(message, **({"conversation": "chat"} | more))

    return agent


@pytest.fixture
def asked(editor):
    return lambda: editor.sent("window/showMessageRequest")
