"""Uses the extension with a real model, and pictures each surface in each theme.

The pictures go to dist/screenshots, and the README's to docs/images. The model is the embedded
one, or the one at TACIT_MODEL_URL.
"""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from playwright.async_api import expect

from tests.vscode.programs import CHECKOUT
from tests.vscode.window import open_window

THEMES = {"dark": "Dark Modern", "light": "Light Modern", "contrast": "Default High Contrast"}
PICTURES = CHECKOUT / "dist" / "screenshots"
MODEL_MS = 600_000


async def go_to(window, function):
    await window.press("Control+f")
    await window.page.keyboard.insert_text(f"def {function}")
    await window.press("Enter")
    await window.press("Escape")
    await window.press("Home")


async def correct(window):
    await window.press("Alt+y")
    await expect(window.panels).to_have_count(0)
    await window.page.locator(
        ".editor-instance .view-line span span", has_text="ValueError"
    ).dblclick()
    await window.page.keyboard.insert_text("ShopError")
    await window.press("Control+s")


async def tour(window, theme):
    async def picture(surface):
        await window.page.screenshot(path=PICTURES / f"{surface}-{theme}.png")

    async def reviewed():
        await expect(window.panels).to_contain_text("Suggested change", timeout=MODEL_MS)
        await window.sees_change("raise")

    await window.open("cart.py")
    await go_to(window, "postage")
    await window.run("Tacit: Explain")
    await expect(window.chat.get_by_role("button", name="Retry")).to_be_visible(timeout=MODEL_MS)
    await window.run("Notifications: Clear All Notifications")

    await window.open("cart.py")
    await go_to(window, "shipping")
    await window.press("Control+.")
    await expect(window.page.locator(".action-widget").first).to_contain_text("Simplify")
    await picture("lightbulb")
    await window.press("Escape")
    await window.press("Alt+i")
    await expect(window.panels.locator(".monaco-editor.focused")).to_be_visible()
    await window.page.keyboard.type("Raise an error if amount is negative.")
    await picture("prompt")
    await window.press("Enter")
    await expect(window.panels).to_contain_text("def", timeout=MODEL_MS)
    await picture("streaming")
    await reviewed()
    await correct(window)

    await go_to(window, "discount")
    await window.ask("Raise an error if price is negative.")
    await reviewed()
    await correct(window)
    await expect(window.toasts).to_contain_text("Learned")
    await picture("announcement")
    await window.run("Notifications: Clear All Notifications")
    await window.page.get_by_role("treeitem").filter(has_text="$A").click()

    await window.open("cart.py")
    await go_to(window, "postage")
    await window.ask("Raise an error if weight is negative.")
    await reviewed()
    await picture("review")
    await window.press("Alt+m")
    await window.sees_proposal("ShopError")
    await picture("proposal")

    await window.run("Tacit: Get Started")
    await expect(window.page.get_by_text("Choose a model").first).to_be_visible()
    await picture("walkthrough")


async def main():
    PICTURES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        os.environ.update(
            TACIT_HOME=f"{name}/home", TACIT_IDLE_SECONDS="60", TACIT_LESSONS="rewrites"
        )
        for theme, title in THEMES.items():
            project = shutil.copytree(CHECKOUT / "examples" / "shop", Path(name, theme, "shop"))
            async with open_window(
                project, Path(name, theme, "vscode"), {"workbench.colorTheme": title}
            ) as window:
                await tour(window, theme)
    (CHECKOUT / "docs" / "images").mkdir(exist_ok=True)
    shutil.copy(PICTURES / "review-dark.png", CHECKOUT / "docs" / "images" / "vscode.png")


if __name__ == "__main__":
    asyncio.run(main())
