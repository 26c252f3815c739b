import pytest

from tacit_ls.home import Home
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.text.buffers import Buffers
from tacit_ls.tools.kit import Kit
from tacit_ls.workspace.sandbox.sandbox import Sandbox
from tacit_ls.workspace.stage import Stage
from tacit_ls.workspace.workspace import Workspace


@pytest.fixture
async def new_kit(project):
    """A Kit on `project`, with these settings."""
    kits = []

    def new_kit(**values):
        stage, settings = Stage(Workspace(project, Buffers())), Settings(**values)
        kits.append(Kit(stage, Sandbox(stage, settings, Home.find()), settings, Mask(), None))
        return kits[-1]

    yield new_kit
    for each in kits:
        await each.sandbox.close()


@pytest.fixture
def kit(new_kit):
    return new_kit()
