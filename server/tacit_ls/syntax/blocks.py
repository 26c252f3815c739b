"""A file as whole statements, any of which can be left out without breaking the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from tacit_ls.syntax.definitions import DECORATORS, body_of
from tacit_ls.syntax.languages import Language
from tacit_ls.syntax.nodes import is_comment, span_of

_WORTH_SPLITTING = 40
_DEEPEST = 4
_MOST_ABOVE_A_HEADER = 10


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    """With the comments and decorators above it, and whatever shares its lines."""
    members: Sequence["Block"] = ()
    """Of a long class, but for the first and the last, which say where it begins and ends."""


def blocks_of(nodes: Sequence[Node], language: Language, depth: int = 0) -> list[Block]:
    found: list[Block] = []
    start = None
    for node in nodes:
        span = span_of(node)
        start = span.start if start is None else start
        if found and span.start < found[-1].end:
            found[-1], start = Block(found[-1].start, max(found[-1].end, span.end)), None
        elif _is_a_header(node, language) and len(found) < _MOST_ABOVE_A_HEADER:
            found, start = [], None  # What stands above the imports is always needed.
        elif not is_comment(node) and node.type not in DECORATORS:
            is_split = len(span) > _WORTH_SPLITTING and depth < _DEEPEST
            found.append(
                Block(start, span.end, _members(node, language, depth) if is_split else ())
            )
            start = None
    return found


def _is_a_header(node: Node, language: Language) -> bool:
    return node.type in language.headers.split() and body_of(node) is None


def _members(node: Node, language: Language, depth: int) -> list[Block]:
    inner = (
        node.child_by_field_name("definition") or node.child_by_field_name("declaration") or node
    )
    body = body_of(inner) if inner.type in language.containers.split() else None
    return blocks_of(body.named_children, language, depth + 1)[1:-1] if body else []
