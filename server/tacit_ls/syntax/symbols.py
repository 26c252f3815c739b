"""What a file defines and imports. Only the top of its tree is walked: no function is entered."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from tree_sitter import Node

from tacit_ls.syntax.definitions import body_of, name_of
from tacit_ls.syntax.languages import Language
from tacit_ls.syntax.links import EVERYTHING, Link, links_in
from tacit_ls.syntax.nodes import parse_bytes, text_of
from tacit_ls.text.document import Span

Role = Literal["function", "type", "value"]

# Nodes that only stand around definitions.
_SHELLS = frozenset(
    """decorated_definition expression_statement if_statement try_statement else_clause elif_clause
    except_clause block export_statement lexical_declaration variable_declaration statement_block
    ambient_declaration type_declaration const_declaration var_declaration var_spec_list
    template_declaration linkage_specification declaration_list preproc_if preproc_ifdef
    preproc_else preproc_elif import_list enum_body_declarations field_declaration_list
    namespace_definition namespace_declaration file_scoped_namespace_declaration compound_statement
    singleton_class body_statement companion_object class_body foreign_mod_item global_statement
    """.split()  # noqa: SIM905
)
_SIGNATURES = """function_signature method_signature abstract_method_signature method_elem
    function_signature_item preproc_function_def"""
_VALUES = """assignment assignment_expression variable_declarator public_field_definition pair
    field_definition property_signature const_spec var_spec const_item static_item preproc_def
    declaration field_declaration property_declaration enum_constant"""
_TYPES = "type_alias alias_declaration enum_declaration"
_PACKAGES = {
    "package_clause",
    "package_declaration",
    "package_header",
    "namespace_definition",
    "namespace_declaration",
    "file_scoped_namespace_declaration",
}
_LAST_NAME = re.compile(r"(?:([\w$]+)(?:\.prototype\.|\.|::))?(~?[\w$]+[?!]?)$")
_AT_THE_MARGIN = re.compile(rb"\n(?=[A-Za-z])")
_LONGEST_IMPORT = 20_000


class Symbol(NamedTuple):
    name: str
    owner: str
    """The type that it is a member of, if any."""
    role: Role
    start: int
    """The line with its name."""
    head_end: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def head(self) -> Span:
        return Span(self.start, self.head_end)

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    def moved(self, lines: int) -> "Symbol":
        name, owner, role, start, head_end, end = self
        return Symbol(name, owner, role, start + lines, head_end + lines, end + lines)


@dataclass(frozen=True, eq=False)
class Facts:
    package: str = ""
    symbols: tuple[Symbol, ...] = ()
    """In the order of the text."""
    links: tuple[Link, ...] = ()

    def named(self, name: str) -> list[Symbol]:
        return self._by_name.get(name, [])

    def starting_in(self, span: Span) -> tuple[Symbol, ...]:
        first, last = (bisect_left(self._starts, line) for line in (span.start, span.end))
        return self.symbols[first:last]

    def members(self, type: Symbol) -> list[Symbol]:
        return [each for each in self.starting_in(type.span) if each.owner == type.name]

    def links_to(self, alias: str) -> list[Link]:
        """With EVERYTHING, those that bring in all of a module."""
        return self._by_alias.get(alias, [])

    def around(self, line: int) -> list[Symbol]:
        """Outermost first."""
        return [each for each in self.symbols if each.start <= line < each.end]

    @cached_property
    def _by_alias(self) -> dict[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for link in self.links:
            found.setdefault(EVERYTHING if link.name == EVERYTHING else link.alias, []).append(link)
        return found

    @cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self.symbols]

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.name, []).append(symbol)
        return found


def read_facts(content: bytes, language: Language) -> Facts:
    """`content` is UTF-8, with no lone `\\r`."""
    root = parse_bytes(content, language).root_node
    facts = facts_in(root, language)
    if not root.has_error:
        return facts
    first_error = next((each.start_byte for each in (root, *root.children) if each.is_error), None)
    if first_error is None:
        return facts
    # One line that the grammar cannot read may hide all below it, so that is read in pieces.
    cuts = [0, *(each.start() + 1 for each in _AT_THE_MARGIN.finditer(content)), len(content)]
    symbols, line = {(each.start, each.name): each for each in facts.symbols}, 0
    for start, end in pairwise(cuts):
        if end > first_error:
            piece = facts_in(parse_bytes(content[start:end], language).root_node, language)
            for each in piece.symbols:
                symbols.setdefault((each.start + line, each.name), each.moved(line))
        line += content.count(b"\n", start, end)
    return replace(facts, symbols=tuple(symbols[key] for key in sorted(symbols)))


def facts_in(root: Node, language: Language) -> Facts:
    roles, imports = _roles(language), language.imports.split()
    package, symbols, links = "", list[Symbol](), list[Link]()
    waiting = [(each, "") for each in reversed(root.named_children)]
    while waiting:
        node, owner = waiting.pop()
        kind = node.type
        if kind in imports or (not owner and _may_import(node, language)):
            found = links_in(text_of(node)[:_LONGEST_IMPORT], language.family, node.start_point[0])
            links += found
            if kind in imports or any(each.module for each in found):
                continue
        if kind in _PACKAGES and not package:
            name = node.child_by_field_name("name") or next(reversed(node.named_children), None)
            package = text_of(name).replace("\\", ".")
        inner: Node | None = node
        if kind not in _SHELLS:
            role = roles.get(kind)
            symbol, inner = _read(node, role, owner) if role else (None, None)
            if symbol and symbol.name != "exports":
                symbols.append(symbol)
                owner = symbol.name
        if inner is not None:
            waiting += [(each, owner) for each in reversed(inner.named_children)]
    return Facts(package, tuple(symbols), tuple(links))


@cache
def _roles(language: Language) -> dict[str, Role]:
    rows: dict[Role, str] = {
        "value": _VALUES,
        "function": f"{language.functions} {_SIGNATURES}",
        "type": f"{language.containers} {language.types} {_TYPES}",
    }
    return {kind: role for role, kinds in rows.items() for kind in kinds.split()}


def _may_import(node: Node, language: Language) -> bool:
    """Where the grammar takes an import for an ordinary statement."""
    pattern = language.link_starts or language.import_calls
    if not pattern or node.parent is None or node.parent.parent is not None:
        return False
    return re.match(pattern.encode(), node.text or b"") is not None


def _read(node: Node, role: Role, owner: str) -> tuple[Symbol | None, Node | None]:
    """The Symbol, and the node that holds its members."""
    name = node.child_by_field_name("name")
    written = text_of(name) if name else _written_name(node, role)
    body = body_of(node) if role != "value" else None
    if not written.isidentifier():
        found = _LAST_NAME.search(re.sub(r"<.*>", "", written))
        if found is None or (node.type == "assignment" and found[1]):
            return None, None
        holder, written = found.groups()
        owner = "" if holder in ("exports", "module") else holder or owner
    if node.type.endswith("_specifier") and body is None:
        return None, None
    if role == "value":
        role, body = _what_it_holds(node)
    elif node.type == "type_spec":
        body = node.child_by_field_name("type")
    elif receiver := node.child_by_field_name("receiver"):
        owner = "".join(re.findall(r"(\w+)(?:\[.*\])?\s*\)$", text_of(receiver)))
    start, (last, column) = (name or node).start_point[0], node.end_point
    end = max(last + 1 if column else last, start + 1)
    if body is not None:
        head_end = max(_head_end(node, body), start + 1)
    else:
        head_end = end if role == "function" else start + 1
    members = body if role == "type" or (body and body.type == "object") else None
    return Symbol(written, owner, role, start, min(head_end, end), end), members


def _head_end(node: Node, body: Node) -> int:
    """A body in braces starts on the signature's last line, and an indented one below that."""
    is_indented = body.type in ("block", "body_statement") and body.end_byte == node.end_byte
    before = body.prev_sibling if is_indented else None
    starts_below = before is not None and before.type in (":", "comment")
    return body.start_point[0] if starts_below else body.start_point[0] + 1


def _written_name(node: Node, role: Role) -> str:
    if role != "value":
        is_default = node.parent is not None and node.parent.type == "export_statement"
        return name_of(node) or ("default" if is_default else "")
    for field in ("left", "property", "key"):
        if found := node.child_by_field_name(field):
            return text_of(found) if found.type not in ("string", "subscript") else ""
    if declarator := node.child_by_field_name("declarator"):
        return text_of(declarator.child_by_field_name("name")) or name_of(node)
    return next((text_of(each) for each in _declared(node)), "")


def _declared(node: Node) -> Iterator[Node]:
    """Kotlin's and C#'s grammars hold a property's name two or three nodes down."""
    for holder in (each for each in node.named_children if each.type == "variable_declaration"):
        for each in holder.named_children[::-1]:
            if name := each if each.type == "identifier" else each.child_by_field_name("name"):
                yield name


def _what_it_holds(node: Node) -> tuple[Role, Node | None]:
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    kind = value.type if value else ""
    if value and kind in ("arrow_function", "function_expression", "generator_function"):
        return "function", body_of(value)
    if value and kind == "class":
        return "type", body_of(value)
    declarator = node.child_by_field_name("declarator")
    if declarator and "(" in text_of(declarator).partition("=")[0]:
        return "function", None
    return "value", value if kind == "object" else None
