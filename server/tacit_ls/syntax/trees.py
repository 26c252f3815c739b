"""Code as a tree of what it means, so that two pieces can be compared whatever their layout.

Comments, commas, semicolons and grouping parentheses are no Branches, and nor is a wrapper around
a single node. Branches are made when they are asked for, because most of a file is never looked at.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from tree_sitter import Node

from tacit_ls.syntax.languages import PYTHON, Language
from tacit_ls.syntax.nodes import is_block, is_comment, is_string, parse
from tacit_ls.text.document import Span, join_lines
from tacit_ls.text.indent import first_indent, indent_of

STATEMENTS = "statements"
"""The kind of a few neighbouring statements, taken as one."""

# Anything deeper is one leaf, so that those who walk a tree may recurse.
_DEEPEST = 60
_ATOM = re.compile(r"regex|char(?:acter)?_literal|jsx_text|variable_name|simple_expansion")
_CALL = re.compile(r".*(?:call|invocation).*|command|(?:new|object_creation)_expression")
_GENERIC = re.compile(r"generic_(?:type|name)|template_type")
_ARGUMENTS = re.compile(r"\w*argument(?:s|_list)|token_tree|type_parameter")
_CONSTANTS = {"true", "false", "none", "null", "nil", "nullptr", "undefined"}
_GROUPS = {"parenthesized_expression", "parenthesized_statements", "parenthesized_type"}
_NEEDS_PARENTHESES = {"if", "elseif", "while", "switch", "with", "synchronized"}
# The grammar sees only flat tokens in a Rust macro, but most take arguments as a function does.
_MACRO_BANG = re.compile(r"(?<=\w)!(?=\()")


class Tree:
    """Whole statements or definitions, with or without the rest of their file."""

    def __init__(self, lines: Sequence[str], language: Language, shell: tuple[str, str]) -> None:
        self.language, self.shell = language, shell
        self.text = join_lines([shell[0], *lines, shell[1]])
        wrapped = self.text.split("\n")[:-1]
        self._starts = [0, *accumulate(len(line) + 1 for line in wrapped)]
        root = None
        if language.name == "rust":
            root = parse([_MACRO_BANG.sub("_", line) for line in wrapped], language).root_node
        if root is None or root.has_error:
            root = parse(wrapped, language).root_node
        self._root = root
        self.has_errors = root.has_error

    @classmethod
    def of(cls, lines: Sequence[str], language: Language) -> "Tree":
        """In the first shell that it parses in, or else bare."""
        trees = []
        for shell in shells_for(lines, language):
            trees.append(cls(lines, language, shell))
            if not trees[-1].has_errors:
                return trees[-1]
        return trees[0]

    @cached_property
    def root(self) -> "Branch":
        return Branch(self, self._root, None)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")[1:-2]

    def replaced(self, start: int, end: int, text: str) -> "Tree":
        lines = (self.text[:start] + text + self.text[end:]).split("\n")[1:-2]
        return Tree(lines, self.language, self.shell)

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 2

    def indent_at(self, offset: int) -> str:
        return indent_of(self.text[self._starts[self.line_at(offset) + 1] : offset + 1])

    def at(self, start: int, end: int) -> "Branch | None":
        """What spans exactly these characters, with or without its parentheses."""
        branch = self.root
        while (start, end) not in ((branch.start, branch.end), branch.outer) or branch.is_list:
            inside = [
                each for each in branch.children if each.outer[0] < end and start < each.outer[1]
            ]
            if len(inside) != 1:
                is_exact = inside and (inside[0].outer[0], inside[-1].outer[1]) == (start, end)
                return Statements(inside) if is_exact and branch.is_block else None
            [branch] = inside
        return branch

    def comments(self, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
        found, waiting = [], [self._root]
        end = len(self.text) if end is None else end
        while waiting:
            node = waiting.pop()
            first, last = self.offsets(node)
            if first < end and start < last:
                if is_comment(node):
                    found.append((first, last))
                else:
                    waiting += node.named_children
        return sorted(found)

    def offsets(self, node: Node) -> tuple[int, int]:
        if self._characters is None:
            return node.start_byte, node.end_byte
        return self._characters[node.start_byte], self._characters[node.end_byte]

    @cached_property
    def _characters(self) -> list[int] | None:
        """The character that each byte belongs to."""
        if self.text.isascii():
            return None
        sizes = (len(each.encode("utf-8", "replace")) for each in self.text + " ")
        return [number for number, size in enumerate(sizes) for _ in range(size)]


def shells_for(lines: Sequence[str], language: Language) -> list[tuple[str, str]]:
    if language is PYTHON:
        return [("if _:" if first_indent(lines) else "", "")]
    has_prelude = any(line.startswith(language.prelude) for line in lines[:3])
    prelude = "" if has_prelude else language.prelude
    inner = filter(None, (language.body_shell, language.member_shell))
    return [(prelude, ""), *((f"{prelude} {opening}", closing) for opening, closing in inner)]


class Branch:
    def __init__(self, tree: Tree, node: Node, parent: "Branch | None", field: str = "") -> None:
        self.tree, self.parent, self.field = tree, parent, field
        self.depth: int = parent.depth + 1 if parent else 0
        self.outer = tree.offsets(node)
        """With the parentheses around it."""
        self.is_type = field in ("type", "returns")
        while True:
            self.is_type |= "type" in node.type
            if parent is None or (inner := _only_content(node, tree.language)) is None:
                break
            node = inner
        self._node = node
        # Python's grammar has two names for `a | b` in an annotation, by what `a` is.
        is_a_union = tree.language is PYTHON and node.type == "union_type"
        self.kind = "binary_operator" if is_a_union else node.type
        self.start, self.end = tree.offsets(node)

    @property
    def text(self) -> str:
        return self.tree.text[self.start : self.end]

    @property
    def lines(self) -> Span:
        return Span(self.tree.line_at(self.start), self.tree.line_at(self.end - 1) + 1)

    @cached_property
    def children(self) -> list["Branch"]:
        node = self._node
        is_atom = is_string(node) or _ATOM.fullmatch(self.kind) or self.depth > _DEEPEST
        if is_atom or not node.is_named or (self.is_keyword and not self.is_block):
            return []
        found = []
        for number, child in enumerate(node.children):
            # Go puts a block's statements in a list of their own.
            for each in child.children if child.type == "statement_list" else [child]:
                if not is_comment(each) and each.type not in (",", ";", "\n", "line_continuation"):
                    found.append(
                        Branch(self.tree, each, self, node.field_name_for_child(number) or "")
                    )
        return found

    @cached_property
    def key(self) -> str:
        """The same for all code that means the same."""
        if self.children:
            return key_of(self.kind, [child.key for child in self.children])
        if self.is_token:
            return " ".join(self.text.split())
        return self.text.replace("'", '"') if self.is_string else self.text

    @property
    def is_block(self) -> bool:
        return is_block(self.kind) and self._node.is_named

    @property
    def is_string(self) -> bool:
        return self._node.is_named and is_string(self._node)

    @property
    def is_token(self) -> bool:
        """An operator, a bracket or a word of the grammar."""
        return not self._node.is_named or self.kind in ("optional_chain", "test_operator")

    @property
    def is_keyword(self) -> bool:
        """A word of the grammar that stands by itself, such as `pass` or `any`."""
        node = self._node
        return node.child_count == 1 and not node.named_child_count

    @property
    def is_literal(self) -> bool:
        if self.children or self.is_token:
            return False
        return (
            self.is_string
            or self.text.lower() in _CONSTANTS
            or bool(re.match(r"[-.]?\d|['/:]", self.text))
        )

    @property
    def is_name(self) -> bool:
        return not (self.children or self.is_token or self.is_literal)

    @property
    def is_arguments(self) -> bool:
        return _ARGUMENTS.fullmatch(self.kind) is not None

    @property
    def is_list(self) -> bool:
        """These stay Branches even with one item and no brackets."""
        return self.is_block or self.is_arguments

    @property
    def is_dotted(self) -> bool:
        return any(each.is_token and each.text in (".", "?.", "::", "->") for each in self.children)

    @cached_property
    def head(self) -> list["Branch"]:
        """Of a call or a generic type, all that stands before its arguments."""
        if not self.children or not (_CALL.fullmatch(self.kind) or _GENERIC.fullmatch(self.kind)):
            return []
        if self.kind == "command":
            return [each for each in self.children if each.field == "name"]
        ends = (
            number
            for number, each in enumerate(self.children)
            if each.is_arguments or each.field in ("arguments", "block") or "lambda" in each.kind
        )
        return self.children[: next(ends, len(self.children))]

    @property
    def callee(self) -> "Branch | None":
        return next((each for each in reversed(self.head) if not each.is_token), None)

    @property
    def is_callee(self) -> bool:
        """Whether this is what a call names, or the last part of that."""
        parent = self.parent
        if parent is None:
            return False
        return parent.callee is self or (
            parent.is_dotted
            and not parent.head
            and parent.children[-1] is self
            and parent.is_callee
        )

    def walk(self, within: Span | None = None) -> Iterator["Branch"]:
        """Outer ones first. With `within`, only those that touch these lines."""
        waiting = [self]
        while waiting:
            branch = waiting.pop()
            if within is None or branch.lines.overlaps(within):
                yield branch
                waiting += reversed(branch.children)

    def leaves(self) -> Iterator["Branch"]:
        return (each for each in self.walk() if not each.children)

    def ancestors(self) -> Iterator["Branch"]:
        branch = self.parent
        while branch is not None:
            yield branch
            branch = branch.parent


class Statements(Branch):
    def __init__(self, statements: Sequence[Branch]) -> None:
        first = statements[0]
        assert first.parent is not None
        super().__init__(first.tree, first.parent._node, None)
        self.parent, self.kind, self.children = first.parent, STATEMENTS, list(statements)
        self.start, self.end = self.outer = first.outer[0], statements[-1].outer[1]


def key_of(kind: str, children: Sequence[str]) -> str:
    return f"{kind}\x02{chr(0x1F).join(children)}\x03"


def _only_content(node: Node, language: Language) -> Node | None:
    if node.named_child_count != 1 or is_block(node.type) or is_string(node):
        return None
    inner = node.named_children[0]
    if node.type in _GROUPS:
        before = node.prev_sibling
        is_required = before is not None and before.type in _NEEDS_PARENTHESES
        return None if is_required and not language.bare_conditions else inner
    is_wrapper = node.child_count == 1 and not _ARGUMENTS.fullmatch(node.type)
    return inner if is_wrapper and not is_comment(inner) else None
