"""Finding the rules among many corrections, in which habits interleave."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tacit_ls.learning.ids import mark, short_id
from tacit_ls.learning.rewrites.generalising import generalise
from tacit_ls.learning.rewrites.pattern import Pattern, match
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.learning.rewrites.swaps import Swap, tokens

_MOST_GROUPS_TRIED = 25


def families_of(swap: Swap, language: str) -> set[str]:
    """Swaps that one rule makes share a family, so each is compared only with its kin.

    A family goes by the longest token that came, or that went. What fills a hole can hide either.
    """
    old, new = tokens(swap.old), tokens(swap.new)
    outermost = (each for each in swap.stand_ins if each.parent not in swap.stand_ins)
    own = new - sum(map(tokens, outermost), Counter[str]())
    marks = [
        sign + max(sorted(only), key=len)
        for sign, only in (("+", own.keys() - old.keys()), ("-", old.keys() - new.keys()))
        if only
    ]
    marks = marks or [""]
    if not swap.added and (callee := swap.old.callee):
        marks.append(next(callee.leaves()).key)
    return {mark(language, swap.old.kind, each) for each in marks}


@dataclass(eq=False)
class _Group:
    shaping: list[Swap]
    """Those of its Swaps that each made the rule wider."""
    sources: list[str]
    rule: tuple[Pattern, Pattern] | None = None

    def take(self, swap: Swap, source: str) -> bool:
        if not (self.rule and _makes(*self.rule, swap)):
            wider = generalise([*self.shaping, swap])
            if wider is None:
                return False
            self.shaping.append(swap)
            self.rule = wider
        if source not in self.sources:
            self.sources.append(source)
        return True


def find_rewrites(language: str, swaps: Iterable[tuple[str, Swap]]) -> Iterator[Rewrite]:
    """From one family's Swaps, oldest first, each with its source. A rule needs two sources."""
    groups: list[_Group] = []
    for source, swap in swaps:
        recent = groups[-_MOST_GROUPS_TRIED:]
        ruled = [each for each in groups if each.rule and each not in recent]
        if not any(group.take(swap, source) for group in [*ruled, *recent]):
            groups.append(_Group([swap], [source]))
    for group in groups:
        if group.rule and len(group.sources) >= 2:
            first = group.shaping[0]
            id = short_id(group.sources[0], first.old.key, first.new.key)
            yield Rewrite(id, language, *group.rule, evidence=tuple(group.sources))


def without_repeats(rewrites: Iterable[Rewrite]) -> list[Rewrite]:
    """A rule is found in both of its families, in one perhaps from part of its evidence."""
    kept: dict[str, Rewrite] = {}
    keys = set()
    for each in sorted(rewrites, key=lambda each: (-len(each.evidence), each.since, each.id)):
        if each.id not in kept and each.key not in keys:
            kept[each.id] = each
            keys.add(each.key)
    return list(kept.values())


def _makes(before: Pattern, after: Pattern, swap: Swap) -> bool:
    old, new = match(before, swap.old), match(after, swap.new)
    return bool(old and new and new.contents.items() <= old.contents.items())
