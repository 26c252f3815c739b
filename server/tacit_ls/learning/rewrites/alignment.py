"""Which part of the user's code stands for which part of the model's."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tacit_ls.syntax.trees import Branch
from tacit_ls.text.document import Span
from tacit_ls.text.edits import differences
from tacit_ls.text.likeness import likeness, words

Pair = tuple[Branch, Branch]

_ALIKE = 0.45
_MOST_CANDIDATES = 60


def differing_runs(old: Branch, new: Branch) -> list[tuple[Span, Span]]:
    """The runs of children that differ. Statements go by their text, which needs no tree."""
    one, other = (
        [each.text if parent.is_block else each.key for each in parent.children]
        for parent in (old, new)
    )
    return differences(one, other)


def aligned(old: Branch, new: Branch) -> list[Pair]:
    """Children that correspond, whether or not they differ."""
    if not old.is_block and len(old.children) == len(new.children):
        return list(zip(old.children, new.children, strict=True))
    pairs: list[Pair] = []
    done = Span(0, 0)
    for was, now in differing_runs(old, new):
        pairs += zip(old.children[done.start : was.start], new.children[done.end :], strict=False)
        pairs += _paired(old.children[was.start : was.end], new.children[now.start : now.end])
        done = Span(was.end, now.end)
    return [*pairs, *zip(old.children[done.start :], new.children[done.end :], strict=False)]


def counterpart(site: Branch, new_root: Branch) -> Pair | None:
    """The smallest part around `site` that can be told in the new tree. None if it was deleted."""
    path = [*reversed(list(site.ancestors())), site]
    old, new = path[0], new_root
    for child in path[1:]:
        if old.kind != new.kind:
            break
        found = next((pair for pair in aligned(old, new) if pair[0] is child), None)
        if found is None:
            return None if old.is_block and child in old.children else (old, new)
        old, new = found
    return old, new


def _paired(olds: Sequence[Branch], news: Sequence[Branch]) -> list[Pair]:
    if len(olds) == len(news) and all(
        one.kind == other.kind or words([one.text]) & words([other.text]) or len(olds) == 1
        for one, other in zip(olds, news, strict=True)
    ):
        pairs = list(zip(olds, news, strict=True))
        return [*pairs, *(each for one, other in pairs for each in _moved_into(one, other))]
    candidates = list(islice(_with_nested(news), _MOST_CANDIDATES))
    scored = [
        (score, one, other)
        for one in olds[:_MOST_CANDIDATES]
        for other in candidates
        if (score := _likeness(one, other)) >= _ALIKE
    ]
    pairs = []
    for _, one, other in sorted(scored, key=lambda each: -each[0]):
        if not any(one is taken or other is given for taken, given in pairs):
            pairs.append((one, other))
    return pairs


def _moved_into(old: Branch, new: Branch) -> list[Pair]:
    """The user may have moved a line into a new `if` or `try` as they corrected it."""
    if old.kind == new.kind or not (old.parent and old.parent.is_block):
        return []
    nested = islice(_with_nested([new]), 1, _MOST_CANDIDATES)
    best = max(nested, key=lambda each: _likeness(old, each), default=None)
    return (
        [(old, best)] if best and best.kind == old.kind and _likeness(old, best) >= _ALIKE else []
    )


def _likeness(one: Branch, other: Branch) -> float:
    if one.is_block and other.is_block:
        return 1
    if not words([one.text]) & words([other.text]):
        return 0
    # A statement whose names were all carried over is the same one, however it is put now.
    names = [[each.key for each in side.leaves() if not each.is_token] for side in (one, other)]
    return max(likeness([one.text], [other.text]), likeness(*names))


def _with_nested(statements: Sequence[Branch]) -> Iterator[Branch]:
    yield from statements
    for statement in statements:
        blocks = (each for each in statement.walk() if each.is_block)
        yield from (each for block in blocks for each in block.children if not each.is_token)
