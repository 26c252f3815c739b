"""A change that is the same tokens each time, as a rename is. It needs no grammar."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.learning.repeats.hand import TOKEN, HandEdit
from tacit_ls.text.edits import common_edges, differences

_LITERALS = {"true", "false", "none", "null", "nil", "undefined"}
_MOST_CONTEXT = 3


@dataclass(frozen=True)
class Spelling:
    left: tuple[str, ...]
    old: tuple[str, ...]
    right: tuple[str, ...]
    new: str
    """With the white space that was typed, where it only adds."""

    def __str__(self) -> str:
        left, right = _written(self.left), _written(self.right)
        return f"{left}{_written(self.old)}{right} -> {left}{self.new}{right}"

    @property
    def is_a_rename(self) -> bool:
        return (
            len(self.old) == 1
            and _is_a_name(self.old[0])
            and bool(re.fullmatch(r"[\w$.:]+", self.new))
        )

    @property
    def is_one_word(self) -> bool:
        return self.is_a_rename or (
            len(self.old) == 1 and self.old[0].isalnum() and self.new.isalnum()
        )

    def places_in(self, line: str) -> list[tuple[int, int]]:
        """Columns. What has been changed already is left out."""
        found = [*TOKEN.finditer(line)]
        tokens, wanted = [each[0] for each in found], [*self.left, *self.old, *self.right]
        done, places = [*self.left, *TOKEN.findall(self.new), *self.right], []
        taken = {at + step for at in _starts(tokens, done) for step in range(len(done))}
        for at in _starts(tokens, wanted):
            is_a_member = (
                at > 0 and tokens[at - 1] == "." and _is_a_name(wanted[0]) and not self.left
            )
            if not is_a_member and not (len(done) >= len(wanted) and at in taken):
                first = at + len(self.left)
                start = (
                    found[first].start() if self.old or not self.left else found[first - 1].end()
                )
                places.append(
                    (start, found[first + len(self.old) - 1].end() if self.old else start)
                )
        return places

    def applied_to(self, line: str, places: Sequence[tuple[int, int]]) -> str:
        for start, end in reversed(places):
            if not self.new and line[start - 1 : start] in " (" and line[end : end + 1] == " ":
                end += 1
            line = line[:start] + self.new + line[end:]
        return line


def common_spelling(one: HandEdit, other: HandEdit) -> Spelling | None:
    """None unless a name pins it down: `1` to `2` is no reason to change every `1`."""
    first, second = _spelling(one), _spelling(other)
    if first.old != second.old:
        return None
    if TOKEN.findall(first.new) != TOKEN.findall(second.new):
        return None
    _, shared_left = common_edges(("", *first.left), (" ", *second.left))
    shared_right, _ = common_edges(first.right, second.right)
    left, right = first.left[len(first.left) - shared_left :], first.right[:shared_right]
    if first.is_a_rename:
        # The name of a member is another thing than a variable's, but it is not both.
        is_member = [each.left[-1:] == (".",) for each in (first, second)]
        return Spelling((".",) * all(is_member), first.old, (), second.new)
    if any(map(_is_a_name, first.old)):
        left, right = left[-1:] * (left[-1:] == (".",)), right[:1] * (right[:1] == ("(",))
    elif first.old and (names := [at for at, each in enumerate(left) if _is_a_name(each)]):
        left, right = left[names[-1] :], ()  # A value is told by the name in front of it.
    found = Spelling(left, first.old, right, second.new)
    return found if any(map(_is_a_name, (*left, *first.old, *right))) else None


def _spelling(edit: HandEdit) -> Spelling:
    was, now = [*TOKEN.finditer(edit.old)], [*TOKEN.finditer(edit.new)]
    old, new = [each[0] for each in was], [each[0] for each in now]
    runs = differences(old, new)
    if len({(*one.of(old), "", *other.of(new)) for one, other in runs}) == 1:
        start, end, new_end = runs[0][0].start, runs[0][0].end, runs[0][1].end
    else:
        start, tail = common_edges(old, new)
        end, new_end = len(old) - tail, len(new) - tail
    text = edit.new[now[start].start() : now[new_end - 1].end()] if new_end > start else ""
    if start == end and text:  # It is put right behind the token on its left.
        text = edit.new[now[start - 1].end() if start else now[0].start() : now[new_end - 1].end()]
        was_apart = 0 < start < len(was) and was[start - 1].end() < was[start].start()
        is_apart = new_end < len(now) and now[new_end - 1].end() < now[new_end].start()
        text += " " * (is_apart and not was_apart)
    left = old[max(start - _MOST_CONTEXT, 0) : start]
    return Spelling((*left,), (*old[start:end],), (*old[end : end + _MOST_CONTEXT],), text)


def _starts(tokens: list[str], wanted: list[str]) -> list[int]:
    return [at for at in range(len(tokens)) if wanted and tokens[at : at + len(wanted)] == wanted]


def _is_a_name(token: str) -> bool:
    return token.replace("$", "_").isidentifier() and token.lower() not in _LITERALS


def _written(tokens: Sequence[str]) -> str:
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(tokens))
