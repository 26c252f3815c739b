"""Choosing which other lines of a file to show beside the Target."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tacit_ls.context.passages import Passage
from tacit_ls.syntax.focus import Focus
from tacit_ls.text.document import Span, without_blank_edges
from tacit_ls.text.indent import indent_of
from tacit_ls.text.tokens import count_tokens

GAP = "⋮"
_NEAR_LINES = 12
# Further off, the outline says as much at a fraction of the cost.
_FAR_LINES = 60
_MOST_IMPORTS = 40
_MOST_FAR_HEADS = 30


@dataclass(frozen=True)
class Surroundings:
    above: list[str]
    below: list[str]


def surroundings(
    lines: Sequence[str], focus: Focus, target: Span, budget: int, used: Sequence[Passage] = ()
) -> Surroundings:
    """`lines` are the file's, masked. `used` are its own definitions that the Target needs."""
    if budget <= 0:
        return Surroundings([], [])
    shown = set(target)
    count, gap_cost = len(lines), count_tokens(GAP) + 4
    budget -= 2 * gap_cost
    for group, share in _by_importance(focus, target, used):
        allowance = int(budget * share)
        for number in group:
            if number in shown or not 0 <= number < count:
                continue
            stands_alone = number - 1 not in shown and number + 1 not in shown
            cost = count_tokens(lines[number]) + 1 + (gap_cost if stands_alone else 0)
            if cost <= allowance:
                shown.add(number)
                allowance, budget = allowance - cost, budget - cost
            elif allowance < 4 * gap_cost:
                break
    return Surroundings(
        with_gaps(lines, Span(0, target.start), shown),
        with_gaps(lines, Span(target.end, len(lines)), shown),
    )


def _by_importance(
    focus: Focus, target: Span, used: Sequence[Passage]
) -> Iterator[tuple[list[int], float]]:
    """Groups of lines, each with the share that it may take of what is left."""
    outline = focus.source.outline
    around = outline.around(target)
    yield [line for each in reversed(around) for line in range(each.code.start, each.head.end)], 0.5
    yield [line for each in used for line in each.core], 0.4
    yield [line for span in focus.imports[:_MOST_IMPORTS] for line in span], 0.4
    yield _nearby(target, _NEAR_LINES), 0.6
    yield [line for each in used for line in each.rest], 0.4
    visible = [each for each in outline.definitions if each.parent in (None, *around)]
    members = [child for each in visible if each.statements for child in each.children]
    nearest_first = sorted(visible, key=lambda each: abs(each.head.start - target.start))
    far = focus.far_heads(target.start, {"", *(each.name for each in around)}, _MOST_FAR_HEADS)
    heads = [*(each.head for each in nearest_first), *far, *(each.head for each in members)]
    yield [line for head in heads[:200] for line in head], 0.7
    yield _nearby(target, _FAR_LINES), 1.0


def _nearby(target: Span, distance: int) -> list[int]:
    above = range(target.start - 1, target.start - 1 - distance, -1)
    below = range(target.end, target.end + distance)
    return [line for pair in zip(above, below, strict=True) for line in pair]


def with_gaps(lines: Sequence[str], span: Span, shown: Iterable[int]) -> list[str]:
    """The shown lines of `span`, with a GAP wherever code is left out."""
    numbers = sorted(each for each in shown if each in span)
    if not numbers:
        return []
    result: list[str] = []
    done = span.start
    for number in numbers:
        result += [*_gap_for(lines, range(done, number)), lines[number]]
        done = number + 1
    return without_blank_edges([*result, *_gap_for(lines, range(done, span.end))])


def _gap_for(lines: Sequence[str], left_out: range) -> list[str]:
    for number in left_out:
        if (line := lines[number]).strip():
            return [indent_of(line)[:16] + GAP]
    return []
