"""The web pages' files are held to the extension's ESLint and Prettier."""

import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / "editors/vscode/node_modules/.bin"
PAGES = "server/tacit_ls/gateway/pages/static"


@pytest.mark.skipif(not TOOLS.exists(), reason="the extension's tools are missing: make vscode")
@pytest.mark.parametrize(
    "command",
    ["eslint --config tests/team/eslint.config.mjs", "prettier --print-width 100 --check"],
)
def test_the_pages_pass(command):
    tool, *options = command.split()

    done = subprocess.run([TOOLS / tool, *options, PAGES], cwd=ROOT, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
