"""`tacit stats`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from tacit_ls.cli import terminal
from tacit_ls.cli.library import opened

if TYPE_CHECKING:
    from tacit_ls.learning.arms import Comparison
    from tacit_ls.learning.progress import Period
    from tacit_ls.learning.uptake import Uptake

_BAR_WIDTH = 16
_MOST_ROWS = 26


def show_stats(*, as_json: bool) -> None:
    with opened(catch_up=False) as lessons:
        periods, uptakes = lessons.progress(), lessons.library.uptakes()
        comparison = lessons.comparison()
    if as_json:
        shape = {
            "periods": [
                asdict(each)
                | {"acceptance": each.acceptance, "correction_size": each.correction_size}
                for each in periods
            ],
            "completions": [asdict(each) | {"quiet": each.is_quiet} for each in uptakes],
            "split": _split_shape(comparison) if comparison else None,
        }
        print(json.dumps(shape, default=str))
        return
    if not periods and not uptakes:
        terminal.tell("Nothing has been suggested in this repository yet.")
    if periods:
        _print_periods(periods[-_MOST_ROWS:])
    if uptakes:
        _print_uptakes(uptakes)
    if comparison:
        _print_split(comparison)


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


def _split_shape(comparison: "Comparison") -> dict[str, object]:
    return comparison.split.model_dump(mode="json") | {
        "arms": [
            asdict(arm) | {"acceptance": arm.acceptance, "interval": arm.interval}
            for arm in (comparison.new, comparison.old)
        ],
        "difference": comparison.difference,
        "interval": comparison.interval,
        "winner": comparison.winner,
    }


def _print_split(comparison: "Comparison") -> None:
    split = comparison.split
    title = f"{'last split,' if split.is_over else 'split'} from {split.since.astimezone().date()}"
    table = Table(title, "asked", "decided", "accepted", "95% interval", box=None)
    for arm in (comparison.new, comparison.old):
        rate, (low, high) = arm.acceptance, arm.interval
        rates = ("", "") if rate is None else (f"{rate:.0%}", f"{low:.0%} to {high:.0%}")
        table.add_row(Text(arm.name), str(arm.suggested), str(arm.decided), *rates)
    if comparison.difference is not None:
        points, least, most = (
            f"{each * 100:+.0f}" for each in (comparison.difference, *comparison.interval)
        )
        table.add_row("difference", "", "", f"{points} points", f"{least} to {most}")
    terminal.out.print(table)
    terminal.show(_verdict(comparison))


def _verdict(comparison: "Comparison") -> str:
    from tacit_ls.learning.arms import LEAST_DECIDED

    split, winner = comparison.split, comparison.winner
    if winner is None:
        is_few = min(comparison.new.decided, comparison.old.decided) < LEAST_DECIDED
        why = f"each arm needs {LEAST_DECIDED} decisions" if is_few else "the interval includes 0"
        return f"It is too early to tell: {why}."
    if split.is_over:
        return f"You accept more from {winner}."
    step = "`tacit train split 1`" if winner == split.new else "`tacit train rollback`"
    return f"You accept more from {winner}. {step} gives it every request."


def _bar(fraction: float) -> str:
    block = "█" if terminal.out.encoding.startswith("utf") else "#"
    return (block * round(fraction * _BAR_WIDTH)).ljust(_BAR_WIDTH)
