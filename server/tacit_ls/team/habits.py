"""When two members' lessons are the same habit, what both vouch for, and when they conflict."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tacit_ls.learning.given import Given
from tacit_ls.learning.ids import short_id
from tacit_ls.learning.rewrites.pattern import Pattern

_Limit = tuple[str, ...]


@dataclass(frozen=True)
class Marks:
    habit: str
    """The same for lessons that differ only in imports, limits, layout and names of holes."""
    pattern: str
    """The same for rewrites that match the same code."""
    reverse: str = ""
    """The habit that would undo it."""

    @classmethod
    def of(cls, repository: str, given: Given) -> "Marks":
        def mark(*facts: str) -> str:
            return short_id(repository, *facts, length=32)

        if given.note:
            habit = mark("note", " ".join(given.note.casefold().split()).rstrip(".!"))
            return cls(habit, habit)
        rule = given.rewrite()
        before, after = _spelled(rule.before, rule.after)
        return cls(
            mark(rule.language, before, after),
            mark(rule.language, before),
            mark(rule.language, *_spelled(rule.after, rule.before)),
        )


def agreed(variants: Sequence[Given]) -> Given | None:
    """The lesson that acts only where all of them would. None if that is nowhere."""
    if variants[0].note:
        return Given(note=Counter(each.note for each in variants).most_common(1)[0][0])
    usual = variants[0]
    if all(each == usual for each in variants):
        return usual
    limits = _shared_limits(variants)
    if limits is None:
        return None
    folders = _narrowest(each.import_folders for each in variants)
    imports = [each for each in usual.imports if all(each in one.imports for one in variants)]
    return usual.model_copy(
        update=limits
        | {
            "imports": () if folders is None else tuple(imports),
            "import_folders": (folders or ()) if imports else (),
            "never": tuple(dict.fromkeys(each for one in variants for each in one.never)),
            "needs": tuple(dict.fromkeys(each for one in variants for each in one.needs)),
        }
    )


def overlap(one: Given, other: Given) -> bool:
    """Whether two rules for one pattern can act in the same place."""
    return _shared_limits([one, other]) is not None


def _shared_limits(variants: Sequence[Given]) -> dict[str, object] | None:
    """The limits that satisfy every variant, with the holes named as in the first."""
    holes = [[*each.rewrite().before.holes()] for each in variants]
    names: dict[str, _Limit | None] = {}
    kinds: dict[str, _Limit | None] = {}
    for alike in zip(*holes, strict=True):
        pairs = [*zip(variants, alike, strict=True)]
        names[alike[0]] = _narrowest(each.names.get(hole, ()) for each, hole in pairs)
        kinds[alike[0]] = _narrowest(each.kinds.get(hole, ()) for each, hole in pairs)
    only = _narrowest(each.only for each in variants)
    if None in (only, *names.values(), *kinds.values()):
        return None
    return {
        "only": only,
        "names": {hole: each for hole, each in names.items() if each},
        "kinds": {hole: each for hole, each in kinds.items() if each},
    }


def _narrowest(limits: Iterable[_Limit]) -> _Limit | None:
    """An empty limit allows everything, and None nothing."""
    stated = [each for each in limits if each]
    if not stated:
        return ()
    return tuple(each for each in stated[0] if all(each in other for other in stated)) or None


def _spelled(first: Pattern, second: Pattern) -> tuple[str, str]:
    """Both patterns as text, with their holes numbered. A key alone would leave out comments."""
    numbers = {name: str(at) for at, name in enumerate(first.holes() | second.holes())}
    one, other = (
        f"{each.key} {''.join(str(each).split())}".replace("'", '"')
        for each in (_renamed(first, numbers), _renamed(second, numbers))
    )
    return one, other


def _renamed(pattern: Pattern, names: Mapping[str, str]) -> Pattern:
    if pattern.is_hole:
        return replace(pattern, text=names[pattern.text])
    return replace(pattern, children=tuple(_renamed(each, names) for each in pattern.children))
