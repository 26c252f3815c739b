"""A Python function's body alone. That is a whole answer where the function has none yet."""

import ast
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile
from textwrap import dedent

from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span, join_lines, without_blank_edges
from tacit_ls.text.indent import first_indent, indent_of

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_PLACEHOLDER = re.compile(r"pass|\.\.\.|raise NotImplementedError(?:\(.*\))?")


def under_its_head(code: list[str], source: Source, span: Span) -> list[str]:
    """All of `span` if it ends in an unwritten function and `code` is a body. Otherwise `code`."""
    ours = source.outline.within(span) if source.language is PYTHON else []
    if not ours:
        return code
    above = source.lines[span.start : ours[-1].code.start]
    stub = without_blank_edges(source.lines[ours[-1].code.start : span.end])
    function = _function(stub)
    if function is None or re.search(rf"\bdef {function.name}\b", join_lines(code)):
        return code
    statements = [*dropwhile(_is_a_preamble, function.body)]
    first = function.body[0]
    is_unwritten = all(_PLACEHOLDER.fullmatch(ast.unparse(each)) for each in statements)
    if not is_unwritten or stub[first.lineno - 1].strip().startswith(("def ", "async ", ")")):
        return code
    head = stub[: statements[0].lineno - 1] if statements else stub
    for body in _layouts(without_blank_edges(code), indent_of(stub[first.lineno - 1])):
        written = _function([*head, *body], is_alone=False)
        if written and _gives_a_result(written):
            return [*above, *head, *body]
    return code


def _is_a_preamble(statement: ast.stmt) -> bool:
    """A docstring or an import."""
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return isinstance(statement.value.value, str)
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _layouts(code: list[str], indent: str) -> list[list[str]]:
    own = first_indent(code)
    moved = [
        indent + line.removeprefix(own) if line.strip() and line.startswith(own) else line
        for line in code
    ]
    # A reply without a fence may have lost the indentation of its first line alone.
    return [moved, [indent + line for line in code[:1]] + code[1:]]


def _function(lines: Sequence[str], *, is_alone: bool = True) -> _Function | None:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):
            first, *rest = ast.parse(dedent(join_lines(lines))).body
        if isinstance(first, _Function) and not (rest and is_alone):
            return first
    return None


def _gives_a_result(function: _Function) -> bool:
    """Without that, the code may as well be an example of calling it."""
    waiting: list[ast.AST] = [*function.body]
    while waiting:
        if isinstance(node := waiting.pop(), ast.Return | ast.Yield | ast.YieldFrom):
            return True
        if not isinstance(node, _Function):
            waiting += ast.iter_child_nodes(node)
    return False
