"""`tacit chat`: its own commands, and its exit status."""

import pytest

from tacit_ls.agent.intent import COMMANDS


@pytest.mark.parametrize(
    ("words", "typing"), [(["/agent look"], ""), ([], "/agent look\n/new\n"), (["/task look"], "")]
)
def test_a_script_learns_that_a_task_was_stopped(
    words, typing, tacit, model, write, git, monkeypatch
):
    write("a.py", "a = 1\n")
    git("add", ".")
    git("commit", "-m", "Start")
    monkeypatch.setenv("TACIT_AGENT_STEPS", "1")
    model.will_call("list_files")

    done = tacit("chat", *words, typing=typing)

    assert "agent_steps" in done.stdout
    assert done.returncode == 1


def test_help_and_a_mistyped_command_both_name_every_command(tacit):
    helped, mistyped = tacit("chat", "/help"), tacit("chat", typing="/hlep\n")

    assert (helped.returncode, mistyped.returncode) == (0, 1)
    for name in (*COMMANDS, "file", "review", "new", "help", "quit"):
        assert f"/{name}" in helped.stderr
        assert f"/{name}" in mistyped.stderr
