"""`tacit memory`. Each command imports what it needs, so that `--help` is quick."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.flags import Yes
from tacit_ls.cli.library import forget_on_the_team_server, observations_in, opened, warn_of_files
from tacit_ls.cli.terminal import counted
from tacit_ls.errors import TacitError

app = typer.Typer(help="What Tacit has recorded in this repository.", no_args_is_help=True)


@app.command("export")
def export_memory() -> None:
    """Print this repository's observations as JSON Lines, oldest first."""
    from tacit_ls.assistant.lessons.archive import export_lines

    for line in export_lines(Path.cwd()):
        print(line)


@app.command("import")
def import_memory(
    file: Annotated[str, typer.Argument(help="An export, or - for stdin.")] = "-",
) -> None:
    """Add an export's observations to this repository, skipping those it has."""
    from tacit_ls.assistant.lessons.archive import import_lines

    if file == "-" and sys.stdin.isatty():
        raise TacitError("bad_import", "Name a file to import, or pipe an export in.")
    try:
        content = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise TacitError("bad_import", f"{file} cannot be read: {error.strerror}.") from error
    added, known = import_lines(Path.cwd(), content)
    print(f"Imported {counted(added, 'observation')}, and skipped {known} that were already known.")


@app.command()
def rebuild() -> None:
    """Work out this repository's lessons again, from its observations alone."""
    with opened(catch_up=False) as lessons:
        with terminal.waiting() as listener:
            lessons.rebuild(listener.progress)
        print(f"Rebuilt. `tacit lessons` lists {counted(len(lessons.all()), 'lesson')}.")


def _day(text: str) -> datetime:
    try:
        return datetime.strptime(text, "%Y-%m-%d")
    except ValueError:
        raise typer.BadParameter("it must be a year, month and day, like 2026-06-01.") from None


@app.command()
def forget(
    text: Annotated[
        str | None, typer.Argument(help="Only observations that hold this text.")
    ] = None,
    path: Annotated[Path | None, typer.Option(help="Only those of this file or folder.")] = None,
    before: Annotated[
        datetime | None,
        typer.Option(parser=_day, metavar="YYYY-MM-DD", help="Only those before this day."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Delete this repository's observations for good, with what was learned from them."""
    from tacit_ls.assistant.lessons.forgetting import Selection

    if text is not None and not text.strip():
        raise TacitError("bad_request", "The text is empty. Leave it out to forget everything.")
    with opened(catch_up=False) as lessons:
        choice = Selection(
            text, lessons.name_of(path) if path else None, before.date() if before else None
        )
        if not yes:
            loss = lessons.would_lose(choice)
            warn_of_files(loss, "This also deletes")
            if not terminal.confirm(f"Delete {observations_in(loss)}?"):
                return
        loss = lessons.forget_observations(choice)
        print(f"Forgot {observations_in(loss)}.")
        warn_of_files(loss, "Deleted")
        forget_on_the_team_server(lessons)


@app.command()
def backup(
    file: Annotated[
        Path | None, typer.Argument(help="Default: a new file in Tacit's own folder.")
    ] = None,
) -> None:
    """Copy the whole store, of all repositories. Editors may stay open."""
    from tacit_ls.assistant.lessons.archive import back_up_store

    written, count = back_up_store(file)
    terminal.tell(f"Backed up {counted(count, 'observation')} to:")
    print(written)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")],
    _: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
) -> None:
    """Put a backup in place of the whole store, which is backed up first. Editors may stay open."""
    from tacit_ls.assistant.lessons.archive import restore_store

    aside, count = restore_store(file)
    print(f"Restored {counted(count, 'observation')}. What the store held is now in {aside}.")
