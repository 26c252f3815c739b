"""`tacit eval`. Each command imports what it needs, so that `--help` is quick."""

import typer

app = typer.Typer(help="Measure a model on public suites and your history.", no_args_is_help=True)
