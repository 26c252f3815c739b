"""`tacit dashboard`."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.library import opened
from tacit_ls.cli.team_server import require_the_extra


def dashboard(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    opens: Annotated[bool, typer.Option("--open/--no-open", help="Open it in a browser.")] = True,
) -> None:
    """Show this repository's lessons and charts in a browser."""
    require_the_extra()
    import webbrowser

    from tacit_ls.gateway.dashboard import serve_dashboard
    from tacit_ls.workspace.git import find_root

    def show(link: str) -> None:
        print(link, flush=True)
        terminal.tell("The link works once. Ctrl+C ends the dashboard.", style="dim")
        if opens:  # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    with opened():  # Here a long catching up shows its progress, and a damaged store its error.
        root = find_root(Path.cwd()) or Path.cwd()
    serve_dashboard(root, port, show)
