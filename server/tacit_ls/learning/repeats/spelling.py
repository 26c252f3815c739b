"""A change that is the same tokens each time, as a rename is. It needs no grammar."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tacit_ls.learning.repeats.hand import TOKEN, HandEdit
from tacit_ls.syntax.roles import WordRole
from tacit_ls.syntax.source import Source
from tacit_ls.text.edits import common_edges, differences

_LITERALS = {"true", "false", "none", "null", "nil", "undefined"}
_MOST_CONTEXT = 3
_DEFINES = re.compile(r"\b(?:def|fn|fun|func|function)\b[^=]*$")


@dataclass(frozen=True)
class Spelling:
    left: tuple[str, ...]
    old: tuple[str, ...]
    right: tuple[str, ...]
    new: str
    """With the white space that was typed, where it only adds."""
    roles: frozenset[WordRole] = frozenset()
    """What `old` must be doing where it stands. Without any, all but comments and strings do."""

    def __str__(self) -> str:
        dot = "." if self.roles == {"member"} else ""
        left, right = dot + _written(self.left), _written(self.right)
        return f"{left}{_written(self.old)}{right} -> {left}{self.new}{right}"

    @property
    def is_a_rename(self) -> bool:
        is_one_name = len(self.old) == 1 and _is_a_name(self.old[0])
        return is_one_name and re.fullmatch(r"[\w$.:]+", self.new) is not None

    @property
    def is_one_word(self) -> bool:
        words = (*self.old, self.new)
        return self.is_a_rename or (len(words) == 2 and all(map(str.isalnum, words)))

    def applied_to(self, source: Source, number: int) -> str:
        line = source.lines[number]
        for start, end, first in reversed([*self._places(line)]):
            role = role_at(source, number, first if self.left or not self.old else start)
            if role in self.roles or not (self.roles or role in ("comment", "string", "member")):
                # `{ x }` is a key and a variable at once, and only the variable is renamed.
                new = f"{line[start:end]}: {self.new}" if role == "shorthand" else self.new
                front, back = line[:start], line[end:]
                if not new and front[-1:] in ("", " ", "("):  # The word takes its space with it.
                    back = back.removeprefix(" ")
                line = front + new + back
        return line

    def _places(self, line: str) -> Iterator[tuple[int, int, int]]:
        """The columns to replace, and where the match starts. What is done already is left out."""
        found = [*TOKEN.finditer(line)]
        tokens, wanted = [each[0] for each in found], [*self.left, *self.old, *self.right]
        done = [*self.left, *TOKEN.findall(self.new), *self.right]
        taken = {at + step for at in _starts(tokens, done) for step in range(len(done))}
        for at in _starts(tokens, wanted):
            if len(done) < len(wanted) or at not in taken:
                first = at + len(self.left)
                start = (
                    found[first].start() if self.old or not self.left else found[first - 1].end()
                )
                end = found[first + len(self.old) - 1].end() if self.old else start
                yield start, end, found[at].start()


def role_at(source: Source, number: int, column: int) -> WordRole:
    """A method's name in its own signature is a member too."""
    line = source.lines[number]
    role = source.outline.role_at(number, line[:column], line[column:])
    if role == "name" and line[:1].isspace() and _DEFINES.search(line[:column]):
        heads = (each for each in source.outline.facts.around(number) if each.start == number)
        if any(each.owner and line.startswith(f"{each.name}(", column) for each in heads):
            return "member"
    return role


def common_spelling(one: HandEdit, other: HandEdit) -> Spelling | None:
    """None unless a name pins it down: `1` to `2` is no reason to change every `1`."""
    (first, here), (second, there) = _spelling(one), _spelling(other)
    if first.old != second.old or TOKEN.findall(first.new) != TOKEN.findall(second.new):
        return None
    shared_left, _ = common_edges(first.left[::-1], second.left[::-1])
    shared_right, _ = common_edges(first.right, second.right)
    left, right = first.left[len(first.left) - shared_left :], first.right[:shared_right]
    roles = {role_at(one.source, one.line, here), role_at(other.source, other.line, there)}
    if first.is_a_rename:
        return _rename(replace(second, left=(), right=right), roles, other)
    if any(map(_is_a_name, first.old)):
        left, right = (), ("(",) if right[:1] == ("(",) else ()
    elif first.old and (names := [at for at, each in enumerate(left) if _is_a_name(each)]):
        left, right = left[names[-1] :], ()  # A value is told by the name in front of it.
    if not any(map(_is_a_name, (*left, *first.old, *right))):
        return None
    kept = roles if roles & {"comment", "string"} or (roles == {"member"} and not left) else set()
    return Spelling(left, first.old, right, second.new, frozenset(kept))


def _rename(found: Spelling, roles: set[WordRole], example: HandEdit) -> Spelling:
    facts, [old] = example.source.outline.facts, found.old
    # `fmt.Println` to `log.Println` says nothing of `fmt.Errorf`.
    is_a_holder = found.right[:1] in ((".",), ("::",)) and len(found.right) > 1
    is_ours = facts.named(old) or facts.named(found.new)
    is_anothers = not is_ours and (facts.links_to(old) or old[0].isupper())
    right = found.right[:2] if is_a_holder and is_anothers else ()
    # A language's own type may be a function too, as `str` is.
    is_a_name = roles & {"name", "shorthand"} or (
        "type" in roles and (is_ours or facts.links_to(old))
    )
    wider: set[WordRole] = {"name", "shorthand", "type"} if is_a_name else set()
    return replace(found, right=right, roles=frozenset(roles | wider))


def _spelling(edit: HandEdit) -> tuple[Spelling, int]:
    """And the column at which the line was changed."""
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
        if is_apart and not was_apart:
            text += " "
    left, right = old[max(start - _MOST_CONTEXT, 0) : start], old[end : end + _MOST_CONTEXT]
    column = now[min(start, len(now) - 1)].start() if now else 0
    return Spelling((*left,), (*old[start:end],), (*right,), text), column


def _starts(tokens: list[str], wanted: list[str]) -> list[int]:
    return [at for at in range(len(tokens)) if wanted and tokens[at : at + len(wanted)] == wanted]


def _is_a_name(token: str) -> bool:
    return token.isidentifier() and token.lower() not in _LITERALS


def _written(tokens: Sequence[str]) -> str:
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(tokens))
