"""Real VS Code (code-server) in a real browser, with the packaged extension, used as a person would."""

import asyncio
import inspect
import json
import os
import re
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from playwright.async_api import expect

from tests.vscode.programs import ORIGIN, browser_page, code_server, install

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
    # Whatever moves is drawn by the CPU, many times a second.
    "workbench.reduceMotion": "on",
    "editor.cursorBlinking": "solid",
    # Where a click has left the mouse, a hover would come up and take the next click or Escape.
    "editor.hover.enabled": "off",
    "workbench.hover.delay": 600_000,
    # An editor or the chat may take the focus late, when a picker is already open.
    "workbench.quickOpen.closeOnFocusLost": False,
    "remote.autoForwardPorts": False,
    "workbench.localHistory.enabled": False,
    "tacit.path": TACIT,
}
if "THEME" in os.environ:
    _SETTINGS["workbench.colorTheme"] = os.environ["THEME"]
PATIENCE = int(os.environ.get("TEST_PATIENCE", "60"))
_POLL_MS = 100
_UNHEARD_MS = 10_000
_NO_SPINNERS = ".codicon, .progress-bit { animation: none !important }"

expect.set_options(timeout=PATIENCE * 1000)


@asynccontextmanager
async def open_window(
    folder,
    state,
    settings=None,
    environment=None,
    on_browser=lambda: None,
    shared=None,
    is_whole=True,
):
    """`folder` may be a `.code-workspace` file. `state` is an empty folder for VS Code's own files."""
    for scope in ("User", "Machine"):  # A remote window takes `tacit.path` only from the second.
        (state / scope).mkdir(parents=True)
        (state / scope / "settings.json").write_text(json.dumps(_SETTINGS | (settings or {})))
    shared = shared or install(state / "shared")
    async with (
        code_server(state, shared, environment or {}, is_whole) as (address, pid),
        browser_page(address, state, shared) as page,
    ):
        on_browser()
        page.set_default_timeout(PATIENCE * 1000)
        await page.goto(f"{ORIGIN}/?{'folder' if folder.is_dir() else 'workspace'}={folder}")
        await page.add_style_tag(content=_NO_SPINNERS)
        window = Window(page, pid)
        await window.has_started()
        yield window


async def until(condition, seconds=PATIENCE):
    """For what no page shows and nothing announces, such as a file or the store."""
    is_async = inspect.iscoroutinefunction(condition)
    async with asyncio.timeout(seconds):
        while not (result := await (condition() if is_async else asyncio.to_thread(condition))):
            await asyncio.sleep(_POLL_MS / 1000)
    return result


class Window:
    """`expect` fails at once if it finds two elements, and a panel may outstay its successor's
    arrival. So panels are asked for through `sees_panel` and `sees_change`."""

    def __init__(self, page, pid):
        self.page, self.pid = page, pid
        self.press = page.keyboard.press
        self.status = page.locator('[id="tacit.tacit.status"]')
        self.panels = page.locator(".review-widget")
        self.picker = page.locator(".quick-input-widget")
        self.toasts = page.locator(".notifications-toasts")
        self.chat = page.frame_locator("iframe.webview.ready").frame_locator("#active-frame")

    async def has_started(self):
        """What is typed before the server runs is only part of the file, and has no commands."""
        await expect(self.status).to_be_visible()
        await expect(self.status).not_to_contain_text("starting")

    async def enter(self, text):
        await self.page.keyboard.insert_text(text)
        await self.press("Enter")

    async def pick(self, typed, shown=None):
        """With Enter, since the rows may move under a click while they are being filtered."""
        box = self.picker.locator(".quick-input-box input")
        await box.fill(typed)
        rows = self.picker.locator(".monaco-list-row", has_text=shown or typed)
        await expect(rows.first).to_be_visible()
        async with asyncio.timeout(PATIENCE):
            while not await rows.and_(self.picker.locator(".focused")).count():
                await box.press("ArrowDown")
        await box.press("Enter")

    async def is_asked(self, title):
        await expect(self.picker.filter(has_text=title)).to_be_visible()

    async def answer(self, title, text):
        await self.is_asked(title)
        box = self.picker.locator(".quick-input-box input")
        await box.fill(text)
        await box.press("Enter")

    async def presses_until(self, shown, *keys, wait_ms=_UNHEARD_MS):
        """A new window or editor drops keys for a while, and nothing shows when that is over."""
        async with asyncio.timeout(2 * PATIENCE):
            while True:
                for key in keys:
                    await self.press(key)
                with suppress(AssertionError):
                    return await expect(shown).to_be_visible(timeout=wait_ms)
                wait_ms = min(2 * wait_ms, _UNHEARD_MS)

    async def run(self, command):
        await self.presses_until(self.picker, "F1")
        await self.pick(f">{command}", command)

    async def open(self, name, line=1):
        """Write the file before the window opens: Quick Open keeps an old list of files."""
        await self.presses_until(self.picker, "Control+p")
        await self.pick(f"{name}:{line}", Path(name).name)
        await self.is_in(name)
        await self.is_at(line)

    async def is_in(self, name):
        """A tab is active some time before its editor has let go of the last file."""
        await expect(
            self.page.locator(f'.monaco-editor.focused[data-uri$="{name}"]')
        ).to_be_visible()

    async def is_at(self, line):
        await expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(
            f"Ln {line},"
        )

    async def go(self, key, line):
        await self.press(key)
        await self.is_at(line)

    async def sees_toast(self, text):
        """The mouse stays on it, or it would be gone in ten seconds."""
        toast = self.toasts.locator(".notification-toast", has_text=text).first
        await toast.hover()
        return toast

    async def copied(self):
        return await self.page.evaluate("navigator.clipboard.readText()")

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

    async def sees_panel(self, text):
        await expect(self.panels.filter(has_text=text).first).to_be_visible()

    async def sees_change(self, text):
        changes = self.panels.filter(has_text=re.compile("Change|change")).filter(has_text=text)
        await expect(changes).to_have_count(1)
        await expect(changes.first).to_be_visible()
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
        await self.page.wait_for_function(script, arg=text, polling=_POLL_MS)

    async def picture(self, surface):
        """For a person to look at, if PICTURES names a folder. THEME then picks the colours."""
        if folder := os.environ.get("PICTURES"):
            await self.page.screenshot(path=Path(folder, f"{surface}.png"), animations="disabled")

    async def say(self, message):
        await self.chat.get_by_label("Message").fill(message)
        await self.chat.get_by_role("button", name="Send").click()
