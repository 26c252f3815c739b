"""`tacit train`. Each command imports what it needs, so that `--help` is quick."""

import typer

app = typer.Typer(help="Turn what you kept into an adapter for the model.", no_args_is_help=True)
