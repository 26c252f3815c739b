import json

import pytest

from tests.support.user import User


def holders(home, text):
    return [
        each.name
        for each in home.rglob("*")
        if each.is_file() and text.encode() in each.read_bytes()
    ]


def listed(tacit):
    return json.loads(tacit("lessons", "--json").stdout)["lessons"]


async def test_lessons_are_readable_and_a_rebuild_gives_the_same(user, tacit, home):
    lesson = await user.teaches_logging()
    await user.keeps("print(1)")
    await user.corrects("return user == None", "return user is None")
    await user.corrects("return items == None", "return items is None")
    await user.editor.lessons("mute", id=(await user.rewrites())[-1]["id"])
    tacit("lessons", "add", "Use pytest.")
    before = listed(tacit)

    assert tacit("memory", "rebuild").returncode == 0

    assert listed(tacit) == before == await user.editor.lessons()
    assert {each["state"] for each in before} == {"active", "muted"}
    shown = tacit("lessons", "show", lesson["id"][:5]).stdout
    assert all(
        part in shown
        for part in (
            "print($A) -> log.info($A)",
            "from 2 corrections",
            "kept 1 of 1",
            "+ log.info(items)",
        )
    )
    [today] = json.loads(tacit("stats", "--json").stdout)["periods"]
    assert (today["suggested"], today["corrected"], today["rewritten"], today["acceptance"]) == (
        5,
        4,
        1,
        1,
    )
    assert "100%" in tacit("stats").stdout


@pytest.mark.parametrize("how", ["lesson", "text", "everything"])
async def test_what_is_forgotten_is_in_no_file_although_an_editor_is_open(user, tacit, home, how):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("log_prompts = true\n")
    await user.corrects("print(items)", "zebracorn(items)")
    await user.corrects("print(user)", "zebracorn(user)")
    await user.keeps("print(1)")
    await user.keeps("a = 1")
    [lesson] = await user.rewrites()
    tacit("memory", "backup")
    assert len(holders(home, "zebracorn")) >= 4

    words = {
        "lesson": ["lessons", "forget", lesson["id"]],
        "text": ["memory", "forget", "ZebraCorn", "-y"],
        "everything": ["memory", "forget"],
    }
    assert tacit(*words[how], typing="y\n").returncode == 0

    assert holders(home, "zebracorn") == []
    assert ("a = 1" in tacit("memory", "export").stdout) == (how != "everything")
    assert await user.gets("print(2)") == "print(2)"
    assert await user.teaches_logging()


async def test_a_backup_is_restored_under_an_open_editor(user, tacit, tmp_path, write):
    await user.teaches_logging()
    backup, exported = tmp_path / "copy.db", tacit("memory", "export").stdout
    tacit("memory", "backup", backup)
    assert "--yes" in tacit("memory", "forget").stderr
    tacit("memory", "forget", "--yes")
    assert await user.gets("print(1)") == "print(1)"

    assert "Nothing was changed" in tacit("memory", "restore", write("notes.txt", "hello")).stderr
    assert tacit("memory", "restore", backup).returncode == 0

    assert tacit("memory", "export").stdout == exported
    assert await user.gets("print(1)") == "log.info(1)"
    assert backup.stat().st_mode & 0o077 == 0


async def test_a_teammate_uses_shared_lessons_once_they_agree(
    user, tacit, new_editor, model, monkeypatch, tmp_path, project
):
    await user.teaches_logging()
    tacit("lessons", "add", "Use pytest.")
    assert "Added 2" in tacit("lessons", "share", "--yes").stdout
    assert 'before = "print($A)"' in (project / ".tacit/lessons.toml").read_text()
    assert [each["state"] for each in listed(tacit)] == ["active", "active"]

    monkeypatch.setenv("TACIT_HOME", str(tmp_path / "teammate"))
    teammate = User(await new_editor().start(), model)
    assert await teammate.gets("print(1)") == "print(1)"
    assert "pytest" not in model.prompt
    tacit("lessons", "approve", typing="y\ny\n")
    assert await teammate.gets("print(1)") == "log.info(1)"
    assert "Use pytest." in model.prompt
    await teammate.corrects("print(2)", "print(2)")
    await teammate.corrects("print(3)", "print(3)")
    assert await teammate.gets("print(4)") == "print(4)"


async def test_a_lesson_goes_to_other_repositories_when_the_user_says_so(
    user, tacit, model, tmp_path
):
    lesson = await user.teaches_logging()
    tacit("lessons", "share", "--everywhere", lesson["id"])
    (other := tmp_path / "other").mkdir()
    (other / "a.py").write_text("pass\n")
    model.will_write("print(1)")
    done = tacit("edit", "a.py:1", "report", "--yes", cwd=other)

    assert (other / "a.py").read_text() == "log.info(1)\n"
    assert "Line 1 follows your lesson" in done.stderr


def test_the_terminal_learns_from_refining_and_can_do_without(tacit, model, write):
    for name in "ab":
        model.will_write(f"print({name})")
        model.will_write(f"log.info({name})")
        done = tacit("edit", f"{write(f'{name}.py', 'pass')}:1", "report", typing="r log it\ny\n")
    assert "Learned from 2 corrections" in done.stderr

    file = write("c.py", "pass\n")
    model.will_write("print(c)")
    done = tacit("edit", "c.py:1", "report", typing="l\nt\ny\n")
    assert "+log.info(c)" in done.stdout
    assert file.read_text() == "print(c)\n"


def test_history_proposes_what_it_did_again_and_again_and_still_does(tacit, git, write, model):
    for report, call in [
        ("print", "old"),
        ("log.info", "old"),
        ("log.info", "new"),
        ("log.info", "old"),
    ]:
        for name in "abc":
            write(f"{name}.py", f"{report}({name})\n\n{call}_call({name})\n")
        git("add", ".")
        git("commit", "-m", "change")

    found = tacit("learn", "--from-git").stdout
    assert "print($A) -> log.info($A)" in found
    assert "old_call($A) ->" not in found
    for expected in ("+print(d)", "+log.info(d)"):
        model.will_write("print(d)")
        assert expected in tacit("edit", f"{write('d.py', 'pass')}:1", "report", "--diff").stdout
        tacit("learn", "--from-git", "--yes")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["lessons", "mute", "abcdef"], "no lesson"),
        (["lessons", "add", " "], "Say what to remember"),
        (["lessons", "add", "f($A) -> g($B)", "--language", "py"], "$B"),
        (["lessons", "add", "f($A -> g($A)", "--language", "py"], "not python code"),
        (["lessons", "add", "f($A) -> g($A)"], "--language"),
        (["learn", "--from-git"], "no history"),
    ],
)
def test_a_mistake_is_explained(tacit, words, said):
    done = tacit(*words)
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (1, True, False)
