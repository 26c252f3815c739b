import codecs
import json
import os
import subprocess
import sys

import pytest

OLD, NEW = "a = 1\nb = 2\n", "a = 1\nb = 3\n"


@pytest.fixture
def file(write, model):
    model.will_write("b = 3")
    return write("src/a.py", OLD)


def kinds(observations):
    return [each["kind"] for each in observations()]


def test_yes_applies_and_keeps_the_files_form_mode_and_link(tacit, file, project):
    file.write_bytes(codecs.BOM_UTF8 + b"a = 1\r\nb = 2")
    file.chmod(0o751)
    (project / "link.py").symlink_to(file)

    done = tacit("edit", "link.py:2-2", "three", "--yes")

    assert (done.returncode, file.read_bytes()) == (0, codecs.BOM_UTF8 + b"a = 1\r\nb = 3")
    assert (file.stat().st_mode & 0o777, (project / "link.py").is_symlink()) == (0o751, True)
    assert "-b = 2\n" in done.stdout
    exported = [json.loads(line) for line in tacit("memory", "export").stdout.splitlines()]
    assert [(each["format"], each["kind"]) for each in exported] == [
        (1, "suggested"),
        (1, "accepted"),
    ]


def test_diff_prints_a_patch_and_changes_nothing(git, tacit, file, project, observations):
    patch = tacit("edit", "src/a.py:2", "three", "--diff").stdout

    assert (file.read_text(), kinds(observations)) == (OLD, ["suggested", "ignored"])
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project, check=True)
    assert file.read_text() == NEW


def test_the_user_refines_and_then_accepts(tacit, file, model, observations):
    model.will_write("b = 4")

    done = tacit("edit", "src/a.py:2", "three", typing="what\nr\nno, four\ny\n")

    assert (done.returncode, file.read_text()) == (0, "a = 1\nb = 4\n")
    assert kinds(observations) == ["suggested", "suggested", "accepted", "corrected"]


def test_the_user_rejects_with_a_reason(tacit, file, observations):
    tacit("edit", "src/a.py:2", "three", typing="n too big\n")

    assert (file.read_text(), observations()[-1]["reason"]) == (OLD, "too big")


def test_no_answer_is_not_a_yes(tacit, file):
    done = tacit("edit", "src/a.py:2", "three")

    assert (done.returncode, file.read_text()) == (1, OLD)
    assert "--yes" in done.stderr


@pytest.mark.parametrize(
    ("meanwhile", "expected"), [("z = 0\n" + OLD, "z = 0\n" + NEW), ("b = 9\n", "b = 9\n")]
)
def test_a_file_that_is_saved_meanwhile_loses_nothing(tacit, file, model, meanwhile, expected):
    model.scripts[0].text = lambda _: file.write_text(meanwhile) and "b = 3"

    tacit("edit", "src/a.py:2", "three", "--yes")

    assert file.read_text() == expected


def test_escape_sequences_and_markup_in_a_reply_are_shown_as_text(tacit, write, model):
    write("a.txt", "old\n")
    model.will_write("\x1b[2J[bold]new[/bold]")

    assert "+\\x1b[2J[bold]new[/bold]" in tacit("edit", "a.txt", "x", typing="n\n").stdout


@pytest.mark.parametrize(
    ("location", "advice"),
    [
        ("nope.py", "does not exist"),
        ("~draft.py", "does not exist"),
        ("src", "not a file"),
        ("src/a.py:3-9", "lines 1 to 2"),
        ("src/a.py:x", "FILE:FIRST-LAST"),
        ("a.bin", "not a text file"),
        ("empty.py:1-2", "is empty"),
    ],
)
def test_a_bad_location_is_explained_before_any_model_is_asked(
    tacit, file, write, model, location, advice
):
    write("a.bin", bytes(range(256)))
    write("empty.py", "")

    done = tacit("edit", location, "three", "--yes")

    assert (done.returncode, model.paths) == (1, [])
    assert advice in done.stderr


def test_git_is_not_needed(git, tacit, file, monkeypatch, observations):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))  # noqa: PTH120

    assert tacit("edit", "src/a.py:2", "three", "--yes").returncode == 0
    assert kinds(observations) == ["suggested", "accepted"]


def test_chat_answers_then_edits_then_follows_its_own_edit(tacit, file, model):
    model.scripts.clear()
    model.will_reply("It is two.")
    model.will_write("b = 3\nc = 4")
    model.will_write("b = 3\nc = 5")

    done = tacit("chat", "-f", "src/a.py:2", typing="What is b?\nadd c\ny\nmake c five\ny\n")

    assert done.stdout.startswith("It is two.\n")
    assert (done.returncode, file.read_text()) == (0, f"{NEW}c = 5\n")
