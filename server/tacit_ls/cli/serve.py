"""`tacit serve` and `tacit keys`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.extras import require_extra
from tacit_ls.home import Home

if TYPE_CHECKING:
    from tacit_ls.memory.team.database import Database

keys = typer.Typer(help="Make, list and revoke the team server's keys.", no_args_is_help=True)

_OF_THE_EXTRA = (
    "aiohttp",
    "cachetools",
    "fastapi",
    "prometheus_client",
    "psycopg",
    "redis",
    "uvicorn",
)


def require_the_extra() -> None:
    require_extra("team", *_OF_THE_EXTRA)


@contextmanager
def team_database() -> Iterator["Database"]:
    from tacit_ls.settings.server import load_server_settings
    from tacit_ls.team.store import database_of

    require_the_extra()
    with closing(database_of(Home.find(), load_server_settings(Home.find()))) as database:
        yield database


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8700,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
) -> None:
    """Run the team server in front of TACIT_MODEL_URL: keys, limits, shared lessons and pages."""
    require_the_extra()
    from tacit_ls.gateway.serving import serve
    from tacit_ls.logs import start_logging
    from tacit_ls.settings.files import misnamed
    from tacit_ls.settings.server import load_server_settings
    from tacit_ls.settings.sources import Source, load_settings

    home = Home.find()
    settings = load_server_settings(home)
    first = Source("the upstreams", {"model_url": next(iter(settings.upstreams), None)})
    models = load_settings(home, None, first)
    for each in (*models.warnings, *misnamed(home.server_file)):
        terminal.warn(each)
    start_logging(None)
    serve(home, settings, models.settings, host, port)


@keys.command()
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

    scopes, repository = (
        each and ",".join(each).lower().replace(",", " ").split() for each in (scope, repository)
    )
    given = {"name": name, "label": label, "tier": tier, "repositories": repository, "days": days}
    try:
        asked = NewKey.model_validate(given | {"scopes": scopes or None})
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise TacitError(
            "bad_request", f"`{error['loc'][0]}` is not valid: {error['msg']}."
        ) from None
    with team_database() as database:
        secret, key = create_key(
            People(database), asked, load_server_settings(Home.find()).tiers, None
        )
    print(secret)
    terminal.err.print(f"Key {key.id} for {key.name}: {', '.join(key.scopes)}.", style="dim")


@keys.command("list")
def list_keys() -> None:
    """List every key, without its secret."""
    from tacit_ls.memory.team.people import People

    with team_database() as database:
        found = People(database).keys()
    for each in found:
        until = each.expires and f"until {datetime.fromtimestamp(each.expires):%Y-%m-%d %H:%M}"
        state = "revoked" if each.revoked else until or "for good"
        parts = (
            each.id,
            each.name,
            ",".join(each.scopes),
            each.tier,
            ",".join(each.repositories),
            state,
        )
        terminal.out.print("  ".join([*parts, each.label]).rstrip())
    if not found:
        terminal.err.print("There are none. `tacit keys create NAME` makes one.")


@keys.command()
def revoke(id: Annotated[str, typer.Argument(help="From `tacit keys list`.")]) -> None:
    """End a key, its tokens, and the keys that were made with it."""
    from tacit_ls.memory.team.people import People
    from tacit_ls.team.keys import revoke_key

    with team_database() as database:
        revoke_key(People(database), id.strip(), None)
    terminal.err.print("Revoked. Every node refuses it within a second.")
