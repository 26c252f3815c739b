"""A parsed file or fragment."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from tree_sitter import Node

from tacit_ls.syntax.blocks import Block, blocks_of
from tacit_ls.syntax.definitions import Definition, find_definitions
from tacit_ls.syntax.languages import PYTHON, Language
from tacit_ls.syntax.nodes import (
    is_block,
    is_comment,
    is_docstring,
    is_string,
    nodes_at,
    parse,
    parse_parts,
    span_of,
    text_of,
)
from tacit_ls.syntax.roles import WordRole, role_of
from tacit_ls.syntax.symbols import Facts, facts_in
from tacit_ls.text.document import Span
from tacit_ls.text.indent import first_indent, indent_of, shift


class Outline:
    """Without a Language it is empty, and whatever uses it works by lines."""

    def __init__(
        self,
        lines: Sequence[str],
        language: Language | None,
        shell: tuple[str, str] | None = None,
        only: Sequence[Span] = (),
    ) -> None:
        """`shell` is a line to parse above `lines` and one below, which answers leave out.

        With `only`, the other lines are not parsed.
        """
        self.lines, self.language = lines, language
        self._shift = -1 if shell else 0
        self._in_class = bool(shell and shell[1])
        wrapped = [shell[0], *lines, shell[1]] if shell else lines
        self._root = None
        if language:
            tree = parse_parts(lines, only, language) if only else parse(wrapped, language)
            self._root = tree.root_node

    @classmethod
    def of_fragment(cls, lines: Sequence[str], language: Language | None) -> "Outline":
        """Code without its file: a method without its class, or PHP without its opening tag."""
        if language is None:
            return cls(lines, None)
        indent = first_indent(lines)
        lines = [shift(line, indent, "") for line in lines]
        has_prelude = any(line.startswith(language.prelude) for line in lines[:3])
        prelude = "" if has_prelude else language.prelude
        plain = cls(lines, language, (prelude, "") if prelude else None)
        if plain.errors and language.member_shell:
            opening, closing = language.member_shell
            member = cls(lines, language, (f"{prelude} {opening}", closing))
            if len(member.errors) < len(plain.errors):
                return member
        return plain

    @property
    def holds_members(self) -> bool:
        """Whether this fragment makes sense only inside a class."""
        return self._in_class

    @cached_property
    def definitions(self) -> list[Definition]:
        if self._root is None or self.language is None:
            return []
        found = find_definitions(self._root, self.language, self._shift)
        if self._in_class and found and found[0].name == "_":
            for member in found.pop(0).children:
                member.parent = None
        if self.language is PYTHON:
            for definition in found:
                self._take_comment_body(definition)
        return found

    @cached_property
    def facts(self) -> Facts:
        return facts_in(self._root, self.language) if self._root and self.language else Facts()

    @property
    def blocks(self) -> list[Block]:
        return blocks_of(self._top_nodes, self.language) if self.language else []

    @cached_property
    def top_level(self) -> list[Definition]:
        return [definition for definition in self.definitions if definition.parent is None]

    @cached_property
    def statements(self) -> list[Span]:
        """The outermost statements, comments left out."""
        if self._in_class and self._root and self.language:
            shell = find_definitions(self._root, self.language, self._shift)
            return list(shell[0].statements) if shell else []
        spans = [self._span(node) for node in self._top_nodes if not is_comment(node)]
        return [span for span in spans if span.start >= 0]

    @cached_property
    def imports(self) -> list[Span]:
        language = self.language
        if language is None:
            return []
        kinds = language.imports.split()
        pattern = re.compile(language.import_calls)
        return [
            self._span(node)
            for node in self._top_nodes
            if node.type in kinds
            or (language.import_calls and len(span_of(node)) < 30 and pattern.match(text_of(node)))
        ]

    @cached_property
    def header_end(self) -> int:
        """The first line below the licence, package name and whatever else precedes imports."""
        end = 0
        kinds = self.language.headers.split() if self.language else []
        attached = self.definitions[0].span if self.definitions else Span(0, 0)
        for node in self._top_nodes:
            span = self._span(node)
            is_guard = node.type == "identifier" or (
                node.type == "preproc_def" and node.child_by_field_name("value") is None
            )
            is_header = node.type in kinds and node.child_by_field_name("body") is None
            if is_header or is_docstring(node) or (is_guard and "preproc_call" in kinds):
                end = span.end
            elif not is_comment(node):
                break
            elif span.start not in attached:
                is_apart = not "".join(self.lines[span.end : span.end + 1]).strip()
                is_magic = re.match(r"#!|//!|#.*(?:coding[:=]|frozen_string)", text_of(node))
                end = span.end if is_apart or is_magic else end
        return end

    @cached_property
    def errors(self) -> list[int]:
        """The line of each syntax error."""
        lines = []
        waiting = [self._root] if self._root and self._root.has_error else []
        while waiting:
            node = waiting.pop()
            broken = [child for child in node.children if child.has_error]
            # A token that is missing and has no node of its own shows only in its parent.
            if node.is_error or not broken:
                lines.append(node.start_point[0] + self._shift)
            waiting += broken
        return sorted(lines)

    @cached_property
    def string_lines(self) -> list[Span]:
        """Lines whose indentation is part of a string's value. Docstrings do not count."""
        spans = []
        waiting = [self._root] if self._root else []
        while waiting:
            node = waiting.pop()
            span = self._span(node)
            if is_string(node) and node.type != "concatenated_string":
                spans.append(Span(span.start + 1, span.end))
            elif not is_docstring(node):
                waiting += [each for each in node.children if len(span_of(each)) > 1]
        return spans

    def around(self, span: Span) -> list[Definition]:
        """The definitions that hold all of `span`, outermost first."""
        return [
            definition
            for definition in self.definitions
            if definition.span.covers(span) and span.start in definition.span
        ]

    def within(self, span: Span) -> list[Definition]:
        """The outermost definitions that lie wholly inside `span`."""
        inside = [each for each in self.definitions if span.covers(each.code)]
        return [each for each in inside if not (each.parent and span.covers(each.parent.code))]

    def statements_at(self, line: int) -> list[Span]:
        """The statements that hold this line, innermost first."""
        if self._root is None or line >= len(self.lines):
            return []
        chain = nodes_at(self._root, line - self._shift, len(indent_of(self.lines[line])))
        return [
            self._span(node)
            for node, parent in pairwise(chain)
            if node.is_named and is_block(parent.type) and not is_block(node.type)
        ]

    def is_comment_at(self, line: int, before: str) -> bool:
        """Whether a comment that starts on this line holds what follows the text `before`."""
        row = line - self._shift
        return any(
            is_comment(each) and each.start_point[0] == row for each in self._at(line, before)
        )

    def role_at(self, line: int, before: str, after: str) -> WordRole:
        """Of the word between these two halves of a line."""
        return role_of(
            self._at(line, before), before, after, self.language.name if self.language else ""
        )

    def code_tokens(self) -> Iterator[str]:
        """The program without its comments, docstrings and layout."""
        waiting: list[Node | str] = [self._root] if self._root else []
        while waiting:
            node = waiting.pop()
            if isinstance(node, str):
                yield node
            elif is_comment(node) or (self.language is PYTHON and is_docstring(node)):
                continue
            elif node.child_count and not is_string(node):
                yield node.type
                waiting += [")", *reversed(node.children)]
            else:
                yield text_of(node)

    @cached_property
    def _top_nodes(self) -> list[Node]:
        """A header's include guard wraps its whole text, so we look inside it."""
        nodes = self._root.named_children if self._root else []
        code = [node for node in nodes if not is_comment(node)]
        if len(code) == 1 and code[0].type == "preproc_ifdef":
            return code[0].named_children
        return nodes

    def _take_comment_body(self, definition: Definition) -> None:
        """The grammar ends a Python function at its colon if its body is only a comment."""
        end, depth = definition.span.end, indent_of(self.lines[definition.head.start])
        while (
            end < len(self.lines) and indent_of(self.lines[end]) > depth and self.lines[end].strip()
        ):
            end += 1
        definition.span = Span(definition.span.start, end)
        definition.code = Span(definition.code.start, end)

    def _at(self, line: int, before: str) -> list[Node]:
        """Innermost first."""
        row, column = line - self._shift, len(before.encode("utf-8", "replace"))
        return nodes_at(self._root, row, column) if self._root else []

    def _span(self, node: Node) -> Span:
        return span_of(node).moved(self._shift)
