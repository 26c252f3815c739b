"""Lines that are data rather than code: too long, or too deeply nested, to be rewritten."""

import re
from itertools import accumulate

from tacit_ls.errors import TacitError
from tacit_ls.limits import BRACKET_DEPTH, LINE_CHARACTERS
from tacit_ls.text.document import Span

_BRACKET = re.compile(r"[][(){}]")


def is_dense_data(line: str) -> bool:
    """As a tree, a megabyte of a list takes 200 MB. A long string takes no more than its text."""
    return (
        len(line) > LINE_CHARACTERS
        and sum(map(line.count, ",;:()[]{}")) > LINE_CHARACTERS // 10
        and not any(line.count(quotes) % 2 for quotes in ('"""', "'''"))
    )


def past_a_limit(name: str, lines: list[str], span: Span) -> TacitError | None:
    depth = 0
    for number, line in enumerate(span.of(lines), start=span.start + 1):
        if len(line) > LINE_CHARACTERS:
            return TacitError(
                "line_too_long",
                f"Line {number} of {name} has {len(line):,} characters, and the limit is "
                f"{LINE_CHARACTERS:,}. Select other lines, or format the file first.",
            )
        steps = (1 if each in "([{" else -1 for each in _BRACKET.findall(line))
        depths = [*accumulate(steps, initial=depth)]
        if max(depths) > BRACKET_DEPTH:
            return TacitError(
                "too_deep",
                f"At line {number} of {name}, brackets are nested over {BRACKET_DEPTH:,} deep. "
                "Select other lines, or edit these by hand.",
            )
        depth = depths[-1]
    return None
