"""Real VS Code (code-server) in a real browser, with the packaged extension, used as a person would."""

import asyncio
import json
import os
import re
import shutil
import signal
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

CHECKOUT = Path(__file__).parents[2]
VSIX = CHECKOUT / "dist" / "tacit.vsix"
CODE_SERVER = CHECKOUT / ".tools" / "share" / "code-server" / "out" / "node" / "entry.js"
TACIT = str(Path(sys.executable).with_name("tacit"))

_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.ignoreRecommendations": True,
    "telemetry.telemetryLevel": "off",
    "json.schemaDownload.enable": False,
    "typescript.disableAutomaticTypeAcquisition": True,
    "terminal.integrated.gpuAcceleration": "off",
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 10,
    "tacit.path": TACIT,
}
if "THEME" in os.environ:
    _SETTINGS["workbench.colorTheme"] = os.environ["THEME"]
PATIENCE = int(os.environ.get("TEST_PATIENCE", "60"))
_QUIET = "--disable-telemetry --disable-update-check --disable-workspace-trust --disable-proxy"

expect.set_options(timeout=PATIENCE * 1000)


def missing():
    needs = {
        "code-server": CODE_SERVER.exists(),
        "chromium": shutil.which("chromium"),
        "the .vsix": VSIX.exists(),
    }
    return [name for name, is_there in needs.items() if not is_there]


@asynccontextmanager
async def open_window(folder, state, settings=None, environment=None, on_browser=lambda: None):
    """`folder` may be a `.code-workspace` file. `state` is an empty folder for VS Code's own files."""
    for scope in ("User", "Machine"):  # A remote window takes `tacit.path` only from the second.
        (state / scope).mkdir(parents=True)
        (state / scope / "settings.json").write_text(json.dumps(_SETTINGS | (settings or {})))
    command = [CHECKOUT / ".tools" / "bin" / "node", CODE_SERVER, "--config", state / "config.yaml"]
    command += ["--user-data-dir", state, "--extensions-dir", state / "extensions"]
    # VSCODE_CLI keeps it from asking the developer's login shell for another PATH.
    options = {
        "env": os.environ | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"} | (environment or {}),
        "stdout": asyncio.subprocess.PIPE,
    }
    installing = await asyncio.create_subprocess_exec(
        *command, "--install-extension", VSIX, **options
    )
    assert b"successfully installed" in (await installing.communicate())[0]
    command += ["--auth", "none", "--bind-addr", "127.0.0.1:0", *_QUIET.split()]
    server = await asyncio.create_subprocess_exec(*command, start_new_session=True, **options)
    try:
        while not (
            address := re.search(r"http://127\S+", (await server.stdout.readuntil()).decode())
        ):
            pass
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = await browser.new_page(
                viewport={"width": 1200, "height": 720},
                permissions=["clipboard-read", "clipboard-write"],
            )
            on_browser()
            page.set_default_timeout(PATIENCE * 1000)
            await page.goto(f"{address[0]}?{'folder' if folder.is_dir() else 'workspace'}={folder}")
            window = Window(page, server.pid)
            await expect(window.status).to_be_visible()
            try:
                yield window
            finally:
                await page.screenshot(path=state / "last.png")
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        await server.wait()


async def until(condition, seconds=PATIENCE):
    """For what no page shows, such as a file or the store."""
    async with asyncio.timeout(seconds):
        while not (result := await asyncio.to_thread(condition)):
            pass
    return result


class Window:
    def __init__(self, page, pid):
        self.page, self.pid = page, pid
        self.press = page.keyboard.press
        self.status = page.locator(".statusbar-item", has_text="Tacit:")
        self.panels = page.locator(".review-widget")
        self.picker = page.locator(".quick-input-widget")
        self.toasts = page.locator(".notifications-toasts")
        self.chat = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")

    async def enter(self, text):
        await self.page.keyboard.type(text)
        await self.press("Enter")

    async def pick(self, typed, shown=None):
        await expect(self.picker.locator("input[type=text]")).to_be_focused()
        await self.page.keyboard.insert_text(typed)
        await self.picker.locator(".monaco-list-row", has_text=shown or typed).first.click()

    async def answer(self, title, text):
        await expect(self.picker).to_contain_text(title)
        await self.picker.locator(".quick-input-box input").fill(text)
        await self.press("Enter")

    async def run(self, command):
        await self.press("F1")
        await self.pick(command)

    async def open(self, name, line=1):
        await self.press("Control+p")
        await self.pick(f"{name}:{line}", Path(name).name)
        await expect(self.page.locator(".tab.active", has_text=Path(name).name)).to_be_visible()
        await expect(self.page.locator(".editor-instance .monaco-editor.focused")).to_be_visible()

    async def ask(self, instruction):
        """In the prompt at the code. A window that is slow to open that asks at the top instead."""
        at_the_code = self.panels.locator(".monaco-editor.focused")
        at_the_top = self.picker.filter(has_text="What should change?").locator("input:focus")
        for _ in range(5):
            await self.press("Alt+i")
            await expect(at_the_code.or_(at_the_top)).to_be_visible()
            if await at_the_code.is_visible():
                return await self.enter(instruction)
            await self.press("Escape")
            await expect(
                self.page.locator(".editor-instance .monaco-editor.focused")
            ).to_be_visible()
        raise AssertionError("The prompt never opened at the code.")

    async def sees_change(self, text):
        await expect(
            self.panels.filter(has_text=re.compile("Change|change")).filter(has_text=text)
        ).to_be_visible()
        await expect(
            self.panels.filter(has_not_text=re.compile("Suggested change|Change \\d"))
        ).to_have_count(0)
        await self.sees_lens("Accept")

    async def sees_lens(self, title):
        lenses = self.page.locator(".codelens-decoration", has_text=title)
        await expect(lenses.first).to_be_visible()

    async def sees_comparison(self, title, text):
        await expect(self.page.locator(".tab.active", has_text=title)).to_be_visible()
        await expect(self.page.locator(".monaco-diff-editor")).to_contain_text(text)
        await self.sees_proposal("")

    async def sees_proposal(self, text):
        await expect(self.page.locator(".modified .monaco-editor.focused")).to_contain_text(text)
        await expect(
            self.page.locator(".editor-actions").get_by_role("button", name="Accept")
        ).to_be_visible()

    async def is_back_in_a_file(self):
        """A diff editor that closes moves the focus, which would close a picker."""
        await expect(self.page.locator(".tab", has_text="(Tacit")).to_have_count(0)
        await expect(self.page.locator(".editor-instance > .monaco-editor.focused")).to_be_visible()

    async def sees_text(self, text):
        """The whole text of the editor that has the focus."""
        script = """expected => [...document.querySelectorAll(".monaco-editor.focused .view-line")]
            .sort((one, other) => one.offsetTop - other.offsetTop)
            .map(line => line.textContent.replaceAll("\\u00a0", " ").trimEnd()).join("\\n") === expected"""
        await self.page.wait_for_function(script, arg=text)

    async def picture(self, surface):
        """For a person to look at, if PICTURES names a folder. THEME then picks the colours."""
        if folder := os.environ.get("PICTURES"):
            await self.page.screenshot(path=Path(folder, f"{surface}.png"), animations="disabled")

    async def say(self, message):
        await self.chat.get_by_label("Message").fill(message)
        await self.chat.get_by_role("button", name="Send").click()
