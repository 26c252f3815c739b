import os

import pytest

from tacit_ls.text.document import Document
from tacit_ls.tools.approvals import is_covered


@pytest.fixture
def committed(git, write):
    write("a.py", "a = 1\n")
    write("b.py", "b = 1\n")
    write(".env", "A=1\n")
    git("add", ".")
    git("commit", "-m", "First")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """A stand-in on the PATH, which writes down how it was called."""
    calls = tmp_path / "calls"
    calls.touch()

    def program(name):
        (file := tmp_path / "bin" / name).parent.mkdir(exist_ok=True)
        file.write_text(
            f'#!/bin/sh\necho "$@" | tee -a {calls}\ncase "$*" in *broken*) exit 1;; esac\n'
        )
        file.chmod(0o755)
        return lambda: calls.read_text().splitlines()

    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return program


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm test", True),
        ("npm  test -- 'a b.js'", True),
        ("make && make check", True),
        ("npm testx", False),
        ("npm", False),
        ("X=1 npm test", False),
        ("make", False),
        ("make && make check; id", False),
        *(
            (f"npm test {each}", False)
            for each in (
                "; id",
                "&& id",
                "& id",
                "| sh",
                "$(id)",
                "`id`",
                "\nid",
                "> a.py",
                "<(id)",
                '"$(id)"',
            )
        ),
    ],
)
def test_an_allowed_prefix_covers_one_plain_command(command, expected):
    assert is_covered(command, ["npm test", "make && make check", ""]) is expected


async def test_git_is_read_with_the_staged_edits_and_without_private_files(use, committed, write):
    write("b.py", "b = 2\n")
    write(".env", "A=2\n")
    await use("delete_file", path="a.py")
    await use("write_file", path="c.py", content="c = 1\n")

    assert await use("git_status") == "On main.\ndeleted: a.py\nmodified: b.py\nnew: c.py"
    changed = [
        line for line in (await use("git_diff")).splitlines() if line[:2] not in ("--", "++", "@@")
    ]
    assert changed == ["-a = 1", "-b = 1", "+b = 2", "+c = 1"]
    assert (await use("git_log", path="b.py")).endswith(" First")


async def test_opening_a_file_does_not_make_it_a_change(kit, use, git, write):
    files = {".gitignore": "out.js\n", "a.py": "a = 1\n\n", "out.js": "built();\n"}
    for name, text in files.items():
        kit.stage.workspace.buffers.open(Document(write(name, text).as_uri(), text, 1))
    git("add", ".")
    git("commit", "-m", "First")

    assert await use("git_status") == "On main.\nNothing has changed."


async def test_the_status_names_a_changed_file_that_is_not_text(use, git, write):
    write("logo.png", b"\0\1\0\0\1")
    write("old.png", b"\0\1\0\0\1")
    write("key.pem", "a")
    git("add", ".")
    git("commit", "-m", "First")
    write("logo.png", b"\0\2\0\0\2")
    write("new.png", b"\0\3\0\0\3")
    write("key.pem", "b")
    write("old.png", "").unlink()

    assert await use("git_status") == "On main.\nmodified: logo.png\nnew: new.png\ndeleted: old.png"
    assert await use("git_diff", path="logo.png") == "logo.png differs, and is not text.\n"


async def test_a_branch_is_committed_pushed_and_merged_with_a_question_each_and_no_hook(
    use, git, committed, write, project
):
    git("init", "--bare", remote := str(project.parent / "remote.git"))
    git("remote", "add", "origin", remote)
    for hook in ("pre-commit", "post-checkout", "pre-push", "post-merge"):
        write(f".git/hooks/{hook}", "#!/bin/sh\ntouch hooked\n").chmod(0o755)
    write("new.py", "n = 1\n")
    write(".env", "A=2\n")
    (project / "b.py").unlink()

    await use("git_branch", name="work")
    await use("git_commit", message="Add it; $(id)")
    await use("git_push")
    await use("git_pull")
    await use("git_branch", name="main", create=False)
    await use("git_merge", branch="work")

    assert git("show", "--format=%s", "--name-only", "main").split("\n") == [
        "Add it; $(id)",
        "",
        "b.py",
        "new.py",
    ]
    assert git("rev-parse", "work", cwd=remote) == git("rev-parse", "main")
    assert len(use.asked) == 6
    assert not (project / "hooked").exists()


async def test_git_is_not_changed_beside_staged_edits_or_through_a_repositorys_program(
    use, fails, git, committed
):
    assert (await fails("git_branch", name="--orphan")).code == "bad_arguments"
    git("config", "core.sshCommand", "touch marker")
    assert "core.sshcommand" in (await fails("git_pull")).message
    await use("write_file", path="a.py", content="a = 2\n")
    assert (await fails("git_commit", message="x")).code == "edits_staged"
    assert not use.asked


async def test_a_deployment_is_rehearsed_and_asked_about_twice(use, program):
    calls = program("kubectl")

    await use("kubectl", arguments="apply -f 'a;b.yaml'")

    assert calls() == ["apply --dry-run=server -f a;b.yaml", "apply -f a;b.yaml"]
    assert "dry run" in use.asked[0]
    assert "said:\napply --dry-run=server" in use.asked[1]


async def test_a_failed_rehearsal_ends_it_and_what_has_none_says_so(use, fails, program, write):
    calls, _ = program("docker"), program("alembic")
    write("alembic.ini", "")

    await fails("docker", arguments="compose up broken")
    await fails("docker", arguments="compose up --dry-run=false")
    await fails("docker", arguments="secret ls")
    await use("docker", arguments="rm web")
    await use("migrate")

    assert calls() == [
        "compose --dry-run up broken",
        "rm web",
        "upgrade head --sql",
        "upgrade head",
    ]
    assert "no dry run" in use.asked[1]
