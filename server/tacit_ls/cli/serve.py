"""`tacit serve`."""

from typing import Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.team_server import require_the_extra
from tacit_ls.home import Home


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
