"""Applying Rewrites to the lines that a model wrote. Trees are matched, and text is written."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations

from tacit_ls.learning.rewrites.layout import Writer
from tacit_ls.learning.rewrites.pattern import HOLE, Match, covers, match
from tacit_ls.learning.rewrites.rewrite import Rewrite
from tacit_ls.syntax.trees import STATEMENTS, Branch, Statements, Tree
from tacit_ls.text.document import Span
from tacit_ls.text.edits import differences, written_lines
from tacit_ls.text.likeness import words

_MOST_REWRITES = 200
_MOST_GROUPINGS = 16
_WHOLE = ""

Path = tuple[int, ...]
"""The way from a tree's root to a Branch, which a rewrite elsewhere does not change."""


@dataclass(frozen=True)
class Applied:
    rewrite: Rewrite
    lines: tuple[str, ...]
    """The lines that it changed, as they then were."""


class Rulebook:
    """Rewrites, filed so that a thousand cost no more than the few that could match."""

    def __init__(self, rewrites: Iterable[Rewrite]) -> None:
        self._by_word: dict[tuple[str, str], list[Rewrite]] = defaultdict(list)
        for rewrite in rewrites:
            if rewrite.state != "retired":
                telling = words([*rewrite.removes]) or words([*rewrite.before.fixed])
                word = max(sorted(telling), key=len, default="")
                self._by_word[rewrite.language, word].append(rewrite)

    def candidates(self, language: str, lines: Sequence[str]) -> list[Rewrite]:
        """Those whose every token is in these lines. Telling that needs no tree."""
        text = " ".join(" ".join(lines).split()).replace("'", '"')
        filed = (
            each for word in {*words(lines), ""} for each in self._by_word.get((language, word), ())
        )
        found = (
            each
            for each in filed
            if all(" ".join(token.split()) in text for token in each.before.fixed)
        )
        return sorted(found, key=lambda each: each.id)

    def __bool__(self) -> bool:
        return bool(self._by_word)


def sites(branch: Branch, rewrite: Rewrite) -> Iterator[Match]:
    """The matches of a rule that start at this Branch."""
    site: Branch | None = branch
    if rewrite.before.kind == STATEMENTS:
        site, parent = None, branch.parent
        if parent and parent.is_block and not branch.is_token:
            at = parent.children.index(branch)
            site = Statements(parent.children[at : at + len(rewrite.before.children)])
    if site and (found := rewrite.find(site)):
        yield found


def apply_rewrites(
    tree: Tree,
    original: Sequence[str],
    rewrites: Sequence[Rewrite],
    path: str,
    is_wanted: Callable[[Rewrite], bool] = lambda _: True,
) -> tuple[Tree, list[Applied]]:
    """`original` is the code before the model changed it.

    One pass, outside in. It goes on into what a rule carried over and never into what a rule
    wrote, so no rule sees another's work and none can loop.
    """
    applied: list[Applied] = []
    written = written_lines(original, tree.lines)
    replaced = "\n".join(
        line for was, _ in differences(original, tree.lines) for line in was.of(original)
    )
    waiting: list[Path] = [()]
    while waiting and written and len(applied) < _MOST_REWRITES:
        way = waiting.pop()
        branch = _follow(tree, way)
        if branch is None or not any(line in written for line in branch.lines):
            continue
        chosen = _choose(branch, rewrites, path)
        # The model may have changed a line, and left the user's own call in it.
        is_new = chosen and not _stands_in(replaced, branch.text)
        done = _rewritten(*chosen) if chosen and is_new and is_wanted(chosen[0]) else None
        if chosen and done:
            after = done.site.tree
            changed = differences(tree.lines, after.lines)
            if all(line in written for was, _ in changed for line in was):
                lines = tuple(line for _, now in changed for line in now.of(after.lines))
                applied.append(Applied(chosen[0], lines))
                tree, written = after, _moved(written, changed)
                # Last first, so that a statement that becomes two moves none that is waiting.
                waiting += sorted(_way_to(each) for bound in done.bound.values() for each in bound)
                continue
        waiting += [(*way, number) for number in range(len(branch.children))]
    return tree, applied


def _stands_in(text: str, code: str) -> bool:
    return code in text and re.search(rf"(?<![\w.]){re.escape(code)}(?!\w)", text) is not None


def _choose(branch: Branch, rewrites: Sequence[Rewrite], path: str) -> tuple[Rewrite, Match] | None:
    """The most specific rule. Of true rivals, the one that the user has since gone over to."""
    fitting = [
        (rewrite, found)
        for rewrite in rewrites
        for found in sites(branch, rewrite)
        if rewrite.allows(found, path)
    ]
    for rewrite, found in fitting:
        others = [each for each in fitting if each[0] is not rewrite]
        if rewrite.state == "active" and all(_beats(rewrite, found, *each) for each in others):
            return rewrite, found
    return None


def _beats(rewrite: Rewrite, found: Match, rival: Rewrite, theirs: Match) -> bool:
    if rewrite.before.kind == STATEMENTS and rival.before.kind != STATEMENTS:
        return True
    if _text(rewrite, found, ()) == _text(rival, theirs, ()):
        return True
    # One that goes further than the other is where the user went next, however long they took.
    is_a_step = any(
        one.adds and one.adds < other.adds for one, other in permutations((rewrite, rival))
    )
    ours_is_mixed, theirs_is_mixed = (
        each.contested > len(each.evidence) for each in (rewrite, rival)
    )
    if not is_a_step and (ours_is_mixed or theirs_is_mixed):
        return not ours_is_mixed and rival.contested > 2 * len(rival.evidence)
    if covers(rival.before, rewrite.before) != covers(rewrite.before, rival.before):
        return covers(rival.before, rewrite.before)
    return rewrite.since > rival.until


def _text(rewrite: Rewrite, found: Match, grouped: Sequence[str]) -> str:
    """`grouped` names the holes that get parentheses, and _WHOLE if all of it does."""
    text = Writer(found, grouped).write(rewrite.before, rewrite.after)
    return f"({text})" if _WHOLE in grouped else text


def _rewritten(rewrite: Rewrite, found: Match) -> Match | None:
    """With the fewest parentheses that let the new text parse as the rule means it."""
    site, tree = found.site, found.site.tree
    is_assigned = site.field == "left" and site.parent and "assignment" in site.parent.kind
    # Kotlin's grammar reads `!a.b()` as `(!a).b()`.
    hides_a_negation = site.head and site.text[0] in "!-" and site.text[0] not in rewrite.removes
    if (is_assigned or hides_a_negation) and rewrite.after.kind != site.kind:
        return None
    holes = rewrite.after.holes()
    loose = [
        _WHOLE,
        *(name for name in holes if holes[name].kind == HOLE and found.bound[name][0].children),
    ]
    groupings = (each for count in range(len(loose) + 1) for each in combinations(loose, count))
    comments = len(tree.comments(site.start, site.end))
    for grouped in islice(groupings, _MOST_GROUPINGS):
        text = _text(rewrite, found, grouped)
        after, end = tree.replaced(site.start, site.end, text), site.start + len(text)
        if after.has_errors and not tree.has_errors:
            continue
        new = after.at(site.start, end)
        done = match(rewrite.after, new) if new else None
        if done and done.contents.items() <= found.contents.items() and not _is_misread(done.site):
            return done if len(after.comments(site.start, end)) >= comments else None
    return None


def _is_misread(branch: Branch) -> bool:
    """Where a grammar takes what the language forbids, or reads it another way."""
    pairs = [(branch, child) for child in branch.children]
    if branch.parent:
        pairs.append((branch.parent, branch))
    return any(
        inner.outer == (inner.start, inner.end) and _needs_parentheses(outer, inner)
        for outer, inner in pairs
    )


def _needs_parentheses(outer: Branch, inner: Branch) -> bool:
    def operator(each: Branch) -> str:
        is_binary = len(each.children) == 3 and each.children[1].is_token and not each.is_dotted
        return each.children[1].text if is_binary else ""

    if {operator(outer), operator(inner)} in ({"??", "&&"}, {"??", "||"}):
        return True
    if operator(inner) and len(outer.children) == 2 and outer.children[0].text in ("!", "-"):
        return True
    if inner.kind in ("unary_expression", "await_expression"):
        return operator(outer) == "**" and outer.children[0] is inner
    may_be_a_block = inner.field == "body" or outer.is_block or outer.kind == "expression_statement"
    return inner.kind == "object" and may_be_a_block


def _moved(written: set[int], changed: Sequence[tuple[Span, Span]]) -> set[int]:
    for was, now in reversed(changed):
        growth = len(now) - len(was)
        written = {
            line + growth if line >= was.end else line for line in written if line not in was
        }
        written |= set(range(was.start, was.start + len(now)))
    return written


def _follow(tree: Tree, way: Path) -> Branch | None:
    branch = tree.root
    for number in way:
        if number >= len(branch.children):
            return None
        branch = branch.children[number]
    return branch


def _way_to(branch: Branch) -> Path:
    chain = [branch, *branch.ancestors()]
    return tuple(each.parent.children.index(each) for each in reversed(chain) if each.parent)
