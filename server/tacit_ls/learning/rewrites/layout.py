"""What stands between the parts of code: taken from a correction, and put back at a new site."""

import re
from collections.abc import Collection, Sequence

from tacit_ls.learning.rewrites.pattern import RUN, Match, Pattern
from tacit_ls.syntax.trees import STATEMENTS, Branch
from tacit_ls.text.indent import indent_of, shift

_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")


def template_of(column: Sequence[Branch], children: Sequence[Pattern]) -> Pattern:
    """With the plainest layout that any of the corrections has."""
    fullest = max(len(each.children) for each in column)
    layouts = [_gaps(each, children) for each in column if len(each.children) == fullest]
    return Pattern(
        column[0].kind, "", tuple(children), min(layouts, key=lambda gaps: len("".join(gaps)))
    )


def _gaps(branch: Branch, parts: Sequence[Pattern]) -> tuple[str, ...]:
    edges, children = [branch.start], list(branch.children)
    for part in parts:
        count = len(branch.children) - len(parts) + 1 if part.kind == RUN else 1
        taken, children = children[:count], children[count:]
        first, last = taken[0], taken[-1]
        # A hole's parentheses belonged to what filled it, unless they are as in `sizeof(a)`.
        is_theirs = part.is_hole and not branch.tree.text[first.outer[0] - 1].isalpha()
        edges += (first.outer[0], last.outer[1]) if is_theirs else (first.start, last.end)
    edges.append(branch.end)
    gaps = [_bare(branch, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if branch.kind == STATEMENTS or any(each.is_block for each in (branch, *branch.children)):
        indent = branch.tree.indent_at(branch.start)
        return tuple(re.sub(rf"\s*\n(?:{indent})?", "\n", gap) for gap in gaps)
    beside = ["", *map(str, parts), ""]
    return tuple(_on_one_line(*each) for each in zip(beside, gaps, beside[1:], strict=False))


def _bare(branch: Branch, start: int, end: int) -> str:
    text = branch.tree.text[start:end]
    if re.search(r"[#/]", text):
        for first, last in reversed(branch.tree.comments(start, end)):
            text = text[: first - start].rstrip(" ") + text[last - start :]
    return text


def _on_one_line(left: str, gap: str, right: str) -> str:
    if "\n" not in gap:
        return gap
    if left in _OPENERS or right in (*_CLOSERS, ".", "?."):
        return re.sub(r"[\s,\\]", "", gap)
    return re.sub(r"(?<=\() | (?=\))", "", re.sub(r"[\s\\]+", " ", gap))


class Writer:
    """Writes a rule's new side at a site, keeping as much of the site's own text as it can."""

    def __init__(self, found: Match, grouped: Collection[str]) -> None:
        """The holes named in `grouped` get parentheses."""
        self._found, self._grouped = found, grouped
        self._indent = found.site.tree.indent_at(found.site.start)
        self._text = self._indent

    def write(self, before: Pattern, after: Pattern) -> str:
        site = self._found.site
        self._part(after, site)
        text = self._text[len(self._indent) :]
        if before.gaps[-1:] == after.gaps[-1:] and site.children:
            # Whether the statement ends in a semicolon was no part of the correction.
            ending = site.tree.text[site.children[-1].outer[1] : site.end]
            if ending.strip() in ("", ";"):
                text = text.removesuffix(after.gaps[-1]) + ending
        return text

    def _part(self, part: Pattern, twin: Branch | None) -> None:
        if part.is_hole:
            self._copy(self._found.bound[part.text], grouped=part.text in self._grouped)
        elif not part.children:
            self._text += part.text
        elif same := self._found.parts.get(part.key):
            self._copy([same])
        else:
            self._node(part, twin if twin and twin.kind == part.kind else None)

    def _node(self, part: Pattern, twin: Branch | None) -> None:
        indent = self._current_indent()
        children = list(part.children)
        gaps = [gap.replace("\n", f"\n{indent}") for gap in part.gaps]
        for at, child in enumerate(part.children):
            if child.kind == RUN and not self._found.bound[child.text]:
                del children[at], gaps[at if "," in gaps[at] else at + 1]
        if twin:
            gaps = _laid_out_like(twin, gaps)
        twins = {each.kind: each for each in twin.children} if twin else {}
        for gap, child in zip(gaps, children, strict=False):
            self._text += gap
            self._part(child, twins.get(child.kind))
        self._text += gaps[-1]

    def _copy(self, branches: Sequence[Branch], *, grouped: bool = False) -> None:
        if not branches:
            return
        first, tree = branches[0], branches[0].tree
        text = (
            first.text if len(branches) == 1 else tree.text[first.outer[0] : branches[-1].outer[1]]
        )
        old, new = tree.indent_at(first.start), self._current_indent()
        head, *rest = text.split("\n")
        text = "\n".join([head, *(shift(line, old, new) for line in rest)])
        self._text += f"({text})" if grouped else text

    def _current_indent(self) -> str:
        return indent_of(self._text.rpartition("\n")[2])


def _laid_out_like(twin: Branch, gaps: list[str]) -> list[str]:
    """The site's own line breaks and comments, where it has a place for them."""
    edges = [twin.start, *(edge for each in twin.children for edge in each.outer), twin.end]
    theirs = [twin.tree.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    if len(theirs) != len(gaps):
        if min(len(theirs), len(gaps)) < 4:  # Too few for two brackets and an item.
            return gaps
        if twin.children[0].text not in _OPENERS or "\n" not in theirs[1]:
            return gaps
        between = ",\n" + theirs[1].rpartition("\n")[2]
        theirs = [*theirs[:2], *[between] * (len(gaps) - 4), *theirs[-2:]]
    return [
        own if re.search(r"[\n#/]", own) and not re.search(r"[()]", gap) else gap
        for own, gap in zip(theirs, gaps, strict=True)
    ]
