"""`tacit tasks`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.flags import AsJson
from tacit_ls.home import Home

app = typer.Typer(help="List the agent's parallel tasks, or run some.")


@app.callback(invoke_without_command=True)
def _list(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    from tacit_ls.assistant.tasks.board import cards
    from tacit_ls.workspace.git import find_root

    found = cards(Home.find(), find_root(Path.cwd()) or Path.cwd())
    if as_json:
        print(json.dumps([each.model_dump(exclude={"root", "started"}) for each in found]))
        return
    if not found:
        terminal.tell('No task is here. Start one with /task in chat, or `tacit tasks run "..."`.')
    for each in found:
        detail = " ".join(each.detail.split())
        terminal.show(f"{each.id}  {each.state:<11}  {each.title}  ({detail})")


@app.command()
def run(tasks: Annotated[list[str], typer.Argument(help="Each is one task.")]) -> None:
    """Run tasks side by side, each in its own worktree, and then review their changes."""
    from tacit_ls.cli.parallel import run_tasks

    raise typer.Exit(0 if run_tasks(tasks) else 1)
