from contextlib import AsyncExitStack

import pytest

from tests.vscode.window import missing, open_window


@pytest.fixture
async def launch(project, tmp_path):
    if absent := missing():
        pytest.skip(f"needs {' and '.join(absent)}: run `make tools vscode`")
    async with AsyncExitStack() as stack:
        yield lambda folder=project, **options: stack.enter_async_context(
            open_window(folder, tmp_path / "vscode", **options)
        )
