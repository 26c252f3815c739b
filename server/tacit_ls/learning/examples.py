"""What is recalled by likeness to a request: corrections as before and after, and notes."""

import re
from dataclasses import dataclass
from itertools import islice
from textwrap import dedent
from typing import Literal

from tacit_ls.learning.episode import Episode
from tacit_ls.learning.ids import mark, short_id
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.syntax.languages import language_called
from tacit_ls.syntax.trees import Tree
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.edits import differences, written_lines
from tacit_ls.text.likeness import gist

_MOST_LINES = 12
_MOST_CHARACTERS = 800
_LINES_READ = 30
_BRANCHES_READ = 80
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
_EMPTY_WORDS = frozenset(
    "the this that it to of an and or in for is be with on as add make use write code please "  # noqa: SIM905
    "def return if self const let var func function fn pass none null".split()
)


@dataclass(frozen=True)
class Likeness:
    """What a request and a lesson are compared by."""

    said: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    shapes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, words: str, code: str = "", language: str = "") -> "Likeness":
        lines = split_lines(code)[:_LINES_READ]
        grammar = language_called(language) if lines else None
        branches = islice(Tree.of(lines, grammar).root.walk(), _BRANCHES_READ) if grammar else ()
        shapes = {
            f"{each.parent.kind} {each.kind}" for each in branches if each.parent and each.children
        }
        return cls(_stems(words), _stems("\n".join(lines)), frozenset(shapes))

    def to(self, other: "Likeness") -> float:
        """From 0 to 1. Shape alone is not enough, since much unrelated code has the same."""
        words = max(
            _cosine(self.said, other.said),
            _cosine(self.names, other.names),
            _cosine(self.said | self.names, other.said | other.names),
        )
        return min(words + 0.2 * _cosine(self.shapes, other.shapes), 1)


@dataclass(frozen=True)
class Recallable:
    id: str
    kind: Literal["example", "note"]
    source: str
    """The Episode or the Observation that it came from."""
    likeness: Likeness
    language: str = ""
    path: str = ""
    request: str = ""
    text: str = ""
    """A note's words."""
    before: str = ""
    after: str = ""
    went: frozenset[str] = frozenset()
    came: frozenset[str] = frozenset()
    """The marks of the tokens that the correction took out and put in."""
    conventions: tuple[str, ...] = ()

    @property
    def gist(self) -> str:
        """What its embedding is made from."""
        return f"{self.request}\n{self.text or self.before}"[:_MOST_CHARACTERS]


def example_of(episode: Episode, conventions: tuple[str, ...]) -> Recallable | None:
    target, shown, final = map(split_lines, (episode.target, episode.shown, episode.final))
    ours = written_lines(target, shown)
    before: list[str] = []
    after: list[str] = []
    for was, now in differences(shown, final):
        is_ours = any(line in ours for line in was) or {was.start - 1, was.end} <= ours
        old, new = was.of(shown), now.of(final)
        # Lines that only went or came mean nothing without a neighbour.
        if not new:
            new = shown[was.end : was.end + 1]
            old = [*old, *new]
        elif not old:
            old = shown[max(was.start - 1, 0) : was.start]
            new = [*old, *new]
        fits = max(len(before) + len(old), len(after) + len(new)) <= _MOST_LINES
        if is_ours and fits and (old != new and (conventions or gist(old) != gist(new))):
            before, after = before + old, after + new
    old_text, new_text = (dedent(join_lines(lines)).strip("\n") for lines in (before, after))
    texts = (old_text, new_text, episode.instruction)
    if (
        not old_text
        or len(old_text + new_text) > 2 * _MOST_CHARACTERS
        or PLACEHOLDER.search(" ".join(texts))
    ):
        return None
    return Recallable(
        short_id("example", episode.key),
        "example",
        episode.key,
        Likeness.of(episode.instruction, episode.target + join_lines(before), episode.language),
        episode.family,
        episode.path,
        episode.instruction[:_MOST_CHARACTERS],
        before=old_text,
        after=new_text,
        went=frozenset(mark(each) for swap in episode.swaps for each in swap.removed),
        came=frozenset(mark(each) for swap in episode.swaps for each in swap.added),
        conventions=conventions,
    )


def _stems(text: str) -> frozenset[str]:
    words = (word.lower() for word in _WORD.findall(text[:4000]))
    return frozenset(
        re.sub(r"(?<=...)(?:ing|ed|e?s|e)$", "", word)
        for word in words
        if len(word) > 1 and word not in _EMPTY_WORDS
    )


def _cosine(one: frozenset[str], other: frozenset[str]) -> float:
    return float(len(one & other) / ((len(one) * len(other)) ** 0.5 or 1))
