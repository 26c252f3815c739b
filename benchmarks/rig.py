"""A real `tacit lsp` with an empty memory, and the tests' editor and user to drive it."""

import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from tests.support.editor import Editor
from tests.support.model_server import ModelServer
from tests.support.user import User


@asynccontextmanager
async def scripted_user(
    *, embeddings: bool = False, root: Path | None = None
) -> AsyncIterator[Any]:
    """The model writes what it is told, so whatever improves is Tacit's doing."""
    model = ModelServer()
    model.window = 100_000
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            TACIT_HOME=f"{folder}/home",
            TACIT_MODEL_URL=model.url,
            TACIT_EMBEDDINGS=str(embeddings),
            TACIT_IDLE_SECONDS="30",
        )
        editor = await Editor(root or Path(folder, "project")).start()
        try:
            yield User(editor, model)
        finally:
            await editor.stop()
            model.close()
