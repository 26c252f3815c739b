"""Parsing only the part of a large file that a request is about.

tree-sitter's own incremental parse takes 5 to 55 ms on 20,000 lines, and leaves all the definitions
to be read again. Parsing the statements near the request, at their own line numbers, takes 1 ms.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from tacit_ls.syntax.blocks import Block
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.symbols import Facts, Symbol
from tacit_ls.text.document import Document, Span
from tacit_ls.text.rough import Difference

_HEADS_WITHIN = 1500


@dataclass(frozen=True)
class Layout:
    """What is kept of a whole parse. The tree itself would take 30 MB."""

    document: Document
    facts: Facts
    imports: Sequence[Span]
    blocks: Sequence[Block]

    @classmethod
    def of(cls, source: Source) -> "Layout":
        outline = Outline(source.lines, source.language)
        return cls(source.document, outline.facts, outline.imports, outline.blocks)


@dataclass(frozen=True)
class Focus:
    source: Source
    """The file as it is now. Its outline has only the definitions near the request."""
    layout: Layout | None = None
    difference: Difference = field(default_factory=lambda: Difference(()))
    skipped: Sequence[Span] = ()
    """In the lines of `layout`, in order."""

    @cached_property
    def facts(self) -> Facts:
        near = self.source.outline.facts
        if self.layout is None:
            return near
        far = (each for each in self.layout.facts.links if self.is_skipped(each.line))
        links = (*near.links, *far)
        return _Facts(near.package, near.symbols, links, earlier=self.layout.facts, focus=self)

    @cached_property
    def imports(self) -> list[Span]:
        earlier = self.layout.imports if self.layout else ()
        far = (each for each in earlier if self.is_skipped(each.start))
        moved = (each.moved(self.shift_at(each.start)) for each in far)
        return sorted([*self.source.outline.imports, *moved], key=lambda each: each.start)

    @property
    def has_far_changes(self) -> bool:
        return len(self.difference.places) > 1 or any(
            self.is_skipped(was.start) for was, _ in self.difference.places
        )

    def far_heads(self, line: int, owners: Container[str], most: int) -> list[Span]:
        """Of the nearest definitions that were not parsed, and that are members of these."""
        facts, at = self.layout.facts if self.layout else Facts(), self.difference.backwards(line)
        near = facts.starting_in(Span(at - _HEADS_WITHIN, at + _HEADS_WITHIN))
        found = [each for each in near if each.owner in owners and each.role != "value"]
        found.sort(key=lambda each: abs(each.start - at))
        far = (each for each in found if self.is_skipped(each.start))
        return [each.head.moved(self.shift_at(each.start)) for each in islice(far, most)]

    def is_skipped(self, line: int) -> bool:
        return bisect_right(self._edges, line) % 2 == 1

    def shift_at(self, line: int) -> int:
        return self.difference.forwards(line) - line

    @cached_property
    def _edges(self) -> list[int]:
        return [line for each in self.skipped for line in (each.start, each.end)]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Facts(Facts):
    """`symbols` are the near ones. The far ones are looked up in `earlier` when asked for."""

    earlier: Facts
    focus: Focus

    def named(self, name: str) -> list[Symbol]:
        return [*super().named(name), *self._far(self.earlier.named(name))]

    def members(self, type: Symbol) -> list[Symbol]:
        earlier = self.earlier
        far = (member for each in earlier.named(type.name) for member in earlier.members(each))
        inside = (each for each in self._far(far) if each.start in type.span)
        return sorted([*super().members(type), *inside], key=lambda each: each.start)

    def _far(self, symbols: Iterable[Symbol]) -> Iterator[Symbol]:
        for each in symbols:
            if self.focus.is_skipped(each.start):
                yield each.moved(self.focus.shift_at(each.start))


def focus(layout: Layout, now: Source, wanted: Span, *, with_changes: bool) -> Focus:
    """`layout` is of the same file at some earlier time.

    Without its changes elsewhere in the file the outline is right, and the facts may not be.
    """
    difference = Difference.of(layout.document, now.document)
    kept = [Span(difference.backwards(wanted.start) - 1, difference.backwards(wanted.end) + 1)]
    changed = [Span(was.start - 1, was.end + 1) for was, _ in difference.places]
    while True:
        skipped = sorted(_far(layout.blocks, kept))
        # A change on the edge of what is skipped belongs to neither side for certain.
        unsure = [
            each
            for each in changed
            if with_changes or not any(span.covers(each) for span in skipped)
        ]
        if not unsure:
            break
        kept, changed = kept + unsure, [each for each in changed if each not in unsure]
    edges = [0, *(difference.forwards(line) for each in skipped for line in (each.start, each.end))]
    parts = [Span(*each) for each in zip(edges[::2], [*edges[1::2], len(now.lines)], strict=True)]
    outline = Outline(now.lines, now.language, only=parts)
    return Focus(now.with_outline(outline), layout, difference, skipped)


def _far(blocks: Sequence[Block], kept: Sequence[Span]) -> Iterator[Span]:
    done = 0
    for span in sorted(kept):
        first = bisect_right(blocks, span.start, key=lambda each: each.end)
        if first > done:
            yield Span(blocks[done].start, blocks[first - 1].end)
        last = bisect_left(blocks, span.end, key=lambda each: each.start)
        for block in blocks[max(first, done) : last]:
            yield from _far(block.members, kept)
        done = max(done, first, last)
    if done < len(blocks):
        yield Span(blocks[done].start, blocks[-1].end)
