"""The functions, classes and types that a tree defines."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from tree_sitter import Node

from tacit_ls.syntax.languages import PYTHON, Language
from tacit_ls.syntax.nodes import find_all, is_comment, is_docstring, span_of, text_of
from tacit_ls.text.document import Span

# Nodes that belong to the definition inside them, such as `export` or `const name =`.
_WRAPPERS = {
    "decorated_definition",
    "export_statement",
    "expression_statement",
    "lexical_declaration",
    "template_declaration",
    "type_declaration",
    "variable_declaration",
}
DECORATORS = {"attribute_item", "decorator"}
_ANONYMOUS = {"arrow_function", "function_expression"}
_NAME_FIELDS = {
    "assignment_expression": "left",
    "field_definition": "property",
    "pair": "key",
    "public_field_definition": "name",
    "variable_declarator": "name",
}


class Kind(StrEnum):
    FUNCTION = "function"
    CONTAINER = "container"
    TYPE = "type"


@dataclass(eq=False)
class Definition:
    name: str
    kind: Kind
    key: str
    """Tells it from its siblings: the name, with the receiver, trait or role if it has one."""
    parameters: str
    span: Span
    """Its lines, with decorators and the comment above."""
    code: Span
    """Its lines, with decorators but without that comment."""
    head: Span
    """The signature, from the line with the name."""
    doc: Span | None
    is_typed: bool
    statements: tuple[Span, ...]
    """What a container's body holds, one span for each member."""
    parent: "Definition | None" = field(default=None, repr=False)
    children: list["Definition"] = field(default_factory=list, repr=False)

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, self.key) if self.parent else (self.key,)


def find_definitions(root: Node, language: Language, shift: int) -> list[Definition]:
    """In the order of the text. `shift` is added to every line number."""
    names = (language.functions, language.containers, language.types)
    kinds = {name: kind for kind, row in zip(Kind, names, strict=True) for name in row.split()}
    found: list[Definition] = []
    around: list[tuple[int, Definition]] = []
    for node in find_all(root, language, " ".join(kinds)):
        definition = _read(node, kinds[node.type], language, shift)
        if definition is None:
            continue
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        if around:
            definition.parent = around[-1][1]
            definition.parent.children.append(definition)
        around.append((node.end_byte, definition))
        found.append(definition)
    return found


def _read(node: Node, kind: Kind, language: Language, shift: int) -> Definition | None:
    named = node.parent if node.type in _ANONYMOUS else node
    name, body = name_of(node), body_of(node)
    # `struct point p;` only mentions the type.
    if named is None or not name or (node.type.endswith("_specifier") and body is None):
        return None
    whole = named
    while whole.parent and whole.parent.type in _WRAPPERS and not _is_group(whole.parent):
        whole = whole.parent
    code_start, start = _lines_above(whole)
    end = span_of(whole).end
    name_line = (named.child_by_field_name("name") or named).start_point[0]
    doc = Span(start, code_start) if start < code_start else None
    if language is PYTHON:
        first = body.named_children[0] if body and body.named_child_count else None
        doc = span_of(first) if first and is_docstring(first) else None
    members = body.named_children if body and kind is Kind.CONTAINER else []
    parameters = _parameters_of(node)
    return Definition(
        name=name,
        kind=kind,
        key=_role_of(node, whole) + name,
        parameters=re.sub(r"\s", "", text_of(parameters)),
        span=Span(start, end).moved(shift),
        code=Span(code_start, end).moved(shift),
        head=Span(name_line, max(_head_end(node, body), name_line + 1)).moved(shift),
        doc=doc and doc.moved(shift),
        is_typed=_is_typed(node, parameters),
        statements=tuple(span_of(each).moved(shift) for each in members if not is_comment(each)),
    )


def _is_group(wrapper: Node) -> bool:
    """`type ( A int; B int )` and `const a = ..., b = ...` belong to neither definition."""
    is_declaration = wrapper.type.endswith("_declaration") and "template" not in wrapper.type
    return is_declaration and wrapper.named_child_count > 1


def name_of(node: Node) -> str:
    if node.type in _ANONYMOUS:
        holder = node.parent
        if holder is None or holder.type not in _NAME_FIELDS:
            return ""
        return text_of(holder.child_by_field_name(_NAME_FIELDS[holder.type]))
    if node.type == "impl_item":
        return text_of(node.child_by_field_name("type"))
    if name := node.child_by_field_name("name"):
        return text_of(name)
    if declarators := _declarators(node):
        return text_of(declarators[-1])
    return "companion" if node.type == "companion_object" else ""


def _declarators(node: Node) -> list[Node]:
    """C wraps a name in one node for each `*`, `&` and parameter list."""
    chain = []
    inner = node.child_by_field_name("declarator")
    while inner is not None:
        chain.append(inner)
        is_shell = inner.type in ("reference_declarator", "parenthesized_declarator")
        inner = inner.named_children[-1] if is_shell else inner.child_by_field_name("declarator")
    return chain


def _role_of(node: Node, whole: Node) -> str:
    if node.type == "impl_item":
        return f"impl {text_of(node.child_by_field_name('trait'))} for "
    if node.type == "singleton_method":
        return "self."
    if receiver := node.child_by_field_name("receiver"):
        types = [text_of(each.child_by_field_name("type")) for each in receiver.named_children]
        return "".join(types).lstrip("*") + "."
    accessors = [each.type for each in node.children if each.type in ("get", "set")]
    decorators = " ".join(text_of(each) for each in whole.children if each.type == "decorator")
    accessors += re.findall(r"\.(setter|deleter|register\S*)|@\S*(overload)\b", decorators)[:1]
    return "".join(f"{''.join(accessor)} " for accessor in accessors)


def body_of(node: Node) -> Node | None:
    unlabelled = (each for each in node.named_children if each.type.endswith("_body"))
    return node.child_by_field_name("body") or next(unlabelled, None)


def _parameters_of(node: Node) -> Node | None:
    for holder in (node, *_declarators(node)):
        if found := holder.child_by_field_name("parameters"):
            return found
    return next((each for each in node.named_children if "parameter" in each.type), None) or (
        node.child_by_field_name("parameter")
    )


def _head_end(node: Node, body: Node | None) -> int:
    if body is None:
        return node.start_point[0] + 1
    before = body.prev_sibling
    while before and is_comment(before):
        before = before.prev_sibling
    opens_with_brace = body.child_count and body.children[0].type == "{"
    return (body.start_point[0] if opens_with_brace or not before else before.end_point[0]) + 1


def _lines_above(whole: Node) -> tuple[int, int]:
    """The first line of its decorators, and the first of the comment above those."""
    code_start = start = whole.start_point[0]
    above = _before(whole)
    while above and span_of(above).end == start and not _shares_a_line(above):
        is_file_header = text_of(above).startswith(("#!", "//!"))
        if is_file_header or not (is_comment(above) or above.type in DECORATORS):
            break
        start = above.start_point[0]
        if not is_comment(above):
            code_start = start
        above = _before(above)
    return code_start, start


def _before(node: Node) -> Node | None:
    # Without braces, a comment above a body's first member is parsed as outside that body.
    return node.prev_sibling or (node.parent.prev_sibling if node.parent else None)


def _shares_a_line(node: Node) -> bool:
    before = node.prev_sibling
    return before is not None and span_of(before).end > node.start_point[0]


def _is_typed(node: Node, parameters: Node | None) -> bool:
    is_constructor = text_of(node.child_by_field_name("name")) in ("constructor", "__construct")
    if not is_constructor and node.child_by_field_name("return_type") is None:
        return False
    return all(
        each.child_by_field_name("type") or text_of(each) in ("self", "cls", "*", "/")
        for each in (parameters.named_children if parameters else [])
        if not is_comment(each)
    )
