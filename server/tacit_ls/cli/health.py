"""`tacit setup` and `tacit doctor`."""

import asyncio
import getpass
import sys
from pathlib import Path

from rich.text import Text

from tacit_ls import __version__
from tacit_ls.assistant.health.doctor import examine
from tacit_ls.assistant.health.setup import set_up
from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.settings.files import variable
from tacit_ls.text.printable import printable

_MARKS = {"ok": ("ok   ", "green"), "note": ("note ", "yellow"), "problem": ("FAIL ", "bold red")}


def setup(url: str | None, model: str | None, *, key_stdin: bool, embedded: bool) -> None:
    if url and embedded:
        raise TacitError("bad_request", "Give either an address or --embedded.")
    key = sys.stdin.readline().strip() if key_stdin else None
    if not embedded:
        url = url or variable("TACIT_MODEL_URL") or _ask_for_address()
    try:
        said = _try(url, model, key)
    except TacitError as error:
        if error.code != "bad_key" or not sys.stdin.isatty():
            raise
        said = _try(url, model, getpass.getpass("The server wants an API key: ").strip())
    for line in said:
        terminal.show(line)


async def doctor() -> bool:
    """False if it found a problem."""
    terminal.show(f"tacit {__version__} on Python {sys.version.split()[0]}")
    is_healthy = True
    async for finding in examine(Path.cwd()):
        topic = (f"{finding.topic:<13}", "bold")
        terminal.out.print(Text.assemble(_MARKS[finding.level], topic, printable(finding.text)))
        if finding.level == "problem":
            is_healthy = False
    return is_healthy


def _ask_for_address() -> str | None:
    answer = terminal.ask("Model server, such as localhost:8000 (Enter for the embedded model):")
    if answer is None:
        message = "Give the server's address, as in `tacit setup localhost:8000`, or --embedded."
        raise TacitError("bad_request", message)
    return answer or None


def _try(url: str | None, model: str | None, key: str | None) -> list[str]:
    with terminal.waiting() as listener:
        return asyncio.run(set_up(url, model, key, listener))
