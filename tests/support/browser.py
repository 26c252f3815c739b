"""Real Chromium, with a microphone that plays a tone."""

import os
import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

HOSTILE = '<img src=x onerror="console.error(1)"><script>console.error(2)</script>'

_PATIENCE = int(os.environ.get("TEST_PATIENCE", "60")) * 1000
_FLAGS = [
    "--use-fake-device-for-media-stream",
    "--no-proxy-server",
    "--disable-gpu",
]
# Chromium reports each refusal of the server's, though the page expects it.
_A_REFUSAL = "Failed to load resource: the server responded with a status of 401"

expect.set_options(timeout=_PATIENCE)


@asynccontextmanager
async def browser(**options):
    """It fails on any error in a page's console, which is also where a broken policy shows."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed: make tools")
    errors = []

    def heard(message):
        if message.type == "error" and not message.text.startswith(_A_REFUSAL):
            errors.append(f"{message.text} {message.location['url']}")

    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_FLAGS
        )
        permissions = ["clipboard-read", "clipboard-write", "microphone"]
        context = await chromium.new_context(permissions=permissions, locale="en-US", **options)
        context.set_default_timeout(_PATIENCE)
        context.on("console", heard)
        context.on("weberror", lambda each: errors.append(each.error.stack))
        try:
            yield context
        finally:
            await chromium.close()
            assert not errors, errors


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


async def press(place, name):
    await button(place, name).click()


async def turn_to(page, title):
    await page.get_by_role("link", name=title).click()
    await expect(page.get_by_role("heading", level=1)).to_have_text(title)


async def numbers_of(page, chart):
    """The rows of a chart's table, once it is drawn."""
    figure = page.get_by_role("figure", name=chart, exact=True)
    await expect(figure.locator("svg g").first).to_be_attached()
    await figure.get_by_text("Numbers").click()
    return [row.split("\t")[1:] for row in await figure.locator("tbody tr").all_inner_texts()]
