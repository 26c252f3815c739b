"""code-server and Chromium, started with as little work as a window can do with."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright

CHECKOUT = Path(__file__).parents[2]
VSIX = CHECKOUT / "dist" / "tacit.vsix"
CODE_SERVER = CHECKOUT / ".tools" / "share" / "code-server"
# The browser keeps VS Code's compiled scripts by their address, which must so outlast a port.
ORIGIN = "http://vscode.test"

_QUIET = "--disable-telemetry --disable-update-check --disable-workspace-trust --disable-proxy"
_BUILT_IN = "diff git git-base ipynb json json-language-features python theme-defaults"
_BROWSER = [
    f"--unsafely-treat-insecure-origin-as-secure={ORIGIN}",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-software-rasterizer",
    # Pages of the browser's own, each with a process. This replaces Playwright's list.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,"
    "SpareRendererForSitePerProcess,OptimizationHints,Translate,MediaRouter,PaintHolding,"
    "HttpsUpgrades",
]


def missing():
    needs = {
        "code-server": CODE_SERVER.exists(),
        "chromium": shutil.which("chromium"),
        "the .vsix": VSIX.exists(),
    }
    return [name for name, is_there in needs.items() if not is_there]


def install(shared):
    """Fills an empty folder with what one window after another can use."""
    (shared / "built-in").mkdir(parents=True)
    for manifest in CODE_SERVER.glob("lib/vscode/extensions/*/package.json"):
        folder = shared / "built-in" / manifest.parent.name
        if folder.name in _BUILT_IN.split():
            folder.symlink_to(manifest.parent)
            continue
        # In place of one that is merely absent, the browser would run its own copy.
        whole = json.loads(manifest.read_text())
        empty = {key: whole[key] for key in ("name", "publisher", "version", "engines")}
        folder.mkdir()
        (folder / "package.json").write_text(json.dumps(empty | {"extensionKind": ["workspace"]}))
    command = [*_command(shared / "installer", shared), "--install-extension", VSIX]
    done = subprocess.run(command, env=_environment(), capture_output=True, check=True)
    assert b"successfully installed" in done.stdout
    return shared


@asynccontextmanager
async def code_server(state, shared, environment, is_whole):
    """Gives its address and process id. Only one that `is_whole` has every built-in extension."""
    server = await asyncio.create_subprocess_exec(
        *_command(state, shared),
        *([] if is_whole else ["--builtin-extensions-dir", shared / "built-in"]),
        *["--auth", "none", "--bind-addr", "127.0.0.1:0", *_QUIET.split()],
        env=_environment() | environment,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    try:
        while not (address := re.search(rb"http://(127[\d.:]+)", await server.stdout.readuntil())):
            pass
        yield address[1].decode(), server.pid
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        await server.wait()


@asynccontextmanager
async def browser_page(address, state, shared):
    """One in which ORIGIN is the server at `address`."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch_persistent_context(
            state / "browser",
            executable_path=shutil.which("chromium"),
            args=[
                *_BROWSER,
                f"--disk-cache-dir={shared / 'cache'}",
                f"--host-resolver-rules=MAP {ORIGIN.removeprefix('http://')} {address}",
            ],
            viewport={"width": 1200, "height": 720},
            permissions=["clipboard-read", "clipboard-write"],
        )
        [page] = browser.pages
        try:
            yield page
        finally:
            await page.screenshot(path=state / "last.png")
            await browser.close()


def _command(state, shared):
    return [
        *[CHECKOUT / ".tools" / "bin" / "node", CODE_SERVER / "out" / "node" / "entry.js"],
        *["--config", state / "config.yaml", "--user-data-dir", state],
        *["--extensions-dir", shared / "extensions"],
    ]


def _environment():
    return os.environ | {
        "EXTENSIONS_GALLERY": "{}",
        "VSCODE_CLI": "1",  # Or it asks the developer's login shell for another PATH.
        "PYTHONDONTWRITEBYTECODE": "",  # Or each start of `tacit` compiles it again.
    }
