"""`tacit eval`. Each command imports what it needs, so that `--help` is quick."""

import asyncio
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.text.printable import printable

if TYPE_CHECKING:
    from tacit_ls.training.evaluation.run import Run

app = typer.Typer(help="Measure a model on public suites and your history.", no_args_is_help=True)

_AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
_Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Write the JSON and an HTML report there.")
]
_MOST_REASONS = 3


@app.command()
def run(
    suite: Annotated[
        str, typer.Argument(help="humaneval, mbpp, humanevalpack, infilling, bfcl or replay.")
    ],
    data: Annotated[
        Path | None, typer.Option(help="The set's folder, its file, or the folder above.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take only the first N cases.")] = None,
    language: Annotated[
        str | None, typer.Option(help="For humanevalpack: python (the default), js, go or java.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Default: the one that Tacit uses.")] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31 - 1, help="For the server, and for resampling.")
    ] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="How many cases to ask at once.")] = 8,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start again, if this run was interrupted.")
    ] = False,
    out: _Out = None,
    as_json: _AsJson = False,
) -> None:
    """Put the model through a suite. An interrupted run goes on when it is given again."""
    from tacit_ls.training.evaluation.evaluating import evaluate
    from tacit_ls.training.evaluation.saving import make_room

    if out:
        make_room(out)
    with terminal.waiting() as listener:
        found = asyncio.run(
            evaluate(
                suite,
                data,
                listener,
                model=model,
                language=language,
                limit=limit,
                seed=seed,
                jobs=jobs,
                fresh=fresh,
            )
        )
    _show(found, out, as_json=as_json)


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(help="A run's --out folder, or its JSON.")],
    second: Annotated[Path, typer.Argument(help="Another run of the same suite.")],
    out: _Out = None,
    as_json: _AsJson = False,
) -> None:
    """Pair two runs case by case, and say whether the difference could be chance."""
    from tacit_ls.training.evaluation import comparing
    from tacit_ls.training.evaluation.report import changes, conclusion
    from tacit_ls.training.evaluation.saving import read_run, save_comparison

    runs = read_run(first), read_run(second)
    found = comparing.compare(*runs)
    if as_json:
        print(found.model_dump_json())
    else:
        title = f"{found.suite}: {found.first_model}, then {found.second_model}"
        terminal.show(title)
        rows = {"passed": found.passed, **found.measures}
        _print_table(
            ["first", "second", "difference", "95% interval"],
            ([name, *changes(each)] for name, each in rows.items()),
        )
        terminal.show(conclusion(found))
    if out:
        terminal.tell(f"The report is {save_comparison(found, *runs, out)}")


def _show(found: "Run", out: Path | None, *, as_json: bool) -> None:
    from tacit_ls.training.evaluation.report import commonest_reasons, figures
    from tacit_ls.training.evaluation.saving import save_run

    if as_json:
        print(found.to_json())
    else:
        title = f"{found.suite} on {found.model}: {found.passed} of {found.total} passed"
        terminal.show(title)
        rows = {"passed": found.rate, **found.measures}
        _print_table(
            ["mean", "95% interval"], ([name, *figures(each)] for name, each in rows.items())
        )
        for reason, count in commonest_reasons(found, _MOST_REASONS):
            terminal.show(f"{count} failed: {reason}", style="dim")
    if out:
        terminal.tell(f"The report is {save_run(found, out)}")


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.table import Table

    table = Table("", *headings, box=None)
    for row in rows:
        table.add_row(*map(printable, row))
    terminal.out.print(table)
