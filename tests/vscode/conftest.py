"""A window costs more than most stories told in it, so a test tells several in a fixed order."""

from contextlib import AsyncExitStack

import pytest

from tests.vscode.programs import install, missing
from tests.vscode.window import open_window


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    return None if missing() else install(tmp_path_factory.mktemp("vscode"))


@pytest.fixture
async def launch(project, tmp_path, shared):
    if absent := missing():
        pytest.skip(f"needs {' and '.join(absent)}: run `make tools vscode`")
    async with AsyncExitStack() as stack:
        yield lambda folder=project, is_whole=False, **options: stack.enter_async_context(
            open_window(folder, tmp_path / "vscode", shared=shared, is_whole=is_whole, **options)
        )
