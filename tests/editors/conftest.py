import tempfile
from pathlib import Path

import pytest

from tests.editors.terminal import Emacs, Helix, Neovim


@pytest.fixture(params=[Neovim, Helix, Emacs], ids=lambda kind: kind.__name__)
def terminal(request, project, git, model):
    if absent := request.param.missing():
        pytest.skip(f"needs {' and '.join(absent)}: run `make tools`")
    # Not under tmp_path, which can be too long for a socket's address.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        terminal = request.param(Path(folder), project)
        yield terminal
        terminal.stop()
