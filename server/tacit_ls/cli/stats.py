"""`tacit stats`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from tacit_ls.cli import terminal
from tacit_ls.cli.lessons import opened

if TYPE_CHECKING:
    from tacit_ls.learning.progress import Period
    from tacit_ls.learning.uptake import Uptake

_BAR = 16
_MOST_ROWS = 26


def show_stats(*, as_json: bool) -> None:
    with opened(catch_up=False) as lessons:
        periods, uptakes = lessons.progress(), lessons.library.uptakes()
    if as_json:
        rates = (
            {"acceptance": each.acceptance, "correction_size": each.correction_size}
            for each in periods
        )
        rows = [asdict(each) | more for each, more in zip(periods, rates, strict=True)]
        completions = [asdict(each) | {"quiet": each.is_quiet} for each in uptakes]
        print(json.dumps({"periods": rows, "completions": completions}, default=str))
        return
    if not periods and not uptakes:
        terminal.err.print("Nothing has been suggested in this repository yet.")
    if periods:
        _print_periods(periods[-_MOST_ROWS:])
    if uptakes:
        _print_uptakes(uptakes)


def _print_periods(periods: "list[Period]") -> None:
    largest = max(each.correction_size or 0 for each in periods) or 1
    table = Table("from", "asked", "accepted", "tokens corrected in each", "rewritten", box=None)
    for each in periods:
        rate, size = each.acceptance, each.correction_size
        table.add_row(
            str(each.start),
            str(each.suggested),
            "" if rate is None else f"{_bar(rate)} {rate:.0%}",
            "" if size is None else f"{_bar(size / largest)} {size:.1f}",
            str(each.rewritten),
        )
    terminal.out.print(table)


def _print_uptakes(uptakes: "list[Uptake]") -> None:
    table = Table("completions", "taken", "partly", "ignored", "", box=None)
    for each in uptakes:
        counts = map(str, (each.taken, each.partly_taken, each.ignored))
        note = "quiet until you take one" if each.is_quiet else ""
        table.add_row(Text(f"{each.language} {each.situation}"), *counts, note)
    terminal.out.print(table)


def _bar(fraction: float) -> str:
    block = "█" if terminal.out.encoding.startswith("utf") else "#"
    return (block * round(fraction * _BAR)).ljust(_BAR)
