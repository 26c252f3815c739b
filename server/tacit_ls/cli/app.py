"""The commands and their flags. Each imports what it needs, so that `--help` is quick."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tacit_ls import __version__
from tacit_ls.cli import (
    adapters,
    dashboard,
    evaluate,
    extensions,
    keys,
    lessons,
    memory,
    serve,
    tasks,
    team,
    terminal,
    train,
)
from tacit_ls.errors import TacitError, reworded
from tacit_ls.home import Home
from tacit_ls.logs import log, log_failure, new_trace, start_logging


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:  # Typer has pydantic read the flags.
            error.message = reworded(error.message)
            raise


app = typer.Typer(
    cls=_Commands,
    help="A self-hosted coding assistant that remembers which edits you keep.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They print local variables, which hold keys and code.
)
app.add_typer(lessons.app, name="lessons")
app.add_typer(memory.app, name="memory")
app.add_typer(tasks.app, name="tasks")
app.add_typer(extensions.app, name="extensions")
app.add_typer(keys.app, name="keys")
app.add_typer(team.app, name="team")
app.add_typer(evaluate.app, name="eval")
app.add_typer(train.app, name="train")
train.app.add_typer(adapters.app)
app.command()(serve.serve)
app.command()(dashboard.dashboard)


def run() -> None:
    start_logging(Home.find().logs / "cli.jsonl")
    new_trace()
    try:
        with _as_our_error():
            # On Windows Click would expand the $A, %d and * of an instruction or a rewrite.
            app(prog_name="tacit", windows_expand_args=False)
    except TacitError as error:
        log("command.failed", code=error.code)
        terminal.fail(error.message)
        sys.exit(1)


@contextmanager
def _as_our_error() -> Iterator[None]:
    """Any command may meet a full or read-only disk, if only under its output."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        sys.stdout = None  # Or Python would try again as it exits.
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        log_failure("command.failed", error)
        what = f"{error.filename}: " if error.filename else ""
        message = f"{what}{error.strerror or error}. Check the disk's room and the permissions."
        raise TacitError("unwritable", message) from error


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"tacit {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


@app.command()
def lsp() -> None:
    """Run the language server on stdio, for an editor."""
    from tacit_ls.lsp.server import main

    main()


@app.command()
def setup(
    url: Annotated[
        str | None, typer.Argument(help="The model server, such as localhost:8000.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Default: the server's first.")] = None,
    key_stdin: Annotated[
        bool, typer.Option("--key-stdin", help="Read the API key from stdin.")
    ] = False,
    embedded: Annotated[bool, typer.Option("--embedded", help="Use the embedded model.")] = False,
) -> None:
    """Test a model server and save it, for every editor and the terminal."""
    from tacit_ls.cli.health import setup

    setup(url, model, key_stdin=key_stdin, embedded=embedded)


@app.command()
def edit(
    location: Annotated[str, typer.Argument(metavar="FILE[:A-B]", help="Lines count from 1.")],
    instruction: Annotated[str, typer.Argument(help="What to change.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Apply without asking.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print a patch, and ask nothing.")] = False,
) -> None:
    """Change lines A to B of a file: shows a diff, asks, applies and records."""
    from tacit_ls.cli.edit import edit

    edit(location, instruction, yes=yes, diff=diff)


@app.command()
def chat(
    message: Annotated[str | None, typer.Argument(help="Ask this one thing and exit.")] = None,
    file: Annotated[
        str | None,
        typer.Option("--file", "-f", metavar="FILE[:A-B]", help="The code to talk about."),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the agent's last chat.")
    ] = False,
    voice: Annotated[
        bool, typer.Option("--voice", help="Talk, and hear the replies, through `tacit serve`.")
    ] = False,
) -> None:
    """Talk about code or give the agent a task, and review the changes that come of it."""
    from tacit_ls.cli.chat import chat

    chat(message, file, resume=resume, voice=voice)


@app.command()
def context(
    location: Annotated[str, typer.Argument(metavar="FILE:LINE", help="Or FILE:A-B.")],
    instruction: Annotated[
        str, typer.Argument(help="Names in it are looked up.")
    ] = "Improve this.",
    window: Annotated[int | None, typer.Option(min=512, help="Default: the model's.")] = None,
) -> None:
    """Show what an edit there would send to the model, and why. Nothing is sent."""
    from tacit_ls.cli.context import show_context

    show_context(location, instruction, window)


@app.command()
def doctor() -> None:
    """Say what is wrong and how to fix it."""
    from tacit_ls.cli.health import doctor

    raise typer.Exit(0 if asyncio.run(doctor()) else 1)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def vllm(
    context: typer.Context,
    print_only: Annotated[bool, typer.Option("--print", help="Show the command and stop.")] = False,
    adapters: Annotated[
        bool, typer.Option("--adapters", help="Let Tacit load LoRA adapters into it.")
    ] = False,
) -> None:
    """Start vLLM with the flags that Tacit wants: tacit vllm [MODEL] [vLLM's own flags]."""
    from tacit_ls.cli.vllm import start

    start(context.args, print_only=print_only, adapters=adapters)


@app.command()
def learn(
    from_git: Annotated[
        bool, typer.Option("--from-git", help="Read this repository's history.")
    ] = False,
    commits: Annotated[int, typer.Option(min=1, help="How many of the latest commits.")] = 1000,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Use them all without asking.")] = False,
) -> None:
    """Find rewrites that this repository's history made again and again, and propose them."""
    if not from_git:
        raise TacitError(
            "bad_request", "Tacit learns as you work. To read history too, add --from-git."
        )
    from tacit_ls.cli.learn import learn_from_git

    learn_from_git(commits, yes=yes)


@app.command()
def stats(
    as_json: Annotated[bool, typer.Option("--json", help="Print the numbers.")] = False,
) -> None:
    """Plot acceptance and the size of your corrections over time."""
    from tacit_ls.cli.stats import show_stats

    show_stats(as_json=as_json)
