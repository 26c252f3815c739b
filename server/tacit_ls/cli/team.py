"""`tacit team`. Each command imports what it needs, so that `--help` is quick."""

import asyncio
import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.flags import AsJson, Yes
from tacit_ls.cli.team_server import team_database
from tacit_ls.cli.terminal import counted
from tacit_ls.errors import TacitError
from tacit_ls.home import Home

app = typer.Typer(help="The team's lessons, and the team server's store.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="From `tacit team lessons`.")]
_ON_THE_SERVER = "On the server's machine"


@app.command()
def lessons(
    state: Annotated[
        str | None, typer.Option(help="proposed, active, rejected or retired.")
    ] = None,
    repository: Annotated[str | None, typer.Option(help="Default: all that you reach.")] = None,
    most: Annotated[int, typer.Option(min=1, max=500)] = 100,
    as_json: AsJson = False,
) -> None:
    """List the lessons on the team server, newest first."""
    found = _ask("GET", "lessons", state=state and state.lower(), repository=repository, most=most)
    if as_json:
        print(json.dumps({"lessons": found}))
        return
    for each in found:
        _print(each)
    if not found:
        terminal.tell("There are none. `tacit lessons share ID --team` proposes one.")


@app.command()
def show(id: Id) -> None:
    """Show a lesson with who shared it, and on what evidence."""
    lesson = _ask("GET", _path_of(id))
    _print(lesson)
    for vote in lesson["votes"]:
        for each in vote["evidence"]:
            terminal.show(f"\n{vote['user']}, in {each['path']}", style="bold")
            terminal.show_correction(each["before"], each["after"])


@app.command()
def approve(id: Id) -> None:
    """Make a lesson act for every member."""
    _print(_ask("POST", f"{_path_of(id)}/approve"))


@app.command()
def reject(id: Id) -> None:
    """Turn a proposal down. Votes do not bring it back."""
    _print(_ask("POST", f"{_path_of(id)}/reject"))


@app.command()
def retire(id: Id) -> None:
    """Stop an active lesson, for every member."""
    _print(_ask("POST", f"{_path_of(id)}/retire"))


@app.command()
def settle(id: Id) -> None:
    """Approve a lesson, and end those that it conflicts with."""
    _print(_ask("POST", f"{_path_of(id)}/settle"))


@app.command(rich_help_panel=_ON_THE_SERVER)
def audit(
    most: Annotated[int, typer.Option(min=1, max=10**9)] = 100, as_json: AsJson = False
) -> None:
    """Print the audit log, newest first."""
    from tacit_ls.memory.team.audit import entries

    with team_database() as database:
        found = entries(database, most)
    if as_json:
        print(json.dumps({"entries": [each.model_dump() for each in found]}))
        return
    for each in found:
        time = f"{datetime.fromtimestamp(each.time):%Y-%m-%d %H:%M:%S}"
        terminal.show(f"{time}  {each.user or '-'}  {each.action}  {each.subject}")


@app.command(rich_help_panel=_ON_THE_SERVER)
def erase(name: Annotated[str, typer.Argument(help="A user's.")], yes: Yes = False) -> None:
    """Delete a user for good, with their keys, usage, votes, evidence and observations."""
    from tacit_ls.memory.team import erasing

    with team_database() as database:
        if yes or terminal.confirm(f"Erase {name}? It cannot be undone."):
            erasing.erase(database, name, None)
            print("Erased. Backups that you made earlier still hold this user.")


@app.command(rich_help_panel=_ON_THE_SERVER)
def backup(file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write the whole store to one file. Nodes may go on serving."""
    from tacit_ls.memory.team.backups import back_up

    with team_database() as database:
        print(f"Backed up {counted(back_up(database, file), 'row')} to {file}.")


@app.command(rich_help_panel=_ON_THE_SERVER)
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")], yes: Yes = False
) -> None:
    """Put a backup in place of the whole store, on SQLite or PostgreSQL."""
    from tacit_ls.memory.team import backups
    from tacit_ls.memory.team.people import People

    with team_database() as database:
        question = "Replace every user, key and lesson here with the backup's?"
        if yes or not People(database).keys() or terminal.confirm(question):
            print(f"Restored {counted(backups.restore(database, file), 'row')}.")


def _path_of(id: str) -> str:
    if not (id := id.strip()).isalnum():
        raise TacitError("not_found", "That is no lesson's id. `tacit team lessons` lists them.")
    return f"lessons/{id}"


def _ask(method: str, path: str, **query: str | int | None) -> Any:
    from tacit_ls.model.team import TeamServer
    from tacit_ls.settings.sources import load_settings

    async def ask() -> Any:
        server = TeamServer(load_settings(Home.find(), None).settings, Home.find())
        try:
            return await server.ask(method, path, **query)
        finally:
            await server.close()

    return asyncio.run(ask())


def _print(lesson: dict[str, Any]) -> None:
    """All of its content, since that is what a maintainer approves."""
    content, voters = lesson["lesson"], ", ".join(each["user"] for each in lesson["votes"])
    facts = [
        f"{content['language']} {lesson['kind']}".strip(),
        lesson["state"],
        lesson["repository"],
        voters and f"shared by {voters}",
        lesson["decided_by"] and f"decided by {lesson['decided_by']}",
        lesson["replaces"] and f"replaces {lesson['replaces']}",
        lesson["replaced_by"] and f"replaced by {lesson['replaced_by']}",
    ]
    lines = [
        ", ".join(filter(None, facts)),
        *(
            f"{name}: {json.dumps(value)}"
            for name, value in content.items()
            if value and not isinstance(value, str)
        ),
        *(
            f"conflicts with {each['id']} ({each['reason']}, {each['state']}): {each['text']}"
            for each in lesson["conflicts"]
        ),
    ]
    terminal.show(f"{lesson['id']}  {lesson['text']}", style="bold")
    for line in lines:
        terminal.show(f"    {line}", style="dim")
