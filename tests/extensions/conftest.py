import pytest

from tacit_ls.home import Home
from tacit_ls.text.buffers import Buffers
from tacit_ls.tools.extensions.extensions import Extensions
from tacit_ls.workspace.workspace import Workspace


@pytest.fixture
def notices():
    return []


@pytest.fixture
async def extensions(project, notices):
    extensions = Extensions(Home.find(), Workspace(project, Buffers()), notices.append)
    yield extensions
    await extensions.close()


@pytest.fixture
def configure(home):
    """Writes one of the user's own files."""

    def configure(text, name="extensions.toml", encoding="utf-8"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode(encoding))
        return home / name

    return configure
