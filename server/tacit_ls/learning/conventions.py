"""Preferences that no one rule captures, found by counting what corrections add and take away."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tacit_ls.learning.episode import Episode
from tacit_ls.learning.ids import short_id
from tacit_ls.syntax.languages import language_called
from tacit_ls.syntax.trees import Branch, Tree
from tacit_ls.text.document import Span, split_lines

_LEAST_VOTES = 2
_MAJORITY = 3
_INTERPOLATED = re.compile(r"(?i:r?fr?)['\"].*\{|`.*\$\{|\$@?\"|\".*(?:#\{|\$[{\w])", re.DOTALL)


@dataclass(frozen=True)
class Convention:
    id: str
    language: str
    topic: str
    text: str
    evidence: tuple[str, ...]
    against: int


@dataclass(frozen=True)
class _Code:
    branches: Sequence[Branch]
    comments: int

    @classmethod
    def of(cls, tree: Tree, span: Span) -> "_Code":
        lines = (tree.line_at(start) for start, _ in tree.comments())
        return cls([*tree.root.walk(span)], sum(line in span for line in lines))

    def count(self, test: Callable[[Branch], object]) -> int:
        return sum(bool(test(each)) for each in self.branches)


@dataclass(frozen=True)
class _Topic:
    first: str
    second: str
    """What to tell the model, if the user prefers one or the other."""
    is_first: Callable[[Branch], object] | None
    """None counts comments, which are no Branches."""
    is_second: Callable[[Branch], object] | None = None
    """None where the other way is to have none."""
    is_universal: bool = False
    """Or else it holds for the languages whose `conventions` name it."""


def _quoted(mark: str) -> Callable[[Branch], object]:
    return lambda each: each.is_string and re.match(rf"[a-zA-Z]*{mark}(?!{mark * 2})", each.text)


def _is_built_from_pieces(branch: Branch) -> bool:
    parts = branch.children
    is_joined = len(parts) == 3 and parts[1].text in ("%", "+", ".") and not branch.is_callee
    is_format = branch.is_callee and branch.text.lower() in ("format", "sprintf")
    return is_format or (is_joined and any(each.is_string for each in parts))


def _is_docstring(branch: Branch) -> bool:
    return branch.is_string and branch.parent is not None and branch.parent.is_block


_TOPICS = {
    "quotes": _Topic(
        "Put strings in double quotes.",
        "Put strings in single quotes.",
        _quoted('"'),
        _quoted("'"),
    ),
    "interpolation": _Topic(
        "Build strings with {interpolation}, not with format calls, % or +.",
        "Build strings without {interpolation}.",
        lambda each: each.is_string and _INTERPOLATED.match(each.text),
        _is_built_from_pieces,
    ),
    "naming": _Topic(
        "Name things in snake_case.",
        "Name things in camelCase.",
        lambda each: each.is_name and re.fullmatch(r"\$?[a-z]+(?:_[a-z\d]+)+", each.text),
        lambda each: each.is_name and re.fullmatch(r"\$?[a-z]+(?:[A-Z][a-z\d]*)+", each.text),
        is_universal=True,
    ),
    "types": _Topic(
        "Write type annotations.",
        "Write no type annotations.",
        lambda each: each.field in ("type", "return_type"),
    ),
    "docstrings": _Topic("Write docstrings.", "Write no docstrings.", _is_docstring),
    "comments": _Topic(
        "Explain code with comments.", "Write no comments in code.", None, is_universal=True
    ),
}


def votes(episode: Episode) -> dict[str, bool]:
    """For each topic that a correction bears on, whether it went the first way."""
    if episode.trees is None or not episode.is_corrected:
        return {}
    start = episode.span.start
    old, new = (
        _Code.of(tree, Span(start, start + len(split_lines(text))))
        for tree, text in zip(episode.trees[1:], (episode.shown, episode.final), strict=True)
    )
    found, choices = {}, episode.trees[0].language.conventions.split()
    for name, topic in _TOPICS.items():
        if not topic.is_universal and name not in choices:
            continue
        first = new.comments - old.comments
        if topic.is_first:
            first = new.count(topic.is_first) - old.count(topic.is_first)
        if topic.is_second:
            is_a_vote = first * (new.count(topic.is_second) - old.count(topic.is_second)) < 0
        else:
            is_a_vote = first != 0 and _statements(old) == _statements(new)
        if is_a_vote and (name != "naming" or _respells(old, new)):
            found[name] = first > 0
    return found


def convention(language: str, topic: str, cast: Sequence[tuple[str, bool]]) -> Convention | None:
    """`cast` has each Episode's key and vote, oldest first."""
    tally = Counter(vote for _, vote in cast)
    way = tally[True] > tally[False]
    if tally[way] < max(_LEAST_VOTES, _MAJORITY * tally[not way]):
        return None
    text = _TOPICS[topic].first if way else _TOPICS[topic].second
    row = language_called(language)
    text = text.format(interpolation=(row and row.interpolation) or "interpolation")
    evidence = tuple(key for key, vote in cast if vote == way)
    return Convention(id_of(language, topic, way), language, topic, text, evidence, tally[not way])


def id_of(language: str, topic: str, way: bool) -> str:
    return short_id(language, topic, str(way))


def _statements(code: _Code) -> int:
    """Comments and types that came or went with their code show no preference."""
    return code.count(lambda each: each.parent and each.parent.is_block and not _is_docstring(each))


def _respells(old: _Code, new: _Code) -> bool:
    one, other = ({each.text for each in code.branches if each.is_name} for code in (old, new))
    went, came = (
        {name.replace("_", "").lower() for name in only} for only in (one - other, other - one)
    )
    return bool(went & came)
