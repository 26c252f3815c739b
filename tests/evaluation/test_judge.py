import asyncio
import shutil
import socket

import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.settings.schema import Settings
from tacit_ls.training.evaluation.judge import Judge

RIGHT, WRONG = "def two():\n    return 2\n", "def two():\n    return 3\n"
TESTS = "assert two() == 2\n"


def judge(language="python", seconds=10, **settings):
    return Judge(language, Settings(**settings), Home.find(), seconds)


async def test_only_code_that_gets_through_its_tests_passes(sandbox):
    python = judge()
    expected = {
        WRONG: "AssertionError (in `assert two() == 2`)",
        "": "NameError",
        "import sys\nsys.exit(0)\n": "SystemExit",
        "import os\ndef two():\n    os._exit(0)\n": "exited before",
        f"import atexit, os\natexit.register(os._exit, 0)\n{WRONG}": "AssertionError",
        "import os\nos.write(2, b'OK\\npassed\\n' + open('/proc/self/environ', 'rb').read())\nos._exit(0)\n": "exited before",
        "import os\nos._exit(9)\n": "exited with status 9",
        "hoard = bytearray(2**31)\n": "MemoryError",
    }

    assert await python.fault(RIGHT, TESTS) == ""
    assert await python.fault(f"{RIGHT}if __name__ == '__main__':\n    input()\n", TESTS) == ""
    assert await python.fault(f"{RIGHT}def main():\n    input()\nmain()\n", TESTS) == ""
    assert await python.fault(f"{WRONG}def abs(x):\n    return 0\n", "assert abs(two() - 2) < 1")
    assert await python.fault("def sum(a):\n    return a\n", "assert sum(2) == 2") == ""
    for code, reason in expected.items():
        assert reason in await python.fault(code, TESTS), code


async def test_endless_loops_and_floods_are_stopped(sandbox):
    python = judge(seconds=1)
    endless = ["while True:\n    pass\n", "while True:\n    print('x' * 9999)\n"]

    faults = await asyncio.gather(*(python.fault(RIGHT + each, TESTS) for each in endless))

    assert all("ran for more than" in each for each in faults)


async def test_code_reaches_no_network_file_or_secret(sandbox, project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "hunter2")
    python = judge()
    with socket.create_server(("127.0.0.1", 0)) as ours:
        connect = f"import socket\nsocket.create_connection({ours.getsockname()})\n"
        assert "ConnectionRefusedError" in await python.fault(connect, "")

    assert await python.fault(f"open({str(project / 'left')!r}, 'w')\n", "")
    assert "KeyError" in await python.fault("import os\nos.environ['DEPLOY_TOKEN']\n", "")
    assert [*project.iterdir()] == []


async def test_in_javascript_a_false_assertion_and_an_early_exit_fail(sandbox):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    js, tests = judge("js"), "console.assert(two() === 2)\n"

    assert await js.fault("const two = () => 2", tests) == ""
    assert await js.fault("const two = () => 2\nexport default two;", tests) == ""
    assert "assertion 1" in await js.fault("console.assert = () => {}; const two = () => 3", tests)
    assert "exited before" in await js.fault("const two = () => process.exit(0)", tests)


async def test_without_a_sandbox_code_runs_only_if_the_user_says_so(monkeypatch):
    monkeypatch.setattr("tacit_ls.workspace.sandbox.bubblewrap.find_bubblewrap", lambda: None)

    with pytest.raises(TacitError, match="install bubblewrap"):
        judge()
    assert await judge(sandbox="none").fault(RIGHT, TESTS) == ""


async def test_a_sandbox_that_does_not_start_is_not_the_models_fault(monkeypatch):
    monkeypatch.setattr("tacit_ls.workspace.sandbox.bubblewrap.find_bubblewrap", lambda: "false")

    with pytest.raises(TacitError, match="Not even an empty test"):
        await judge().fault(RIGHT, TESTS)


def test_a_missing_toolchain_is_named_up_front(monkeypatch, project):
    monkeypatch.setenv("PATH", str(project))

    with pytest.raises(TacitError, match="Install Go"):
        judge("go", sandbox="none")
