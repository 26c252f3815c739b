"""`tacit tasks`."""

import json
from typing import Annotated

import typer

from tacit_ls.cli import terminal

app = typer.Typer(help="List the agent's parallel tasks, or run some.")


@app.callback(invoke_without_command=True)
def _list(
    context: typer.Context,
    as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False,
) -> None:
    if context.invoked_subcommand:
        return
    from pathlib import Path

    from tacit_ls.assistant.tasks.board import cards
    from tacit_ls.home import Home
    from tacit_ls.workspace.git import find_root

    found = cards(Home.find(), find_root(Path.cwd()) or Path.cwd())
    if as_json:
        print(json.dumps([each.model_dump(exclude={"root", "started"}) for each in found]))
    elif not found:
        terminal.err.print(
            'No task is here. Start one with /task in chat, or `tacit tasks run "..."`.'
        )
    for each in () if as_json else found:
        detail = " ".join(each.detail.split())
        terminal.out.print(
            terminal.printable(f"{each.id}  {each.state:<11}  {each.title}  ({detail})")
        )


@app.command()
def run(tasks: Annotated[list[str], typer.Argument(help="Each is one task.")]) -> None:
    """Run tasks side by side, each in its own worktree, and then review their changes."""
    from tacit_ls.cli.parallel import run_tasks

    raise typer.Exit(0 if run_tasks(tasks) else 1)
