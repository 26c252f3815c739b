"""`tacit stats`."""

import json
from dataclasses import asdict

from rich.table import Table

from tacit_ls.cli import terminal
from tacit_ls.cli.lessons import opened

_BAR = 16
_MOST_ROWS = 26


def show_stats(*, as_json: bool) -> None:
    with opened(catch_up=False) as lessons:
        periods = lessons.progress()
    if as_json:
        rates = (
            {"acceptance": each.acceptance, "correction_size": each.correction_size}
            for each in periods
        )
        rows = [asdict(each) | more for each, more in zip(periods, rates, strict=True)]
        print(json.dumps({"periods": rows}, default=str))
        return
    if not periods:
        terminal.err.print("Nothing has been suggested in this repository yet.")
        return
    periods = periods[-_MOST_ROWS:]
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


def _bar(fraction: float) -> str:
    block = "█" if terminal.out.encoding.startswith("utf") else "#"
    return (block * round(fraction * _BAR)).ljust(_BAR)
