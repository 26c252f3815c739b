"""`tacit setup` and `tacit doctor`."""

import asyncio
import getpass
import os
import sys
from pathlib import Path

from rich.text import Text

from tacit_ls import __version__
from tacit_ls.assistant.health import doctor as health
from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError

_MARKS = {"ok": ("ok   ", "green"), "note": ("note ", "yellow"), "problem": ("FAIL ", "bold red")}


def set_up(url: str | None, model: str | None, *, key_stdin: bool, embedded: bool) -> None:
    if url and embedded:
        raise TacitError("bad_request", "Give either an address or --embedded.")
    key = sys.stdin.readline().strip() if key_stdin else None
    if not embedded:
        url = url or os.environ.get("TACIT_MODEL_URL", "").strip() or _ask_for_address()
    try:
        said = _try(url, model, key)
    except TacitError as error:
        if error.code != "bad_key" or not sys.stdin.isatty():
            raise
        said = _try(url, model, getpass.getpass("The server wants an API key: ").strip())
    for line in said:
        terminal.out.print(terminal.printable(line))


async def doctor() -> bool:
    terminal.out.print(f"tacit {__version__} on Python {sys.version.split()[0]}")
    is_healthy = True
    async for finding in health.examine(Path.cwd()):
        topic = (f"{finding.topic:<13}", "bold")
        terminal.out.print(
            Text.assemble(_MARKS[finding.level], topic, terminal.printable(finding.text))
        )
        is_healthy &= finding.level != "problem"
    return is_healthy


def _ask_for_address() -> str | None:
    answer = terminal.ask("Model server, such as localhost:8000 (Enter for the embedded model):")
    if answer is None:
        message = "Give the server's address, as in `tacit setup localhost:8000`, or --embedded."
        raise TacitError("bad_request", message)
    return answer or None


def _try(url: str | None, model: str | None, key: str | None) -> list[str]:
    with terminal.waiting() as listener:
        return asyncio.run(health.set_up(url, model, key, listener))
