"""Measuring and changing indentation."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_OPENS_BLOCK = re.compile(
    r"(?:[:{]|\b(?:do|then)(?: \|[^|]*\|)?)\s*$|^\s*(?:def|class|module) \w+$"
)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def first_indent(lines: Sequence[str]) -> str:
    return next((indent_of(line) for line in lines if line.strip()), "")


def opens_block(line: str) -> bool:
    return _OPENS_BLOCK.search(line[-200:]) is not None


def indent_unit(lines: Sequence[str]) -> str | None:
    """One level of indentation, or None if these lines do not show it."""
    filled = [line for line in lines if line.strip()]
    starts = Counter(line[0] for line in filled)
    if starts["\t"] > starts[" "] - sum(line.startswith(" *") for line in filled) and starts["\t"]:
        return "\t"
    # Only a block's first line shows a level: a continued line may be aligned with anything.
    steps = Counter(
        len(indent_of(inner)) - len(indent_of(outer))
        for outer, inner in pairwise(filled)
        if opens_block(outer)
    )
    return next((" " * step for step, _ in steps.most_common() if 1 < step <= 8), None)


def shift(line: str, old: str, new: str) -> str:
    """Move a line as far as one indented by `old` must move to be indented by `new`."""
    if not line.strip() or old == new:
        return line
    own = indent_of(line)
    if own.startswith(old):
        return new + line[len(old) :]
    return new[: max(len(new) - (len(old) - len(own)), 0)] + line[len(own) :]


def change_unit(line: str, old: str, new: str) -> str:
    own = indent_of(line)
    if not line.strip() or (old != "\t" and "\t" in own):
        return line
    levels = (len(own) - len(own.lstrip(old[0]))) // len(old)
    return new * levels + line[levels * len(old) :]
