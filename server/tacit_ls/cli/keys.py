"""`tacit keys`. Each command imports what it needs, so that `--help` is quick."""

from datetime import datetime
from typing import Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.team_server import team_database
from tacit_ls.errors import TacitError, reworded
from tacit_ls.home import Home

app = typer.Typer(help="Make, list and revoke the team server's keys.", no_args_is_help=True)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Whose it is. A new name is a new user.")],
    scope: Annotated[
        list[str] | None,
        typer.Option(help="models, lessons, maintain or admin. Default: the first two."),
    ] = None,
    tier: Annotated[str | None, typer.Option(help="Its limits. Default: standard.")] = None,
    repository: Annotated[
        list[str] | None,
        typer.Option(help="Whose lessons it may use, as host/owner/*. Default: all."),
    ] = None,
    days: Annotated[float | None, typer.Option(help="Until it expires. Default: never.")] = None,
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
) -> None:
    """Print a new key. It is shown only this once."""
    from pydantic import ValidationError

    from tacit_ls.memory.team.people import People
    from tacit_ls.settings.server import load_server_settings
    from tacit_ls.team.keys import NewKey, create_key

    given = {
        "name": name,
        "label": label,
        "tier": tier,
        "scopes": _words(scope or []) or None,
        "repositories": _words(repository) if repository else None,
        "days": days,
    }
    try:
        asked = NewKey.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise TacitError(
            "bad_request", f"`{error['loc'][0]}` is not valid: {reworded(error['msg'])}."
        ) from None
    with team_database() as database:
        secret, key = create_key(
            People(database), asked, load_server_settings(Home.find()).tiers, None
        )
    print(secret)
    terminal.tell(f"Key {key.id} for {key.name}: {', '.join(key.scopes)}.", style="dim")


@app.command("list")
def list_keys() -> None:
    """List every key, without its secret."""
    from tacit_ls.memory.team.people import People

    with team_database() as database:
        found = People(database).keys()
    for each in found:
        if each.revoked:
            state = "revoked"
        elif each.expires:
            state = f"until {datetime.fromtimestamp(each.expires):%Y-%m-%d %H:%M}"
        else:
            state = "for good"
        scopes, repositories = ",".join(each.scopes), ",".join(each.repositories)
        parts = (each.id, each.name, scopes, each.tier, repositories, state, each.label)
        terminal.show("  ".join(parts).rstrip())
    if not found:
        terminal.tell("There are none. `tacit keys create NAME` makes one.")


@app.command()
def revoke(id: Annotated[str, typer.Argument(help="From `tacit keys list`.")]) -> None:
    """End a key, its tokens, and the keys that were made with it."""
    from tacit_ls.memory.team.people import People
    from tacit_ls.team.keys import revoke_key

    with team_database() as database:
        revoke_key(People(database), id.strip(), None)
    terminal.tell("Revoked. Every node refuses it within a second.")


def _words(values: list[str]) -> list[str]:
    """A flag may be repeated, or hold several words with commas or spaces between them."""
    return " ".join(values).lower().replace(",", " ").split()
