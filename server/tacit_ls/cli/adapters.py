"""The commands of `tacit train` that deal with finished adapters."""

import asyncio
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table
from rich.text import Text

from tacit_ls.cli import terminal
from tacit_ls.cli.flags import AsJson
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.text.printable import printable

if TYPE_CHECKING:
    from tacit_ls.memory.adapters import Contents, Shelf

app = typer.Typer()

Name = Annotated[str, typer.Argument(help="As `tacit train list` shows it.")]
Base = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="The full weights, if not those the adapter names."),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")]


@app.command("list")
def list_adapters(as_json: AsJson = False) -> None:
    """Show this repository's adapters, what the gate said of each, and which one answers."""
    home, shelf = Home.find(), _shelf()
    contents = shelf.read()
    if as_json:
        adapters = [
            each.model_dump(mode="json", exclude={"trained_on"})
            | {"share": contents.share_of(each.name), "folder": str(shelf.folder(each.name))}
            for each in contents.adapters.values()
        ]
        current = contents.current.name if contents.current else None
        listing = {"current": current, "folder": str(home.adapters_folder), "adapters": adapters}
        print(json.dumps(listing))
    elif contents.adapters:
        terminal.out.print(_table(contents))
        terminal.tell(f"Adapters are kept in {home.adapters_folder}.")
    else:
        terminal.tell("This repository has no adapter yet. `tacit train run` trains one.")


@app.command()
def load(name: Name) -> None:
    """Load an adapter into the model server, and print its name there. This promotes nothing."""
    from tacit_ls.training import serving

    with terminal.waiting() as listener:
        model = asyncio.run(serving.load_here(Path.cwd(), name, listener))
    print(model.name)
    if model.server != "embedded":
        terminal.tell("Loaded. With TACIT_MODEL set to that name, it answers.")


@app.command()
def unload(name: Name) -> None:
    """Take an adapter out of the model server."""
    from tacit_ls.training import serving

    was_loaded = asyncio.run(serving.unload_here(Path.cwd(), name))
    terminal.show(f"Unloaded {name}." if was_loaded else f"{name} was not loaded.")
    if _shelf().read().share_of(name):
        terminal.warn("The next request loads it again. `tacit train rollback` stops that.")


@app.command()
def rollback() -> None:
    """Go back to the adapter before the current one, or else to the base model."""
    shelf = _shelf()
    was, now = shelf.current(), shelf.roll_back()
    terminal.show(f"{now.name if now else 'The base model'} answers from now on.")
    if was:
        _release(was.name)


@app.command()
def remove(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")] = False,
) -> None:
    """Delete an adapter that is not in use."""
    shelf = _shelf()
    shelf.require_unused(name)
    if yes or terminal.confirm(f"Delete {name} for good?"):
        _release(name)
        shelf.remove(name)
        terminal.show(f"Removed {name}.")


@app.command()
def split(
    share: Annotated[float, typer.Argument(help="The current adapter's, such as 0.5. 1 ends it.")],
) -> None:
    """Share requests at random between the current adapter and what it replaced."""
    if running := _shelf().split(share):
        terminal.show(
            f"{running.new} gets {share * 100:g}% of requests, and {running.old} the rest. "
            "`tacit stats` compares them."
        )
    else:
        terminal.show("The current adapter gets every request.")


@app.command()
def merge(name: Name, out: Out, base: Base = None) -> None:
    """Write the base model's weights with an adapter merged in, as a model of their own."""
    from tacit_ls.training import packing

    with terminal.waiting() as listener:
        packing.merge(_shelf(), name, base, out, listener)
    terminal.show(f"Wrote {out}. `tacit vllm {out}` serves it.")


@app.command()
def quantize(
    model: Annotated[
        str, typer.Argument(help="An adapter's name, a model's folder, or a model on the hub.")
    ],
    data: Annotated[
        Path, typer.Option(metavar="FILE", help="Rows of `tacit train export --format sft`.")
    ],
    out: Out,
    base: Base = None,
    rows: Annotated[int, typer.Option(min=1, help="The most rows to calibrate on.")] = 256,
    tokens: Annotated[int, typer.Option(min=16, help="The most tokens of each row.")] = 2048,
) -> None:
    """Write 4-bit AWQ weights, calibrated on your own rows."""
    from tacit_ls.training import packing

    chosen = packing.calibration_rows(data, rows)
    # No spinner, which would fight with llm-compressor's own progress bars.
    packing.quantize(_shelf(), model, base, chosen, tokens, out, Listener(notice=terminal.warn))
    said = f"Wrote {out}, calibrated on {terminal.counted(len(chosen), 'row')}."
    terminal.show(f"{said} `tacit vllm {out}` serves it.")


def _shelf() -> "Shelf":
    from tacit_ls.training.serving import open_shelf

    return open_shelf(Home.find(), Path.cwd())


def _release(name: str) -> None:
    from tacit_ls.training import serving

    if problem := asyncio.run(serving.release(Path.cwd(), name)):
        terminal.warn(f"The model server may still hold {name}. {problem}")


def _table(contents: "Contents") -> Table:
    table = Table("adapter", "answers", "state", "trained", "base", "rank", "why", box=None)
    for each in contents.adapters.values():
        share = contents.share_of(each.name)
        cells = (
            each.name,
            f"{share:.0%}" if share else "",
            each.state,
            f"{each.created.astimezone():%Y-%m-%d}",
            each.base,
            str(each.rank),
            each.reason,
        )
        table.add_row(*(Text(printable(cell), overflow="fold") for cell in cells))
    return table
