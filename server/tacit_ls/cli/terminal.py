"""Writing to a terminal and asking its user. Results go to stdout, and all else to stderr."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn
from rich.text import Text

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener

# Code and model text are shown as they are, and never read as Rich's markup.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """An escape sequence in a reply could otherwise redraw the diff that the user is judging."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def fail(message: str) -> None:
    err.print(Text.assemble(("error: ", "bold red"), printable(message)))


def warn(message: str) -> None:
    err.print(Text.assemble(("note: ", "bold yellow"), printable(message)))


def show_diff(diff: str) -> None:
    for line in printable(diff).removesuffix("\n").split("\n"):
        out.print(
            line, style=next((s for mark, s in _DIFF_STYLES.items() if line.startswith(mark)), "")
        )


def ask(question: str) -> str | None:
    """None when there is no more input."""
    err.print(question, end=" ", style="bold")
    answer = sys.stdin.readline() if sys.stdin else ""
    if not sys.stdin or not sys.stdin.isatty() or not answer:
        err.print()
    return answer.strip() if answer else None


def confirm(question: str) -> bool:
    answer = ask(f"{question} [y/N]")
    if answer is None:
        raise TacitError("no_answer", "No answer, so nothing was changed. Pass --yes to go ahead.")
    return answer.lower() in ("y", "yes")


@contextmanager
def waiting(*, streams: bool = False) -> Iterator[Listener]:
    """A spinner or a bar until the block ends, or with `streams` until text takes its place."""
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
    )
    bar = Progress(
        *columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False
    )
    task, written = bar.add_task("Starting", total=None), ""
    last_step = ""

    def on_progress(message: str, fraction: float | None) -> None:
        nonlocal task, last_step
        if message != last_step:
            bar.remove_task(task)
            task, last_step = bar.add_task(printable(message), total=None), message
        if fraction is not None:
            bar.update(task, total=1, completed=fraction)

    def on_text(text: str) -> None:
        nonlocal written
        written += text
        if streams:
            bar.live.stop()
            out.print(printable(text), end="")
        else:
            bar.update(task, description=f"Writing line {written.count(chr(10)) + 1}")

    if err.is_terminal:
        bar.live.start(refresh=True)
    try:
        yield Listener(on_text, on_progress, warn)
    finally:
        bar.live.stop()
        if streams and written and not written.endswith("\n"):
            out.print()
