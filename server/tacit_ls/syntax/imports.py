"""A file's imports, one at a time, and the names that each gives it."""

import re
from collections.abc import Sequence

from tacit_ls.syntax.source import Source
from tacit_ls.text.likeness import words

_KEYWORDS = {"import", "as", "type", "const", "let", "var", "use", "pub", "self", "static"}
_RELATIVE = re.compile(r"^from \.|[\"']\.\.?/|require_relative|use (?:super|self)::")


def imports_of(source: Source) -> list[str]:
    statements = (each.of(source.lines) for each in source.outline.imports)
    return ["\n".join(each) for whole in statements for each in separately(whole, source)]


def separately(statement: Sequence[str], source: Source) -> list[list[str]]:
    """Go's one statement for many packages, as one for each."""
    if source.language_name != "go":
        return [list(statement)]
    specs = re.findall(r'(?:(?!import\b)\b\w+ |\. )?"[^"]+"', "\n".join(statement))
    return [[f"import {spec}"] for spec in specs]


def bound_by(statement: str) -> set[str]:
    """Empty where the statement does not tell, as with `#include` and `*`."""
    text = " ".join(statement.split())
    if alias := re.fullmatch(r"[^{,]* as (\w+)(?: from .*)?;?|import (\w+) \".*", text):
        return {alias[1] or alias[2]}
    listing = (
        re.match(r"from \S+ import (.*)", text)
        or re.match(r"(?:import|const|let|var)(.*?)(?: from |= ?require)", text)
        or re.search(r"\{(.*)\}", text)
    )
    if listing:
        return words([listing[1]]) - _KEYWORDS
    if text.startswith(("#", "using ", "require", "source", ". ")) or "*" in text:
        return set()
    names = re.findall(r"\w+", text)
    # Python's `import a.b` binds `a`. Everywhere else a path binds its last part.
    if re.fullmatch(r"import [a-z_.]+", text):
        return {*names[1:2], *names[-1:]}
    return {*names[-1:]}


def is_relative(statement: str) -> bool:
    return _RELATIVE.search(statement) is not None
