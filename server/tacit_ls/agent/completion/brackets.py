"""Which brackets and quotes a completion may close, given those that the code below closes."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from tacit_ls.agent.completion.scanning import COMMENT_ENDS, Scan, scan
from tacit_ls.agent.completion.site import Site
from tacit_ls.text.indent import indent_of

_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_ANY_DEPTH = 10**6
_FIRST_OF_A_BODY = re.compile(r"\s*\n([ \t]+)(?:[^\s}]|\Z)")


@dataclass(frozen=True)
class _Opener:
    bracket: str
    depth: int
    """Of its line's indentation."""


@dataclass(frozen=True)
class _Below:
    closers: tuple[_Opener, ...]
    """Those with no opener below the cursor, each as the most indented opener that it can have."""
    least_depth: int
    broken: int


def left_open(site: Site, text: str) -> int:
    """How many brackets and strings nothing would close, with `text` at the cursor."""
    scanned = scan(text, site.language, site.scanned.inside)
    return len(_unpaired(site, text, scanned)[0]) + _below(site, scanned.inside).broken


def left_over(site: Site, text: str) -> int:
    """How many brackets after the cursor would have nothing to close."""
    return _unpaired(site, text, scan(text, site.language, site.scanned.inside))[1]


def doubled_at(site: Site, text: str) -> int | None:
    """Where `text` first closes something that is closed after the cursor too."""
    inside = site.scanned.inside
    scanned = scan(text, site.language, inside)
    if scanned.left_at is None and not any(each in _OPENER_OF for _, each in scanned.brackets):
        return None
    below = _below(site, scanned.inside)
    if scanned.left_at is not None and below.broken > _below(site, inside).broken:
        return scanned.left_at
    # `a) + f(b` closes a bracket and opens another, so what counts is how it ends up.
    spare = Counter(_unpaired(site, "", scan("", site.language, inside))[0])
    overdrawn: dict[str, int] = {}
    for offset, bracket in scanned.brackets:
        opener = _OPENER_OF.get(bracket, bracket)
        if _is_no_bracket(site, text, offset):
            continue
        spare[opener] += 1 if bracket == opener else -1
        if spare[opener] < 0:
            overdrawn.setdefault(opener, offset)
    return min((offset for each, offset in overdrawn.items() if spare[each] < 0), default=None)


def _is_no_bracket(site: Site, text: str, offset: int) -> bool:
    """As in the pattern `/\\)/`, or behind one of the choices of a shell's `case`."""
    before = site.before + text[:offset]
    if before.endswith("\\"):
        return True
    if site.language is None or site.language.name != "bash" or text[offset] != ")":
        return False
    return re.search(r"(?:^|\n)[^()\n]*\Z", before) is not None and not _open_at(site)


def _unpaired(site: Site, text: str, scanned: Scan) -> tuple[list[str], int]:
    """The openers that have no closer, and the number of closers that have no opener."""
    below = _below(site, scanned.inside)
    closers, unclosed = list(below.closers), []
    opened = _opened(_open_at(site), site.before + text, scanned, len(site.before))
    for opener in reversed(opened):
        if closers and closers[0].bracket == opener.bracket and opener.depth <= closers[0].depth:
            del closers[0]
        elif site.ends_the_file or below.least_depth <= opener.depth:
            unclosed.append(opener.bracket)  # Or else its block goes on past what we see.
    return unclosed, len(closers)


@lru_cache(maxsize=2)
def _open_at(site: Site) -> tuple[_Opener, ...]:
    return _opened((), site.head, site.scanned, 0)


def _opened(
    earlier: tuple[_Opener, ...], text: str, scanned: Scan, start: int
) -> tuple[_Opener, ...]:
    stack: list[_Opener | int] = list(earlier)
    for offset, bracket in scanned.brackets:
        if bracket not in _OPENER_OF:
            stack.append(start + offset)
        elif stack:
            stack.pop()
    return tuple(_opener_at(text, each) if isinstance(each, int) else each for each in stack)


def _opener_at(text: str, offset: int) -> _Opener:
    depth = len(indent_of(text[text.rfind("\n", 0, offset) + 1 : offset]))
    body = _FIRST_OF_A_BODY.match(text, offset + 1) if text[offset] == "{" else None
    if body and len(body[1]) <= depth:  # Its header takes several lines, and began further out.
        outer = [each for each in _depths(text[:offset].split("\n")) if each < len(body[1])]
        depth = outer[-1] if outer else 0
    return _Opener(text[offset], depth)


@lru_cache(maxsize=8)
def _below(site: Site, inside: str) -> _Below:
    """Indentation tells whose a closer is: after `if (x) {`, the next `}` may be the function's."""
    tail = "\n".join([site.after, *site.rest_of_definition, ""])
    scanned = scan(tail, site.language, inside)
    closers, level, least, done = [], 0, _ANY_DEPTH, len(site.after)
    for offset, bracket in scanned.brackets:
        if bracket not in _OPENER_OF:
            level += 1
        elif level:
            level -= 1
        else:
            *passed, own = tail[done:offset].split("\n")
            least = min([least, *_depths(passed[1:])])
            depth = least - 1
            if passed:
                # After other code on its line, it closes a block that began further out.
                depth = min(depth, len(indent_of(own)) - (1 if own.strip() else 0))
            closers.append(_Opener(_OPENER_OF[bracket], depth))
            done = max(done, offset)
    ends_in_a_string = scanned.inside not in ("", *COMMENT_ENDS)
    broken = scanned.broken + 1 if ends_in_a_string else scanned.broken
    return _Below(tuple(closers), _least_depth(site.tail), broken)


@lru_cache(maxsize=2)
def _least_depth(tail: str) -> int:
    return min(_depths(tail.split("\n")[1:]), default=_ANY_DEPTH)


def _depths(lines: list[str]) -> list[int]:
    return [len(indent_of(line)) for line in lines if line.strip()]
