"""Small questions about tree-sitter's nodes. Nothing recurses: trees can be very deep."""

import importlib
import re
from collections.abc import Iterator, Sequence
from functools import cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Query, QueryCursor, Range, Tree

from tacit_ls.syntax.languages import Language
from tacit_ls.text.document import Span, join_lines

_BLOCK = re.compile(
    r"module|program|source_file|\w+_unit|\w*block|(?:compound|body)_statement|statement_list"
    r"|\w*declaration_list|(?:class|constructor|interface)_body|do_group|then|else|preproc_if\w*"
)


@cache
def _grammar(language: Language) -> Grammar:
    module, _, function = language.grammar.partition(":")
    return Grammar(getattr(importlib.import_module(module), function or "language")())


@cache
def _query(language: Language, kinds: str) -> Query:
    return Query(_grammar(language), " ".join(f"({kind}) @found" for kind in kinds.split()))


def parse(lines: Sequence[str], language: Language) -> Tree:
    # Joined afresh, because tree-sitter does not count a lone `\r` as a line break.
    return parse_bytes(join_lines(lines).encode("utf-8", "replace"), language)


def parse_parts(lines: Sequence[str], parts: Sequence[Span], language: Language) -> Tree:
    """As if the lines between the parts were blank."""
    texts = {each: join_lines(each.of(lines)).encode("utf-8", "replace") for each in parts if each}
    ranges, at = [], 0
    for part, text in texts.items():
        ranges.append(Range((part.start, 0), (part.end, 0), at, at := at + len(text)))
    return Parser(_grammar(language), included_ranges=ranges).parse(b"".join(texts.values()))


def parse_bytes(content: bytes, language: Language) -> Tree:
    return Parser(_grammar(language)).parse(content)


def find_all(root: Node, language: Language, kinds: str) -> list[Node]:
    """Nodes of these kinds, in the order of the text and outer ones first."""
    found = QueryCursor(_query(language, kinds)).captures(root).get("found", [])
    return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def span_of(node: Node) -> Span:
    (first, _), (last, column) = node.start_point, node.end_point
    return Span(first, last + 1 if column or last == first else last)


@cache
def is_block(kind: str) -> bool:
    """Whether such a node holds a list of statements."""
    return _BLOCK.fullmatch(kind) is not None


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment")


def is_docstring(node: Node) -> bool:
    """A string that stands as a statement, as Python's docstrings and "use strict" do."""
    return (
        node.type == "expression_statement"
        and node.named_child_count == 1
        and node.named_children[0].type in ("string", "concatenated_string")
    )


def is_string(node: Node) -> bool:
    return "string" in node.type or "heredoc" in node.type or node.type in ("text_block", "nowdoc")
