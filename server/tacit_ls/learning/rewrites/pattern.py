"""Code with holes, and matching it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tacit_ls.syntax.trees import Branch, key_of

HOLE = "hole"
"""The kind of a Pattern that stands for any one piece of code."""
RUN = "run"
"""The kind of one that stands for any number of arguments."""


@dataclass(frozen=True)
class Pattern:
    kind: str
    text: str = ""
    """A leaf's code, or a hole's name."""
    children: tuple["Pattern", ...] = ()
    gaps: tuple[str, ...] = ()
    """What stands before, between and after the children."""
    only: tuple[str, ...] = ()
    """All that a hole may hold, where it is a called name."""
    kinds: tuple[str, ...] = ()
    """The only kinds of code that a hole may hold, where nothing else marks the place."""

    @property
    def is_hole(self) -> bool:
        return self.kind in (HOLE, RUN)

    @cached_property
    def key(self) -> str:
        if self.children:
            return key_of(self.kind, [child.key for child in self.children])
        return f"\x01{self}" if self.is_hole else self.text.replace("'", '"')

    @cached_property
    def fixed(self) -> frozenset[str]:
        """The tokens that all matching code has."""
        return frozenset(each.key for each in self.walk() if not each.children and not each.is_hole)

    def walk(self) -> Iterator["Pattern"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def holes(self) -> dict[str, "Pattern"]:
        return {each.text: each for each in self.walk() if each.is_hole}

    def __str__(self) -> str:
        if not self.children:
            return {HOLE: "$", RUN: "$$$"}.get(self.kind, "") + self.text
        pieces = zip(self.gaps, [*map(str, self.children), ""], strict=True)
        return "".join(gap + child for gap, child in pieces)


@dataclass
class Match:
    site: Branch
    bound: dict[str, list[Branch]] = field(default_factory=dict)
    parts: dict[str, Branch] = field(default_factory=dict)
    """The code that each part of the pattern matched, by that part's key."""

    @property
    def contents(self) -> dict[str, list[str]]:
        return {name: [each.key for each in branches] for name, branches in self.bound.items()}


def match(pattern: Pattern, site: Branch) -> Match | None:
    found = Match(site)
    return found if _fits(pattern, site, found) else None


def covers(wide: Pattern, narrow: Pattern) -> bool:
    """Whether `wide` matches all that `narrow` does."""
    if wide.is_hole:
        return narrow.kind != RUN or wide.kind == RUN
    if not wide.children or wide.kind != narrow.kind:
        return wide.key == narrow.key
    shares = _shares(wide.children, len(narrow.children))
    return shares is not None and all(
        covers(part, each) for part, share in shares for each in narrow.children[share]
    )


def _fits(pattern: Pattern, branch: Branch, found: Match) -> bool:
    if pattern.is_hole:
        return _bind(pattern, [branch], found)
    if not pattern.children:
        return not branch.children and pattern.key == branch.key.replace("'", '"')
    if pattern.kind != branch.kind:
        return False
    shares = _shares(pattern.children, len(branch.children))
    if shares is None:
        return False
    found.parts.setdefault(pattern.key, branch)
    return all(
        _bind(part, branch.children[share], found)
        if part.kind == RUN
        else _fits(part, branch.children[share.start], found)
        for part, share in shares
    )


def _shares(parts: Sequence[Pattern], count: int) -> list[tuple[Pattern, slice]] | None:
    """Which of `count` children each part must match. A run takes what the others leave."""
    has_run = any(part.kind == RUN for part in parts)
    spare = count - len(parts) + has_run
    if spare < 0 or (spare and not has_run):
        return None
    shares, at = [], 0
    for part in parts:
        size = spare if part.kind == RUN else 1
        shares.append((part, slice(at, at + size)))
        at += size
    return shares


def _bind(hole: Pattern, branches: list[Branch], found: Match) -> bool:
    if hole.kind == HOLE:
        [branch] = branches
        if branch.is_token or (hole.only and branch.text not in hole.only):
            return False
        if hole.kinds and branch.kind not in hole.kinds:
            return False
    earlier = found.bound.setdefault(hole.text, branches)
    return earlier is branches or [each.key for each in earlier] == [each.key for each in branches]
