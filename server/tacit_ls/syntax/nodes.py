"""Small questions about tree-sitter's nodes. Nothing recurses: trees can be very deep."""

import importlib
import re
from collections.abc import Sequence
from functools import cache

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Query, QueryCursor, Range, Tree

from tacit_ls.limits import BRACKET_DEPTH, LINE_CHARACTERS
from tacit_ls.syntax.languages import Language
from tacit_ls.text.bounds import is_dense_data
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
        ranges.append(Range((part.start, 0), (part.end, 0), at, at + len(text)))
        at += len(text)
    parser = Parser(_grammar(language), included_ranges=ranges)
    return parser.parse(_without_dense_data(b"".join(texts.values())))


def parse_bytes(content: bytes, language: Language) -> Tree:
    return Parser(_grammar(language)).parse(_without_dense_data(content))


def _without_dense_data(content: bytes) -> bytes:
    """Spaces take its place, so that offsets stay as they are."""
    start = 0
    while len(content) - start > LINE_CHARACTERS:
        end = content.rfind(b"\n", start, start + LINE_CHARACTERS + 1)
        if end < 0:
            line_break = content.find(b"\n", start)
            end = line_break if line_break >= 0 else len(content)
            if is_dense_data(content[start:end].decode("utf-8", "replace")):
                content = b"".join((content[:start], b" " * (end - start), content[end:]))
        start = end + 1
    return content


def find_all(root: Node, language: Language, kinds: str) -> list[Node]:
    """Nodes of these kinds, in the order of the text and outer ones first.

    A query takes quadratic time over a deep tree, and over the loose brackets in an error.
    """
    cursor, wanted = QueryCursor(_query(language, kinds)), kinds.split()
    found, waiting = [], [(root, BRACKET_DEPTH)]
    while waiting:
        node, depth = waiting.pop()
        if node.has_error:
            if node.type in wanted:
                found.append(node)
            if depth:
                waiting += [(each, depth - 1) for each in reversed(node.named_children)]
        else:
            cursor.set_max_start_depth(depth)
            found += cursor.captures(node).get("found", [])
    return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))


def nodes_at(root: Node, row: int, column: int) -> list[Node]:
    """Innermost first. Found from the top, since tree-sitter starts there for each `parent`."""
    leaf = root.descendant_for_point_range((row, column), (row, column + 1))
    chain = [root] if leaf else []
    while leaf and chain[-1] != leaf and (child := chain[-1].child_with_descendant(leaf)):
        chain.append(child)
    return chain[::-1]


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
