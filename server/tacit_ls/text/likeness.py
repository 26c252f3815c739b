"""How alike two pieces of code are, whatever their layout."""

import re
from collections import Counter
from collections.abc import Sequence

from tacit_ls.text.edits import differences

_TOKEN = re.compile(r"\w+|[^\w\s]")


def words(lines: Sequence[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """From 0, with no token in common, to 1, with all of them."""
    left, right = (Counter(_TOKEN.findall("\n".join(lines))) for lines in (one, other))
    return 2 * (left & right).total() / ((left.total() + right.total()) or 1)


def distance(one: str, other: str) -> int:
    """How many tokens must be replaced, added or removed to turn one into the other."""
    changed = differences(_TOKEN.findall(one), _TOKEN.findall(other))
    return sum(max(len(was), len(now)) for was, now in changed)


def essence(lines: Sequence[str]) -> list[str]:
    """Without indentation or blank lines."""
    return [line.strip() for line in lines if line.strip()]


def gist(lines: Sequence[str]) -> list[str]:
    """The essence, without what a model restyles as it copies: spaces, quotes, `;`, remarks."""
    bare = (re.sub(r"(?<=\S)\s+(?:#|//) .*", "", line) for line in essence(lines))
    return [re.sub(r"\s|(?<=.);$", "", line).replace("'", '"') for line in bare]


def is_closer(line: str) -> bool:
    """Whether a line only ends a block, and so looks the same everywhere."""
    return re.fullmatch(r"(?:end|fi|done|esac|</\w+>)?[\s)\]};,]*", line.strip()) is not None
