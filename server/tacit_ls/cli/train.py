"""`tacit train`. Each command imports what it needs, so that `--help` is quick."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.adapters import Name
from tacit_ls.cli.terminal import counted
from tacit_ls.errors import TacitError

if TYPE_CHECKING:
    from tacit_ls.memory.adapters import Adapter
    from tacit_ls.training.data.dataset import Dataset
    from tacit_ls.training.trainer import Trainer

app = typer.Typer(help="Turn what you kept into an adapter for the model.", no_args_is_help=True)

Result = TypeVar("Result")
_COMMITS = 1000


def _above_zero(value: float) -> float:
    if not 0 < value < float("inf"):
        raise typer.BadParameter("It must be above 0.")
    return value


def _option(panel: str, text: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel=panel, **more)


FromGit = Annotated[bool, _option("Data", "Add commits that changed one place.", "--from-git")]
Commits = Annotated[int | None, _option("Data", f"The latest to read: {_COMMITS}.", min=1)]
Added = Annotated[
    list[Path] | None, _option("Data", "Your own JSON Lines. May be repeated.", metavar="FILE")
]
History = Annotated[bool, _option("Data", "Use what you kept and corrected here.")]
Quality = Annotated[float, _option("Data", "Drop rows that score less.", min=0, max=1)]
Tokens = Annotated[int, _option("Data", "Drop longer rows.", min=16)]
HeldOut = Annotated[float, _option("Data", "The share of the latest, for testing.", min=0, max=0.9)]
_SUITES = _option("Gate", "A folder of `tacit eval`'s sets. The gate needs it.", metavar="PATH")
Limit = Annotated[int | None, _option("Gate", "Only each suite's first cases.", min=1)]
Tolerance = Annotated[
    float, _option("Gate", "The share of a suite that may be lost by chance.", min=0, max=1)
]
Share = Annotated[
    float, _option("Gate", "Of requests, if it wins. Below 1 is an A/B split.", min=0.01, max=1)
]
Jobs = Annotated[int, _option("Gate", "Requests at once.", min=1)]


@app.command()
def export(
    format: Annotated[Literal["sft", "dpo", "kto"], typer.Option(case_sensitive=False)] = "sft",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Split into train.jsonl and test.jsonl.")
    ] = None,
    history: History = True,
    from_git: FromGit = False,
    commits: Commits = None,
    add: Added = None,
    min_quality: Quality = 0.3,
    max_tokens: Tokens = 8192,
    held_out: HeldOut = 0.2,
) -> None:
    """Print this repository's training rows in trl's shapes, as JSON Lines, oldest first."""
    from tacit_ls.training.data.dataset import Recipe, as_lines
    from tacit_ls.training.data.exporting import write_dataset

    if commits is None:
        commits = _COMMITS if from_git else 0
    recipe = Recipe(history, commits, add or (), min_quality, max_tokens, held_out)
    dataset = _with_a_trainer(lambda trainer: trainer.export(format, recipe))
    if out:
        write_dataset(dataset, format, out)
    else:
        sys.stdout.writelines(as_lines(dataset.rows))
    _account_for(dataset, out)


@app.command()
def run(
    name: Annotated[str | None, typer.Option(help="Default: the date and time.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from a checkpoint.")] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Throw that away.")] = False,
    history: History = True,
    from_git: FromGit = False,
    commits: Commits = None,
    add: Added = None,
    min_quality: Quality = 0.3,
    max_tokens: Tokens = 4096,
    held_out: HeldOut = 0.2,
    base: Annotated[str | None, _option("Training", "Default: the server's model.")] = None,
    rank: Annotated[int, _option("Training", "LoRA's rank.", min=1, max=256)] = 16,
    epochs: Annotated[float, _option("Training", "For SFT.", callback=_above_zero)] = 3,
    steps: Annotated[int | None, _option("Training", "In place of epochs.", min=1)] = None,
    learning_rate: Annotated[float, _option("Training", "For SFT.", callback=_above_zero)] = 2e-4,
    dpo: Annotated[bool, _option("Training", "After SFT, on your corrections.")] = True,
    qlora: Annotated[bool, _option("Training", "Hold the model in 4 bits.", "--qlora")] = False,
    gpus: Annotated[int, _option("Training", "Each holds the whole model.", min=1)] = 1,
    seed: Annotated[int, _option("Training", "For the rows' order.", min=0, max=2**31)] = 0,
    suites: Annotated[Path | None, _SUITES] = None,
    limit: Limit = None,
    tolerance: Tolerance = 0.02,
    share: Share = 1.0,
    jobs: Jobs = 8,
) -> None:
    """Train a LoRA adapter, and promote it only if it wins."""
    from tacit_ls.training.data.dataset import Recipe
    from tacit_ls.training.job import Method
    from tacit_ls.training.judging import Terms
    from tacit_ls.training.trainer import Order

    if resume and restart:
        raise TacitError("bad_request", "Give either --resume or --restart.")
    if commits is None:
        commits = _COMMITS if from_git else 0
    recipe = Recipe(history, commits, add or (), min_quality, max_tokens, held_out)
    method = Method(
        epochs=epochs, steps=steps, learning_rate=learning_rate, qlora=qlora, gpus=gpus, seed=seed
    )
    order = None if resume else Order(recipe, method, rank, name, base, dpo, restart)
    terms = Terms(suites, limit, tolerance, share, jobs) if suites else None
    _show(_with_a_trainer(lambda trainer: trainer.run(order, terms)))


@app.command("gate")
def judge(
    name: Name,
    suites: Annotated[Path, _SUITES],
    limit: Limit = None,
    tolerance: Tolerance = 0.02,
    share: Share = 1.0,
    jobs: Jobs = 8,
) -> None:
    """Try an adapter against the current model, and promote it if it wins."""
    from tacit_ls.training.judging import Terms

    terms = Terms(suites, limit, tolerance, share, jobs)
    _show(_with_a_trainer(lambda trainer: trainer.judge(name, terms)))


def _with_a_trainer(act: "Callable[[Trainer], Awaitable[Result]]") -> Result:
    from tacit_ls.training.trainer import open_trainer

    async def work() -> Result:
        with terminal.waiting() as listener:
            async with open_trainer(Path.cwd(), listener) as trainer:
                return await act(trainer)

    return asyncio.run(work())


def _account_for(dataset: "Dataset", out: Path | None) -> None:
    said = counted(len(dataset.rows), "row")
    if out and dataset.rows:
        said += f" in {out}: {len(dataset.train)} to train on, and {len(dataset.test)} held out"
    terminal.tell(f"{said}. {dataset.dropped.total()} dropped.")
    for drop, count in dataset.dropped.most_common():
        terminal.tell(f"{count:6} {drop}")
    if not dataset.rows and not dataset.dropped:
        terminal.warn("Nothing has been suggested in this repository yet. --from-git adds commits.")


def _show(adapter: "Adapter") -> None:
    said = {
        "promoted": "is promoted.",
        "refused": "is kept aside, and does not answer.",
        "untried": f"is kept aside, for `tacit train gate {adapter.name} --suites PATH`.",
    }
    terminal.show(f"{adapter.name} {said[adapter.state]} {adapter.reason}".strip())
    if adapter.state == "refused":
        raise typer.Exit(3)
