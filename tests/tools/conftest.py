import pytest

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings
from tacit_ls.text.buffers import Buffers
from tacit_ls.tools.groups import built_in
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Action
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


@pytest.fixture
def use(kit):
    """Calls a tool by its name, and allows whatever it asks. `use.asked` has the questions."""
    tools = {each.name: each for each in built_in()}

    async def use(tool, on=None, /, **arguments):
        outcome = await tools[tool].run(on or kit, arguments)
        while isinstance(outcome, Action):
            assert tools[tool].permission.asks
            use.asked.append(outcome.question)
            outcome = await outcome.carry_out()
        return outcome

    use.asked = []
    return use


@pytest.fixture
def fails(use):
    async def fails(*tool, **arguments):
        with pytest.raises(TacitError) as failure:
            await use(*tool, **arguments)
        return failure.value

    return fails
