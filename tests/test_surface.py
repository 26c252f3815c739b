from tacit_ls.lsp.arguments import Decision
from tacit_ls.lsp.commands import _COMMANDS
from tacit_ls.tools import search
from tests.support.surface import missing, promised, surface


def test_all_that_was_offered_still_is_and_all_that_is_new_is_recorded():
    offered = surface()

    assert missing(promised(), among=offered) == [], "Users rely on these. Put them back."
    assert sorted(offered - promised()) == [], "Run `make docs`, which records these."


def test_a_lost_command_or_tool_and_a_field_that_must_now_be_given_are_noticed(monkeypatch):
    class Stricter(Decision):
        reason: str

    monkeypatch.delitem(_COMMANDS, "tacit.stop")
    monkeypatch.delattr(search, "grep")
    monkeypatch.setattr("tacit_ls.lsp.arguments.Decision", Stricter)

    lost = missing(promised(), among=surface())

    assert {"lsp command tacit.stop", "tool grep", "lsp command tacit.reject reason?"} < {*lost}
