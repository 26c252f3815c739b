import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

from tests.support.editor import Editor
from tests.support.forks import Forks
from tests.support.model_server import ModelServer
from tests.support.user import User

pytest.register_assert_rewrite("tests.support.reading")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", derandomize=False, deadline=None, database=None, print_blob=True)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

SLOWEST = ("tests/real/test_training.py", "tests/real/", "tests/vscode/", "tests/release/")


def pytest_collection_modifyitems(items):
    """The slowest start first, or one worker would end with them while the others idle."""

    def rank(item):
        places = (at for at, start in enumerate(SLOWEST) if item.nodeid.startswith(start))
        return next(places, len(SLOWEST))

    items.sort(key=rank)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every outside program is installed, so a skip there hides a fault."""
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's own settings, keychain or git identity."""
    for name in [name for name in os.environ if name.startswith("TACIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TACIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TACIT_EMBEDDINGS", "false")
    monkeypatch.setenv("OMP_WAIT_POLICY", "PASSIVE")  # Or torch spins while other tests wait.
    monkeypatch.setenv("PIP_COMPILE", "0")  # It is most of the time that an install takes.
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    return tmp_path / "home"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def write(project):
    def write(name, content):
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def git(project):
    def git(*arguments, cwd=project):
        done = subprocess.run(["git", *arguments], cwd=cwd, check=True, capture_output=True)
        return done.stdout.decode().strip()

    git("init", "--initial-branch=main")
    return git


@pytest.fixture
def model(monkeypatch):
    server = ModelServer()
    monkeypatch.setenv("TACIT_MODEL_URL", server.url)
    yield server
    server.close()


@pytest.fixture(scope="session")
def forks():
    forks = Forks() if sys.platform == "linux" else None
    yield forks
    if forks:
        forks.close()


@pytest.fixture
async def new_editor(project, forks):
    editors = []

    def new_editor():
        editors.append(Editor(project, forks))
        return editors[-1]

    yield new_editor
    for editor in editors:
        await editor.stop()


@pytest.fixture
async def editor(new_editor, model):
    return await new_editor().start()


@pytest.fixture
def tacit(project, forks):
    def tacit(*arguments, typing="", cwd=project):
        if forks and forks.is_usable:
            return forks.run([*map(str, arguments)], cwd, typing)
        command = [sys.executable, "-m", "tacit_ls", *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, input=typing, capture_output=True, encoding="utf-8")

    return tacit


@pytest.fixture
def observations(project):
    """What `tacit memory export` would print, read in this process to save starting one."""
    from tacit_ls.assistant.lessons.archive import export_lines

    return lambda folder=project: [json.loads(line) for line in export_lines(folder)]


@pytest.fixture
def user(editor, model):
    return User(editor, model)
