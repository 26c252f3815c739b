"""Choosing which other lines of a file to show beside the Target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tacit_ls.syntax.outline import Outline
from tacit_ls.text.document import Span, without_blank_edges
from tacit_ls.text.indent import indent_of
from tacit_ls.text.tokens import count_tokens

GAP = "⋮"
_NEAR_LINES = 12
# Further off, the outline says as much at a fraction of the cost.
_FAR_LINES = 60


@dataclass(frozen=True)
class Surroundings:
    above: list[str]
    below: list[str]


def surroundings(lines: Sequence[str], outline: Outline, target: Span, budget: int) -> Surroundings:
    """`lines` are the outline's lines with their secrets masked."""
    shown = set(target)
    gap_cost = count_tokens(GAP) + 4
    budget -= 2 * gap_cost
    for group, share in _by_importance(outline, target):
        allowance = int(budget * share)
        for number in group:
            if number in shown or not 0 <= number < len(lines):
                continue
            stands_alone = not {number - 1, number + 1} & shown
            cost = count_tokens(lines[number]) + 1 + gap_cost * stands_alone
            if cost <= allowance:
                shown.add(number)
                allowance, budget = allowance - cost, budget - cost
            elif allowance < 4 * gap_cost:
                break
    return Surroundings(
        _with_gaps(lines, Span(0, target.start), shown),
        _with_gaps(lines, Span(target.end, len(lines)), shown),
    )


def _by_importance(outline: Outline, target: Span) -> Iterator[tuple[list[int], float]]:
    """Groups of lines, each with the share that it may take of what is left."""
    around = outline.around(target)
    yield [line for each in reversed(around) for line in range(each.code.start, each.head.end)], 0.5
    yield [line for span in outline.imports for line in span], 0.4
    yield _nearby(target, _NEAR_LINES), 0.6
    visible = [each for each in outline.definitions if each.parent in (None, *around)]
    members = [child for each in visible if each.statements for child in each.children]
    nearest_first = sorted(visible, key=lambda each: abs(each.head.start - target.start))
    yield [line for each in (*nearest_first, *members)[:200] for line in each.head], 0.7
    yield _nearby(target, _FAR_LINES), 1.0


def _nearby(target: Span, distance: int) -> list[int]:
    above = range(target.start - 1, target.start - 1 - distance, -1)
    below = range(target.end, target.end + distance)
    return [line for pair in zip(above, below, strict=True) for line in pair]


def _with_gaps(lines: Sequence[str], span: Span, shown: set[int]) -> list[str]:
    if not any(number in shown for number in span):
        return []
    result: list[str] = []
    for number in span:
        if number in shown:
            result.append(lines[number])
        elif lines[number].strip() and (not result or result[-1].strip() != GAP):
            result.append(indent_of(lines[number])[:16] + GAP)
    return without_blank_edges(result)
