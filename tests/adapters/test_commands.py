import json
from contextlib import closing

import pytest

from tacit_ls.cli.vllm import start
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.arms import Arm, Comparison, compare
from tacit_ls.memory.adapters import Split
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.workspace.repository import Repository

SPLIT = Split(new="ours", old="base", share=0.5)


def seen(split, arm, suggestion, kind, **details):
    details |= {"split": split.id, "arm": arm}
    return Observation(kind=kind, suggestion=suggestion, details=details)


def test_loading_promotes_nothing_and_removing_unloads(tacit, model, shelf, trained):
    folder = trained("ours")

    assert tacit("train", "load", "ours").stdout.split() == [*model.adapters]
    listing = json.loads(tacit("train", "list", "--json").stdout)
    assert listing["current"] is None
    assert [(each["name"], each["state"]) for each in listing["adapters"]] == [("ours", "untried")]
    assert "No adapter is promoted" in tacit("train", "split", "0.5").stderr

    assert tacit("train", "remove", "ours", "--yes").returncode == 0
    assert (model.adapters, shelf.all(), folder.exists()) == ({}, [], False)


def test_the_promoted_adapter_answers_in_the_terminal_until_it_is_rolled_back(
    tacit, model, write, trained
):
    trained("ours", promoted=True)
    write("a.py", "x = 0\n")
    model.will_write("x = 1")

    assert tacit("edit", "a.py:1", "add one", "--yes").returncode == 0
    assert [model.requests[-1]["model"]] == [*model.adapters]
    assert "ours 100% promoted" in " ".join(tacit("train", "list").stdout.split())
    assert "rollback" in tacit("train", "remove", "ours", "--yes").stderr
    assert "loads it again" in tacit("train", "unload", "ours").stderr
    assert model.adapters == {}
    model.will_reply("OK")
    assert "ours is loaded" in tacit("doctor").stdout

    assert "The base model answers" in tacit("train", "rollback").stdout
    assert model.adapters == {}


def test_a_teams_adapter_that_the_user_names_wins_over_their_own(
    tacit, model, trained, monkeypatch
):
    trained("ours", promoted=True)
    model.adapters["team"] = "/adapters/team"
    monkeypatch.setenv("TACIT_MODEL", "team")
    model.will_reply("Hello.")

    tacit("chat", "What is a monad?")

    assert [model.requests[-1]["model"]] == [*model.adapters] == ["team"]


def test_stats_compare_the_arms_of_the_latest_split_only(tacit, project, shelf, trained):
    trained("ours", promoted=True, share=0.1)
    earlier = shelf.read().split
    assert "ours gets 50%" in tacit("train", "split", "0.5").stdout
    assert "too early" in tacit("stats").stdout
    split = shelf.read().split
    rows = [seen(earlier, "ours", "earlier", "rejected")] + [
        seen(split, arm, f"{arm} {n}", "accepted" if n < accepted else "rejected")
        for arm, accepted, total in (("ours", 56, 70), ("base", 48, 80))
        for n in range(total)
    ]
    with closing(Store(Home.find().store_file)) as store:
        store.append(Repository(project).checkout().keys, rows)

    found = json.loads(tacit("stats", "--json").stdout)["split"]

    assert [(each["name"], each["acceptance"]) for each in found["arms"]] == [
        ("ours", 0.8),
        ("base", 0.6),
    ]
    assert found["difference"] == pytest.approx(0.2)
    assert found["interval"] == pytest.approx([0.0524, 0.3339], abs=1e-4)
    assert "You accept more from ours" in tacit("stats").stdout


def test_a_request_counts_once_however_often_it_is_refined_and_whatever_it_touches():
    rows = [
        seen(SPLIT, "ours", "draft", "suggested"),
        seen(SPLIT, "ours", "refined", "accepted", first="draft"),
        *(seen(SPLIT, "ours", f"file {n}", "accepted", task="one") for n in range(9)),
        seen(SPLIT, "ours", "undone", "accepted"),
        seen(SPLIT, "ours", "undone", "rejected", undone=True),
        seen(SPLIT, "ours", "unseen", "ignored"),
    ]

    assert compare(SPLIT, rows).new == Arm("ours", suggested=4, accepted=2, rejected=1)


@pytest.mark.parametrize(
    ("new", "old", "winner"),
    [((6, 0), (0, 6), None), ((30, 20), (28, 22), None), ((10, 40), (40, 10), "base")],
)
def test_a_winner_needs_enough_decisions_and_a_clear_difference(new, old, winner):
    assert Comparison(SPLIT, Arm("ours", 0, *new), Arm("base", 0, *old)).winner == winner


def test_vllm_takes_adapters_when_asked_but_not_from_anyone(capsys, monkeypatch):
    monkeypatch.delenv("VLLM_API_KEY", raising=False)
    monkeypatch.setattr("os.execve", pytest.fail)
    start(["my/model"], print_only=True, adapters=True)
    printed = capsys.readouterr().out

    assert printed.startswith("VLLM_ALLOW_RUNTIME_LORA_UPDATING=True vllm serve my/model")
    assert "--enable-lora" in printed
    with pytest.raises(TacitError, match="Set TACIT_API_KEY"):
        start(["my/model", "--host=0.0.0.0"], print_only=False, adapters=True)
