"""The commands of `tacit train` that deal with finished adapters."""

import typer

app = typer.Typer()
