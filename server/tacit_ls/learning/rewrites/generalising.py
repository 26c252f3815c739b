"""The most specific rule that makes every one of some Swaps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product, takewhile
from string import ascii_uppercase

from tacit_ls.learning.rewrites.layout import template_of
from tacit_ls.learning.rewrites.pattern import HOLE, RUN, Pattern
from tacit_ls.learning.rewrites.swaps import Swap
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.syntax.trees import Branch

Column = Sequence[Branch]
"""One part of the code, as each Swap has it."""
Run = tuple[tuple[str, ...], ...]

_MEANS_NOTHING = {".", "?.", "->", "::", "=", ":=", ":"}


class _NoRule(Exception):
    pass


def generalise(swaps: Sequence[Swap]) -> tuple[Pattern, Pattern] | None:
    inner = [swap.inner for swap in swaps if swap.inner]
    if inner and (len(inner) < len(swaps) or (inner[0].old.children and generalise(inner))):
        return None
    outer = [swap.outer for swap in swaps if swap.outer]
    if len(outer) == len(swaps) and generalise(outer):
        return None
    # `len(a) > 0` to `len(a) != 0` is a habit only for as long as it keeps the `len`.
    depths = (True,) if swaps[0].is_flip else (False, True)
    for splits, looks_inside in product((False, True), depths):
        try:
            return _Generaliser(swaps, looks_inside, splits).rule()
        except _NoRule:
            continue
    return None


class _Generaliser:
    """What the user carried over, and which differs between the Swaps, is a hole."""

    def __init__(self, swaps: Sequence[Swap], looks_inside: bool, splits: bool) -> None:
        """With `splits`, a separate change inside a Swap is no part of the rule."""
        self._swaps, self._looks_inside = swaps, looks_inside
        self._stand_ins = {
            part: key
            for swap in swaps
            for part, key in swap.stand_ins.items()
            if splits or part.is_block
        }
        self._in_new = list(self._columns([swap.new for swap in swaps]))
        self._carried = {self._new_keys(column) for column in self._in_new}
        self._holes: dict[object, Pattern] = {}
        self._runs: dict[Run, Pattern] = {}
        self._fixed: list[Branch] = []

    def rule(self) -> tuple[Pattern, Pattern]:
        olds = [swap.old for swap in self._swaps]
        before = self._before(olds, is_root=True)
        after = self._after([swap.new for swap in self._swaps])
        if before.key == after.key or PLACEHOLDER.search(f"{before}{after}"):
            raise _NoRule
        holes = before.holes()
        has_name = any(map(_is_telling, self._fixed)) or any(hole.only for hole in holes.values())
        is_the_same_code = has_name and (after.holes() or after.fixed <= before.fixed)
        for hole in (holes[name] for name in holes.keys() - after.holes().keys()):
            # What differed and was thrown away may be all that the user objected to.
            if hole.only or not (is_the_same_code or [*before.walk()].count(hole) > 1):
                raise _NoRule
        if not has_name and not self._is_marked_without_a_name():
            raise _NoRule
        return before, after

    def _is_marked_without_a_name(self) -> bool:
        """Whether keywords, operators and literals alone tell where the rule belongs."""
        swap = self._swaps[0]
        old, inner = swap.old, swap.inner
        has_keyword = any(each.is_token and each.text.isalpha() for each in old.children)
        if inner:
            contents = {each.inner.old.key for each in self._swaps if each.inner}
            only_braces = {*swap.added} == {"{", "}"}
            return has_keyword and (len(contents) == 1 or self._wraps_strings() or only_braces)
        if not old.children:
            return True
        if swap.is_flip or swap.is_wrap:
            return False
        if not swap.removed and swap.added and old.kind == swap.new.kind:
            is_definition = any(each.field == "parameters" for each in old.children)
            return (has_keyword or "declaration" in old.kind) and not is_definition
        if not swap.removed and not swap.added:
            return any(each.is_literal for each in self._fixed)
        return any(not each.is_name and each.key not in _MEANS_NOTHING for each in self._fixed)

    def _wraps_strings(self) -> bool:
        return all(swap.inner and swap.inner.old.is_string for swap in self._swaps)

    def _before(self, column: Column, *, is_root: bool = False) -> Pattern:
        keys, first = tuple(each.key for each in column), column[0]
        is_carried = keys in self._carried
        if first.is_arguments and is_carried and _is_of_a_macro(first):
            return self._with_run(column, self._run_hole(_run_of(column, 1, 1)), 1, 1, is_new=False)
        if keys in self._holes:
            return self._holes[keys]
        if not first.children and len(set(keys)) == 1:
            self._fixed.append(first)
            return Pattern(first.kind, first.key if first.is_token else first.text)
        can_open = all(each.children and each.kind == first.kind for each in column)
        must_open = is_root or first.is_arguments or first.is_callee or len(set(keys)) == 1
        must_open |= first.kind.endswith("declarator")
        if can_open and (must_open or not is_carried or self._looks_inside):
            if len({len(each.children) for each in column}) == 1:
                parts = zip(*(each.children for each in column), strict=True)
                return template_of(column, [self._before(part) for part in parts])
            if opened := self._before_with_run(column):
                return opened
        if is_root or first.is_arguments or any(each.is_token for each in column):
            raise _NoRule
        return self._hole(column, keys, is_carried)

    def _hole(self, column: Column, keys: tuple[str, ...], is_carried: bool) -> Pattern:
        hole, first, swap = Pattern(HOLE, self._next_name()), column[0], self._swaps[0]
        is_an_index = first.parent is swap.old and swap.old.children[-1].text == "]"
        is_wrapped = swap.inner is not None and swap.inner.old is first and self._wraps_strings()
        if any(each.is_callee for each in column):
            hole = replace(hole, only=tuple(sorted({each.text for each in column})))
        elif (
            not is_carried
            or (is_an_index and first is not swap.old.children[0] and first.is_literal)
            or (is_wrapped and not swap.old.head)
        ):
            hole = replace(hole, kinds=tuple(sorted({each.kind for each in column})))
        self._holes[keys] = hole
        return hole

    def _before_with_run(self, column: Column) -> Pattern | None:
        shortest = min(len(each.children) for each in column)
        rows = [[child.key for child in each.children] for each in column]
        head = _shared(rows)
        tail = min(_shared([row[::-1] for row in rows]), shortest - head)
        for extra in range(shortest - head - tail + 1):
            for front in range(head, head + extra + 1):
                back = tail + extra - (front - head)
                run = _run_of(column, front, back)
                is_list = not any(
                    child.is_token for each in column for child in _between(each, front, back)
                )
                if is_list and any(self._place_of(run, each) for each in self._in_new):
                    return self._with_run(column, self._run_hole(run), front, back, is_new=False)
        return None

    def _after(self, column: Column) -> Pattern:
        first = column[0]
        if hole := self._holes.get(self._new_keys(column)):
            return replace(hole, only=(), kinds=())
        if not first.children and len({each.key for each in column}) == 1:
            return Pattern(first.kind, first.key if first.is_token else first.text)
        if not all(each.children and each.kind == first.kind for each in column):
            raise _NoRule
        for run, hole in self._runs.items():
            if place := self._place_of(run, column):
                return self._with_run(column, hole, *place, is_new=True)
        if len({len(each.children) for each in column}) > 1:
            raise _NoRule
        parts = zip(*(each.children for each in column), strict=True)
        return template_of(column, [self._after(part) for part in parts])

    def _with_run(
        self, column: Column, hole: Pattern, front: int, back: int, *, is_new: bool
    ) -> Pattern:
        part = self._after if is_new else self._before
        children = [part([each.children[at] for each in column]) for at in range(front)]
        children += [
            hole,
            *(part([each.children[at] for each in column]) for at in range(-back, 0)),
        ]
        return template_of(column, children)

    def _place_of(self, run: Run, column: Column) -> tuple[int, int] | None:
        """How many children of new code stand before a run, and how many after."""
        rows = [self._new_keys(each.children) for each in column]
        spare = {len(row) - len(items) for row, items in zip(rows, run, strict=True)}
        if len(spare) != 1:
            return None
        [others] = spare
        for front in range(others + 1):
            if all(
                row[front : front + len(items)] == items
                for row, items in zip(rows, run, strict=True)
            ):
                return front, others - front
        return None

    def _run_hole(self, run: Run) -> Pattern:
        if not any(run):
            raise _NoRule
        return self._runs.setdefault(run, Pattern(RUN, self._next_name()))

    def _next_name(self) -> str:
        if (count := len(self._holes) + len(self._runs)) >= len(ascii_uppercase):
            raise _NoRule
        return ascii_uppercase[count]

    def _new_keys(self, column: Column) -> tuple[str, ...]:
        return tuple(self._stand_ins.get(each, each.key) for each in column)

    def _columns(self, column: Column) -> Iterator[Column]:
        yield column
        if len({each.kind for each in column}) == 1:
            counts = {len(each.children) for each in column}
            for at in range(0 if len(counts) == 1 else -min(counts), min(counts)):
                yield from self._columns([each.children[at] for each in column])


def _is_telling(leaf: Branch) -> bool:
    """A name that means the same wherever it stands, as a variable's does not."""
    parent = leaf.parent
    if not leaf.is_name or parent is None:
        return False
    is_member = parent.is_dotted and parent.children[0] is not leaf
    is_capitalised = re.match(r"[A-Z]", leaf.text) is not None
    return leaf.is_callee or leaf.is_type or is_member or is_capitalised or parent.text[0] == "@"


def _is_of_a_macro(arguments: Branch) -> bool:
    call = arguments.parent
    return (
        arguments.tree.language.name == "rust"
        and call is not None
        and any(each.text.endswith("!") for each in call.head)
        and len(arguments.children) > 2
    )


def _between(branch: Branch, front: int, back: int) -> list[Branch]:
    return branch.children[front : len(branch.children) - back]


def _run_of(column: Column, front: int, back: int) -> Run:
    return tuple(tuple(child.key for child in _between(each, front, back)) for each in column)


def _shared(rows: Sequence[Sequence[str]]) -> int:
    return sum(1 for _ in takewhile(lambda keys: len(set(keys)) == 1, zip(*rows, strict=False)))
