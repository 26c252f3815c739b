"""Writing to a terminal and asking its user. Results go to stdout, and all else to stderr."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn
from rich.text import Text

from tacit_ls.errors import TacitError
from tacit_ls.listener import Answer, Listener, Question, Step
from tacit_ls.text.printable import printable

# Code and model text are shown as they are, and never read as Rich's markup.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

_FAILURE_LINES = 4
_DIFF_STYLES = {"+++": "bold", "---": "bold", "@@": "cyan", "+": "green", "-": "red"}
_ANSWERS = {"y": Answer.ONCE, "yes": Answer.ONCE, "a": Answer.ALWAYS, "always": Answer.ALWAYS}


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def show(text: str, style: str = "") -> None:
    """A result. It may quote a model, a file or a server, so its control characters are escaped."""
    out.print(printable(text), style=style)


def tell(text: str, style: str = "") -> None:
    """Like `show`, for what is not a result."""
    err.print(printable(text), style=style)


def fail(message: str) -> None:
    err.print(Text.assemble(("error: ", "bold red"), printable(message)))


def warn(message: str) -> None:
    err.print(Text.assemble(("note: ", "bold yellow"), printable(message)))


def show_diff(diff: str) -> None:
    for line in printable(diff).removesuffix("\n").split("\n"):
        styles = (style for mark, style in _DIFF_STYLES.items() if line.startswith(mark))
        out.print(line, style=next(styles, ""))


def show_correction(before: str, after: str) -> None:
    lines = [f"- {line}" for line in before.split("\n")]
    lines += [f"+ {line}" for line in after.split("\n")]
    show_diff("\n".join(lines))


def ask(question: str) -> str | None:
    """None when there is no more input."""
    err.print(printable(question), end=" ", style="bold")
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        err.print()  # No Enter was echoed.
    return answer.strip() if answer else None


def confirm(question: str) -> bool:
    answer = ask(f"{question} [y/N]")
    if answer is None:
        raise TacitError("no_answer", "No answer, so nothing was changed. Pass --yes to go ahead.")
    return answer.lower() in ("y", "yes")


async def _ask_without_blocking(question: str) -> str | None:
    """Other tasks go on meanwhile, and Ctrl+C leaves nothing waiting for the next line."""
    if not sys.stdin.isatty():
        return ask(question)
    from prompt_toolkit import PromptSession
    from prompt_toolkit.input.typeahead import clear_typeahead

    session = PromptSession[str]()
    # What was typed before the question was shown is no answer to it.
    clear_typeahead(session.input)
    with session.input.raw_mode():
        while session.input.read_keys():
            pass
    try:
        return (await session.prompt_async(f"{question} ")).strip()
    except EOFError:
        return None
    except KeyboardInterrupt:
        signal.raise_signal(signal.SIGINT)
        return None


async def approve(question: Question) -> Answer:
    err.print(Text.assemble(("? ", "bold yellow"), printable(question.text)))
    choices = "[y]es, [a]lways here, [N]o" if question.may_last else "[y]es, [N]o"
    typed = await _ask_without_blocking(f"Allow? {choices}:") or ""
    answer = _ANSWERS.get(typed.lower(), Answer.DENY)
    return answer if answer in question.choices else Answer.DENY


def _show_step(step: Step) -> None:
    if step.state == "running":
        tell(f"- {step.title}", style="cyan")
    elif step.state == "failed":
        last = step.detail.strip().split("\n")[-_FAILURE_LINES:]
        tell("\n".join(f"  {each}" for each in last), style="dim")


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
    task = bar.add_task("Starting", total=None)
    last_step, written = "", ""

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
            line = written.count("\n") + 1
            bar.update(task, description=f"Writing line {line}")

    def on_step(step: Step) -> None:
        bar.live.stop()
        _show_step(step)

    if err.is_terminal:
        bar.live.start(refresh=True)
    try:
        yield Listener(on_text, on_progress, warn, step=on_step, ask=approve)
    finally:
        bar.live.stop()
        if streams and written and not written.endswith("\n"):
            out.print()
