import asyncio
import shutil
import socket
import sys
import uuid

import psutil
import pytest

from tacit_ls.text.document import Document
from tacit_ls.workspace.sandbox.sandbox import Isolation

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap"), reason="bubblewrap is not installed"
)
SANDBOXED = [pytest.param(each, marks=needs_bubblewrap) for each in ("auto", "copy")]
in_a_sandbox = pytest.mark.parametrize("kit", SANDBOXED, indirect=True)
in_every_way = pytest.mark.parametrize("kit", [*SANDBOXED, "none"], indirect=True)


@pytest.fixture
def kit(new_kit, request):
    return new_kit(sandbox=getattr(request, "param", "auto"))


def staged(kit):
    return {name: each.text for name, each in kit.stage.changes.items()}


def running(mark):
    return [
        each
        for each in psutil.process_iter(["cmdline"])
        if mark in " ".join(each.info["cmdline"] or ())
    ]


async def until(condition):
    async with asyncio.timeout(30):
        while not await asyncio.to_thread(condition):
            await asyncio.sleep(0.01)  # Between looks, so that the wait takes no core.


@needs_bubblewrap
async def test_the_strictest_isolation_is_found_and_the_question_says_when_there_is_none(
    new_kit, use, monkeypatch
):
    assert await new_kit().sandbox.isolation() is Isolation.OVERLAY
    assert await new_kit(sandbox="copy").sandbox.isolation() is Isolation.COPY
    monkeypatch.setattr("tacit_ls.workspace.sandbox.bubblewrap.find_bubblewrap", lambda: "false")

    await use("run_command", command="true")

    assert "no sandbox" in use.asked[0]


@in_every_way
async def test_a_command_sees_typing_and_staged_edits(kit, use, write):
    write("saved.txt", "saved\n")
    write("gone.txt", "gone\n")
    write("old.sh", "echo moved\n").chmod(0o755)
    kit.stage.workspace.buffers.open(Document(write("typed.txt", "disk\n").as_uri(), "typed\n", 1))
    await use("write_file", path="src/new.txt", content="new\n")
    await use("delete_file", path="gone.txt")
    await use("move_file", path="old.sh", to="run.sh")
    await use("make_folder", path="empty")
    before = staged(kit)

    said = await use("run_command", command="cat *.txt src/*; ./run.sh; ls")

    assert said.split()[:-3] == [
        "saved",
        "typed",
        "new",
        "moved",
        "empty",
        "run.sh",
        "saved.txt",
        "src",
        "typed.txt",
    ]
    assert staged(kit) == before


@in_every_way
async def test_what_a_command_writes_is_staged_unless_git_ignores_it(kit, use, write, git, project):
    write(".gitignore", "build/\n")
    write("a.txt", "a\n")
    write("b.txt", "b\n")
    write("same.txt", "s\n")
    write("lib/x.txt", "x\n")
    write("redo/y.txt", "y\n")
    write("redo/z.txt", "z\n")
    await use("write_file", path="draft.txt", content="draft\n")

    await use(
        "run_command",
        command="echo more >> a.txt; rm -r b.txt lib redo draft.txt; touch same.txt; mkdir redo build .cache; "
        "echo z > redo/z.txt; echo new > 'é new.txt'; echo built > build/out; echo '*' > .cache/.gitignore; ",
    )
    said = await use(
        "run_command",
        command=r"printf '\0\1\0\0\1' > image.bin; ln -s /etc/passwd link; echo A=1 > .env; mkdir -p .git; echo x > .git/x",
    )

    assert staged(kit) == {
        "a.txt": "a\nmore\n",
        "b.txt": None,
        "lib/x.txt": None,
        "redo/y.txt": None,
        "é new.txt": "new\n",
    }
    assert "image.bin is not a text file; link" in said
    assert (project / "a.txt").read_text() == "a\n"
    assert not any((project / each).exists() for each in ("build", ".env", ".git/x"))
    await use("write_file", path="lib/back.txt", content="back\n")
    assert (await use("run_command", command="cat build/out lib/* redo/*")).startswith(
        "built\nback\nz\nExit"
    )


@in_every_way
async def test_private_files_and_secret_variables_are_not_there(kit, use, write, git, monkeypatch):
    write(".gitignore", ".env\nlocal/\n")
    write(".tacitignore", "hr/\n")
    write("open.txt", "findme\n")
    for name in (".env", "local/deep/id_rsa", "hr/pay.txt", ".aws/config", ".git/notes"):
        write(name, "findme\n")
    kit.stage.workspace.buffers.open(Document(write("prod.env", "").as_uri(), "findme", 1))
    monkeypatch.setenv("DATABASE_URL", "findme")

    said = await use("run_command", command="grep -rl findme .; env | grep findme; true")

    assert said == "./open.txt\nExit code 0."
    assert not staged(kit)


@in_a_sandbox
async def test_a_command_reaches_no_other_file_and_no_server(
    kit, use, project, tmp_path, monkeypatch, write
):
    user = tmp_path / "user"
    for name in (".ssh/key", ".cargo/credentials.toml", ".cargo/bin/tool", "notes.txt"):
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text("findme")
    (tmp_path / "sibling.txt").write_text("findme")
    (project / "link").symlink_to(tmp_path / "sibling.txt")
    write(".env", "findme")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("TOKEN", "findme")
    with socket.create_server(("127.0.0.1", 0)) as server:
        said = await use(
            "run_command",
            command=f"umount {project}; grep -Rl find.e {tmp_path} /proc/*/environ 2>/dev/null; "
            f"echo x > ../escaped; echo x > ~/.cargo/bin/tool; "
            f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]} && echo connected; true",
        )

    assert [line for line in said.split("\n") if line.startswith("/") and ": " not in line] == [
        str(user / ".cargo/bin/tool")
    ]
    assert "connected" not in said
    assert not (tmp_path / "escaped").exists()
    assert (user / ".cargo/bin/tool").read_text() == "findme"


@in_a_sandbox
async def test_a_link_that_a_command_leaves_is_never_written_through(kit, use, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    await use("run_command", command=f"ln -s {outside} src; ln -s {outside}/b b")

    await use("write_file", path="src/a", content="a")
    await use("write_file", path="b", content="b")

    assert (await use("run_command", command="cat src/a b")).startswith("ab")
    assert not [*outside.iterdir()]


@in_every_way
async def test_the_projects_own_dependencies_are_there(kit, use, write, git):
    write(".gitignore", "node_modules\n")
    write("node_modules/lib/ca.pem", "public\n")
    write("node_modules/.bin/lint", "#!/bin/sh\ncat node_modules/lib/ca.pem\n").chmod(0o755)

    assert await use("run_command", command="lint") == "public\nExit code 0."
    assert await use("run_command", command="lint") == "public\nExit code 0."


@in_every_way
async def test_cancelling_ends_the_whole_tree(kit, use):
    mark = f"9{uuid.uuid4().int % 10**8}"
    escape = "setsid " * (kit.settings.sandbox != "none")
    command = asyncio.create_task(
        use("run_command", command=f"({escape}sleep {mark}1 &); trap '' TERM; sleep {mark}2")
    )
    await until(lambda: {each.info["cmdline"][0] for each in running(f"{mark}1")} >= {"sleep"})

    command.cancel()

    await until(lambda: not running(mark))


async def test_time_memory_and_output_are_limited(new_kit, use, fails):
    hungry = f"{sys.executable} -c 'bytearray(600 * 2**20)'"

    assert "MemoryError" in (await fails("run_command", command=hungry)).message
    assert await use("run_command", command=f"{hungry} unittest") == "Exit code 0."
    late = await fails("run_command", new_kit(command_seconds=0.5), command="tail -f /dev/null")
    assert "limit is 0.5 seconds" in late.message
    flood = await use("run_command", command="seq 3000000")
    assert len(flood) < 100_000
    assert flood.startswith("1\n2\n")
    assert "\n3000000\n" in flood


@pytest.mark.parametrize("command", ["node -e 'console.log(6 * 7)'", "java -version"])
async def test_runtimes_that_reserve_much_and_use_little_can_start(use, command):
    if not shutil.which(program := command.split()[0]):
        pytest.skip(f"{program} is not installed")

    assert (await use("run_command", command=command)).endswith("Exit code 0.")


@in_every_way
async def test_a_job_runs_in_the_background_on_what_was_built(kit, use, fails, write, git, home):
    write(".gitignore", "built\n")
    await use("run_command", command="echo ready > built")

    assert (
        await use("start_job", command="echo log > log.txt; cat built; tail -f /dev/null")
        == "Started job 1."
    )
    await until(lambda: "ready" in kit.sandbox.jobs[1].process.output)
    assert await use("job_output", job=1, wait=0) == "ready\nIt is still running."
    assert "(running)" in await use("list_processes")
    await use("stop_job", job=1)

    assert staged(kit) == {"log.txt": "log\n"}
    assert (await fails("job_output", job=1)).code == "unknown_job"
    await kit.sandbox.close()
    assert not [*(home / "cache/scratch").iterdir()]


async def test_a_job_does_not_overwrite_what_was_changed_while_it_ran(kit, use, write):
    write("a.txt", "a\n")
    write("b.txt", "b\n")
    await use("start_job", command="echo job | tee a.txt b.txt; tail -f /dev/null")
    await until(lambda: "job" in kit.sandbox.jobs[1].process.output)

    await use("write_file", path="a.txt", content="edited\n")
    write("b.txt", "saved\n")

    assert "a.txt was edited while the command ran; b.txt was saved" in await use("stop_job", job=1)
    assert staged(kit) == {"a.txt": "edited\n"}


@pytest.mark.parametrize(
    ("files", "path", "command"),
    [
        ({"Makefile": "test:\n\tpytest\n", "pytest.ini": ""}, "", "make test"),
        ({"Makefile": "test:\n", "pytest.ini": ""}, "a b.py::x", "-m pytest -q 'a b.py::x'"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": ""}, "", "yarn test"),
        ({"package.json": '{"scripts": {"test": "jest"}}'}, "-a.js", "npm test -- ./-a.js"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "bun.lock": ""}, "", "bun run test"),
        ({"Cargo.toml": ""}, "tests/cart.rs", "cargo test"),
        ({"Shop.sln": ""}, "Tests/CartTests.cs", "dotnet test --no-restore"),
        ({"manage.py": ""}, "cart/tests.py", "manage.py test"),
        ({"go.mod": ""}, "cart/a_test.go", "go test ./cart"),
        ({"tests/unit/test_a.py": "def test_a(): ..."}, "", "-m pytest -q"),
        ({"tests/test_a.py": "import unittest"}, "", "-m unittest discover -s tests"),
    ],
)
async def test_the_projects_own_test_runner_is_found(kit, write, files, path, command):
    from tacit_ls.tools.checks import run_tests

    for name, text in files.items():
        write(name, text)

    assert (await run_tests.run(kit, {"path": path})).subject.endswith(command)


@pytest.mark.parametrize(
    "command",
    [
        "gzip data.csv",
        "mv data.csv .env",
        "mv data.csv old.log",
        "mkdir build; gzip -c data.csv > build/data.csv.gz; rm data.csv",
        "rm data.csv; touch $(seq 501)",
    ],
)
async def test_a_file_is_not_deleted_for_one_that_is_not_kept(kit, use, write, git, command):
    write(".gitignore", "*.log\nbuild/\n")
    write("data.csv", "a,b\n")

    assert "Not kept" in await use("run_command", command=command)

    assert not staged(kit)
    assert (await use("run_command", command="cat data.csv")).startswith("a,b")


@in_every_way
async def test_a_shell_move_is_a_move_and_what_cannot_be_staged_is_said(kit, use, write):
    write("l.py", "# coding: latin-1\ncafé = 1\n".encode("latin-1"))
    write("src/a.txt", "a\n")
    write("dos.txt", "d\r\n")

    said = await use(
        "run_command", command="mv l.py k.py; mv src lib; echo b >> lib/a.txt; echo d > dos.txt"
    )

    assert {name: each.moved_from for name, each in kit.stage.changes.items()} == {
        "k.py": "l.py",
        "lib/a.txt": "src/a.txt",
    }
    assert staged(kit)["lib/a.txt"] == "a\nb\n"
    assert said.endswith("Not kept: the new line breaks or encoding of dos.txt.")


async def test_a_submodule_is_searched_and_changed_like_the_rest(kit, use, write, git, project):
    write("vendor/own.py", "total\n")
    write("lib/b.py", "total\n")
    write("lib/.gitignore", "out\n")
    write(".gitmodules", "")
    for folder in (project / "lib", project):
        git("init", cwd=folder)
        git("add", ".", cwd=folder)
        git("commit", "-m", "First", cwd=folder)

    assert await use("grep", pattern="total") == "lib/b.py:1: total\nvendor/own.py:1: total"
    await use("run_command", command="sed -i s/total/sum/ */*.py; touch lib/out; env")

    assert staged(kit) == {"lib/b.py": "sum\n", "vendor/own.py": "sum\n"}
    assert kit.mask.hide(f"PWD={project}\n", is_code=False) == f"PWD={project}\n"
