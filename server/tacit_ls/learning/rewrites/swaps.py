"""Splitting a correction into its separate changes, each as small as still means something."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

from tacit_ls.learning.rewrites.alignment import Pair, aligned, differing_runs
from tacit_ls.syntax.trees import STATEMENTS, Branch, Statements

_MOST_STATEMENTS = 3
_LONGEST_TEXT = 4000
# One of a set for another changes what the code computes, and so mends only that place.
_OPPOSITES = (
    {"<", "<=", ">", ">=", "==", "!="},
    {"===", "!=="},
    {"+", "-", "*", "/", "%"},
    {"+=", "-=", "*=", "/=", "="},
    {"&&", "||"},
    {"and", "or"},
    {"++", "--"},
    {"is", "is not"},
    {"in", "not in"},
)
_OFF_BY_SOME = re.compile(r"[-+!]|not|\d+")
_TOO_COMMON = re.compile(r"-?\d|\W*|true|false|none|null|nil|undefined", re.IGNORECASE)
_PRIMITIVE = re.compile(
    r"u?int\w*|long|short|float\w*|double|bool\w*|str|string|char|bytes?|number|void|[iuf]\d+|[iu]size",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Swap:
    """`old` became `new`."""

    old: Branch
    new: Branch
    inner: "Swap | None" = None
    """The change itself, where that says too little and this is what stands around it."""
    outer: "Swap | None" = None
    """A change around this one. The two may be one habit, as in `loads(f.read())` to `load(f)`."""
    stand_ins: dict[Branch, str] = field(default_factory=dict)
    """Parts of `new` that hold a separate change, each with the key that it had before."""

    @cached_property
    def removed(self) -> Counter[str]:
        return tokens(self.old) - tokens(self.new)

    @cached_property
    def added(self) -> Counter[str]:
        return tokens(self.new) - tokens(self.old)

    @property
    def is_wrap(self) -> bool:
        return any(each.key == self.old.key for each in self.new.walk())

    @property
    def is_flip(self) -> bool:
        changed = {*self.removed, *self.added}
        return bool(self.removed and self.added) and any(changed <= each for each in _OPPOSITES)

    @property
    def is_off_by_some(self) -> bool:
        changed = self.removed + self.added
        is_one_sided = bool(self.removed) != bool(self.added)
        has_operator = not all(map(str.isdigit, changed))
        return is_one_sided and has_operator and all(map(_OFF_BY_SOME.fullmatch, changed))


def tokens(branch: Branch) -> Counter[str]:
    return Counter(leaf.key for leaf in branch.leaves())


def find_swaps(old: Branch, new: Branch) -> list[Swap]:
    """Those that could be a habit. One value or variable for another is not."""
    extents = {}
    for pair in _differences(old, new):
        one, other = _extent(*pair)
        if max(len(one.text), len(other.text)) < _LONGEST_TEXT:
            extents[one, other] = Swap(one, other)
    swaps = list(extents.values())
    found = [each for swap in swaps for each in _worth_keeping(_among(swap, swaps))]
    # Two changes may be worth keeping only as the one call that holds both.
    distinct = {(each.old, each.new): each for each in reversed(found)}
    return [*reversed(distinct.values())]


def _differences(old: Branch, new: Branch) -> Iterator[Pair]:
    if old.text == new.text or (not old.is_block and old.key == new.key):
        return
    if old.is_block and new.is_block:
        yield from _regrouped(old, new)
        for pair in aligned(old, new):
            yield from _differences(*pair)
        return
    if old.kind != new.kind or not old.children or not new.children:
        yield old, new
        return
    pairs = [(one, other) for one, other in aligned(old, new) if one.key != other.key]
    blocks = [pair for pair in pairs if pair[0].is_block and pair[1].is_block]
    rest = [pair for pair in pairs if pair not in blocks]
    is_reshaped = len(old.children) != len(new.children)
    is_tangled = _moves_between(rest) or (is_reshaped and not old.is_arguments)
    if is_tangled or is_reshaped or any(one.is_token or other.is_token for one, other in rest):
        yield old, new
    for one, other in blocks if is_tangled else pairs:
        if not (one.is_token or other.is_token) and other.parent is new:
            yield from _differences(one, other)


def _regrouped(old: Branch, new: Branch) -> Iterator[Pair]:
    """Statements that became more, or fewer."""
    for was, now in differing_runs(old, new):
        if was and now and len(was) != len(now) and max(len(was), len(now)) <= _MOST_STATEMENTS:
            one, other = old.children[was.start : was.end], new.children[now.start : now.end]
            yield _as_one(one), _as_one(other)


def _as_one(statements: Sequence[Branch]) -> Branch:
    return statements[0] if len(statements) == 1 else Statements(statements)


def _moves_between(pairs: Sequence[Pair]) -> bool:
    """Whether something left one child and turned up in another, as when arguments swap."""
    if len(pairs) < 2:
        return False
    names = [
        [Counter(leaf.key for leaf in side.leaves() if not leaf.is_token) for side in pair]
        for pair in pairs
    ]
    left = {name for old, new in names for name in old - new}
    return any(left & {*(new - old)} for old, new in names)


def _extent(old: Branch, new: Branch) -> Pair:
    """A change to what is called, or to its list of arguments, takes the whole call."""
    while (parent := old.parent) and new.parent and not parent.is_block:
        is_lone = not old.children and not new.children
        is_named = parent.is_dotted and (parent.children[-1] is old or _is_in_a_head(parent))
        is_path = is_lone or (old.is_dotted and not old.head and not Swap(old, new).is_wrap)
        if not (
            old.is_callee
            or old.is_arguments
            or (is_path and (old in parent.head or is_named))
            or (is_lone and (_is_label(old) or parent.children[0].text == "@"))
            or (is_lone and _is_label(parent.children[0]) and _is_a_setting(parent, new.parent))
            or _is_label(old.children[0] if old.children else old)
        ):
            break
        old, new = parent, new.parent
    return old, new


def _is_in_a_head(branch: Branch) -> bool:
    while branch.parent and not branch.head and branch.is_dotted:
        if branch in branch.parent.head:
            return True
        branch = branch.parent
    return False


def _is_label(branch: Branch) -> bool:
    """The name in `name=value`, among a call's arguments."""
    labelled = branch.parent
    return (
        labelled is not None
        and labelled.parent is not None
        and labelled.parent.is_arguments
        and labelled.children[0] is branch
        and [each.text for each in labelled.children[1:2]] in (["="], [":"])
    )


def _is_a_setting(old: Branch, new: Branch) -> bool:
    """A value for a named option is a setting, and so may be a habit."""
    return old.children[-1].is_literal and new.children[-1].is_literal


def _among(swap: Swap, others: Sequence[Swap]) -> Swap:
    """With the changes around it and inside it."""
    around = list(takewhile(lambda each: not each.is_block, swap.old.ancestors()))
    statement = [swap.old, *around][-1]

    def holds_it(other: Swap) -> bool:
        if other.old is statement and (
            other.new.kind == STATEMENTS or other.new in swap.new.ancestors()
        ):
            return True
        return other.old in around or (
            other.old.kind == STATEMENTS and statement in other.old.children
        )

    outer = next((each for each in others if each is not swap and holds_it(each)), None)
    stand_ins = {}
    for other in others:
        if swap.old not in other.old.ancestors():
            continue
        is_apart = _stands_alone(other) and not (
            other.is_wrap or Swap(other.new, other.old).is_wrap
        )
        old, new = other.old, other.new
        while old is not swap.old and old.parent and new.parent:
            if is_apart or old.is_block:
                stand_ins[new] = old.key
            old, new = old.parent, new.parent
    return replace(swap, outer=outer, stand_ins=stand_ins)


def _worth_keeping(swap: Swap) -> Iterator[Swap]:
    old, new = swap.old, swap.new
    if swap.is_off_by_some:
        return
    if _stands_alone(swap) or swap.is_flip:
        yield swap
    is_value_for_value = not new.children and not (old.is_literal and _is_constant(new))
    needs_more = swap.is_wrap or not (_stands_alone(swap) or is_value_for_value or swap.is_flip)
    if needs_more and old.parent and new.parent and not old.parent.is_block:
        around, now = _extent(old.parent, new.parent)
        if around.kind == "expression_list" and around.parent and now.parent:
            around, now = around.parent, now.parent
        outer = swap.outer if swap.outer and swap.outer.old is not around else None
        yield Swap(around, now, inner=swap, outer=outer)


def _stands_alone(swap: Swap) -> bool:
    old, new = swap.old, swap.new
    if old.children:
        return not swap.is_flip and not _TOO_COMMON.fullmatch(old.text)
    if old.is_keyword and new.is_keyword and not old.is_type:
        return old.text.lower() not in ("true", "false", "break", "continue", "pass")
    if old.is_literal:
        return _is_constant(new) and not _TOO_COMMON.fullmatch(old.text)
    is_respelled = old.text.lower() == re.split(r"\W", new.text)[-1].lower()
    return old.is_type and (is_respelled or not _PRIMITIVE.fullmatch(old.text))


def _is_constant(branch: Branch) -> bool:
    """A name that means the same everywhere, unlike a local variable's."""
    is_path = re.fullmatch(r"\w+(?:(?:\.|::)\w+)+", branch.text) is not None
    return not branch.is_literal and (is_path or (branch.is_name and not branch.text.islower()))
