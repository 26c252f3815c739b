"""A Run or a Comparison as one page, which needs no other file and runs no script."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

from tacit_ls.training.evaluation.case import Verdict
from tacit_ls.training.evaluation.comparing import Comparison, Difference
from tacit_ls.training.evaluation.run import Run
from tacit_ls.training.evaluation.statistics import Mean

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def run_page(run: Run) -> str:
    means = {"passed": run.rate, **run.measures}
    rows = [
        [escape(name), *figures(each), _bar(each.low, each.mean, each.high, 0)]
        for name, each in means.items()
    ]
    cases = (_case(name, _outcome(each), [("", each)]) for name, each in run.verdicts.items())
    return _page(
        f"{run.suite} on {run.model}",
        f"{run.passed} of {run.total} cases passed. Seed {run.seed}.",
        _table(["", "mean", "95% interval", ""], rows),
        "<h2>Cases</h2>",
        *cases,
    )


def comparison_page(found: Comparison, first: Run, second: Run) -> str:
    differences = {"passed": found.passed, **found.measures}
    rows = [
        [escape(name), *changes(each), _bar(each.low, each.difference, each.high, -1)]
        for name, each in differences.items()
    ]
    pairs = [(name, each, second.verdicts.get(name)) for name, each in first.verdicts.items()]
    changed = [
        _case(name, "gained" if after.passed else "lost", [("First", before), ("Second", after)])
        for name, before, after in pairs
        if after and after.passed != before.passed
    ]
    return _page(
        f"{found.suite}: {found.first_model}, then {found.second_model}",
        conclusion(found),
        _table(["", "first", "second", "difference", "95% interval", ""], rows),
        "<h2>Cases that changed</h2>",
        *(changed or ["<p>None.</p>"]),
    )


def figures(found: Mean) -> list[str]:
    return [f"{found.mean:.3f}", f"{found.low:.3f} to {found.high:.3f}"]


def changes(found: Difference) -> list[str]:
    interval = f"{found.low:+.3f} to {found.high:+.3f}"
    return [f"{found.first:.3f}", f"{found.second:.3f}", f"{found.difference:+.3f}", interval]


def conclusion(found: Comparison) -> str:
    better = "second" if found.gained > found.lost else "first"
    told = f"The {better} passes more" if found.p < 0.05 else "That could be chance"
    return (
        f"Cases in common: {found.total}. The second gained {found.gained} and lost {found.lost}. "
        f"{told} (exact McNemar p = {found.p:.2g})."
    )


def commonest_reasons(run: Run, most: int) -> list[tuple[str, int]]:
    """By how they start, since the rest names the case."""
    reasons = (each.reason for each in run.verdicts.values() if not each.passed)
    return Counter(each.split(" (")[0].split(". ")[0][:80] for each in reasons).most_common(most)


def _page(title: str, summary: str, *parts: str) -> str:
    style = (files(__package__) / "report.css").read_text("utf-8")
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>",
        f"<h1>{escape(title)}</h1>\n<p>{escape(summary)}</p>",
    )
    return "\n".join([*head, *parts, "</html>\n"])


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are HTML already."""
    lines = ["".join(f"<th>{each}</th>" for each in headings)]
    lines += ["".join(f"<td>{each}</td>" for each in row) for row in rows]
    return "\n".join(["<table>", *(f"<tr>{each}</tr>" for each in lines), "</table>"])


def _bar(low: float, middle: float, high: float, least: int) -> str:
    """On a scale from `least` to 1, for what fits it."""
    if low < least or high > 1:
        return ""
    start, dot, end, zero = (
        f"{(each - least) / (1 - least):.1%}" for each in (low, middle, high, 0)
    )
    return (
        f'<svg aria-hidden="true"><line x1="0" x2="100%" y1="8" y2="8"/>'
        f'<line x1="{zero}" x2="{zero}" y1="0" y2="16"/>'
        f'<line class="interval" x1="{start}" x2="{end}" y1="8" y2="8"/>'
        f'<circle cx="{dot}" cy="8" r="5"/></svg>'
    )


def _outcome(verdict: Verdict) -> str:
    return "passed" if verdict.passed else "failed"


def _case(name: str, outcome: str, verdicts: Sequence[tuple[str, Verdict]]) -> str:
    reason = "".join(each.reason for _, each in verdicts if not each.passed)
    parts = [
        f'<details><summary><b class="{outcome}">{outcome}</b> {escape(name)} '
        f"<span>{escape(reason)}</span></summary>"
    ]
    for label, each in verdicts:
        measures = ", ".join(f"{key} {value:.3g}" for key, value in each.measures.items())
        said = ". ".join(filter(None, (label, each.reason, measures)))
        parts.append(f"<p>{escape(said)}</p><pre>{escape(each.answer)}</pre>")
    return "".join([*parts, "</details>"])
