"""Moving the imports that head a reply to where the file keeps its own."""

import re
from collections.abc import Sequence

from tacit_ls.syntax.imports import separately
from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span, without_blank_edges
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.indent import first_indent
from tacit_ls.text.likeness import essence, words

Import = list[str]

_COMMENT = re.compile(r"\s(?:#|//).*")
_LISTING = re.compile(
    r"from \S+ import (.*)"
    r"|(?:import(?: type\b)?|const|let|var)\b(.*?)(?:\bfrom\s*[\"']|=\s*require\b)"
    r"|(?:pub )?use [\w:]*::(.*)"
)


def split_imports(
    code: Sequence[str], source: Source, span: Span
) -> tuple[list[Import], list[str]]:
    """The imports at the top of `code` that belong above `span`, and the rest of it."""
    ours = source.outline
    first_import_end = ours.imports[0].end if ours.imports else 0
    is_at_the_top = span.start <= max(ours.header_end, first_import_end - 1)
    if first_indent(code) or is_at_the_top or any(map(span.overlaps, ours.imports)):
        return [], list(code)
    theirs = Outline.of_fragment(code, source.language)
    above, original = set(essence(source.lines[: span.start])), set(essence(span.of(source.lines)))
    imports, end = [], 0
    for statement in theirs.statements:
        lines = statement.of(code)
        if statement.start < end or original.issuperset(essence(lines)):
            break
        if statement in theirs.imports and theirs.statements.count(statement) == 1:
            is_there = any(at < span.start for at in source.document.places_of(lines))
            if not is_there:
                imports.append(lines)
        elif statement.end > theirs.header_end:
            break
        elif lines[0].startswith(('"', "'")) and not above.issuperset(essence(lines)):
            break  # A docstring for the Target, unlike a package line, is not the file's header.
        end = statement.end
    rest = without_blank_edges(code[end:])
    return (imports, rest) if rest else ([], list(code))


def needed(imports: Sequence[Import], code: Sequence[str], source: Source) -> list[Import]:
    """Where imports work only through the names they bind, the others are a model's litter.

    That includes a name which the file has from elsewhere, and which this import would shadow.
    """
    if source.language_name not in ("python", "go"):
        return list(imports)
    present = [each.of(source.lines) for each in source.outline.imports]
    defined = {each.name for each in source.outline.top_level}

    def given_by(statement: Import) -> set[str]:
        return listed_names(statement) or words([" ".join(statement).partition("import ")[2]])

    def trimmed(statement: Import) -> Import:
        text = " ".join(statement)
        if re.search(r'\*|__future__|\b_ "|\. "', text):
            return statement
        taken = set(defined)
        if text.startswith("from "):
            for other in present:
                if _module(other) != _module(statement):
                    taken |= given_by(other)
        bound = given_by(statement)
        unwanted = bound - (words(code) - taken)
        return [] if unwanted == bound else _without_names(statement, unwanted)

    statements = (trimmed(each) for whole in imports for each in separately(whole, source))
    return [each for each in statements if each]


def import_edits(imports: Sequence[Import], source: Source, span: Span) -> tuple[LineEdit, ...]:
    """Edits above `span` that give the file whichever of these imports it lacks."""
    present = [each for each in source.outline.imports if each.end <= span.start]
    edits: dict[Span, list[str]] = {}
    for statement in [each for whole in imports for each in separately(whole, source)]:
        same_module = [
            each for each in present if _has_module(each.of(source.lines), statement, source)
        ]
        if source.language and source.language.family == "javascript":
            taken = _all_names(
                [each.of(source.lines) for each in present if each not in same_module]
            )
            if listed_names(statement) and listed_names(statement) <= taken:
                continue
            statement = _without_names(statement, taken)
        existing = {each: edits.get(each, each.of(source.lines)) for each in same_module}
        is_added = any(essence(statement)[0] in essence(lines) for lines in edits.values())
        if _covers([*existing.values()], statement) or (is_added and len(statement) == 1):
            continue
        poorer = [place for place, lines in existing.items() if _can_replace(statement, lines)]
        if poorer:
            edits[poorer[0]] = statement
        else:
            statement = _without_names(statement, _all_names([*existing.values()]))
            place, lines = _place_for(statement, present, source, span)
            edits.setdefault(place, []).extend(lines)
    return tuple(
        LineEdit(place, tuple(lines if present else _set_apart(lines, place.start, source)))
        for place, lines in sorted(edits.items())
    )


def listed_names(statement: Import) -> set[str]:
    """The names that it takes from its module, under their aliases. Empty if it lists none."""
    return {item.split()[-1] for item in _items(statement)} - {"*"}


def _all_names(statements: Sequence[Import]) -> set[str]:
    return {name for each in statements for name in listed_names(each)}


def _items(statement: Import) -> set[str]:
    """What it lists, each as it is written: `b`, `b as c` or `*`."""
    listing = _LISTING.match(" ".join(_COMMENT.sub("", line).strip() for line in statement))
    if listing is None:
        return set()
    items = re.split(r"[,;{}()\\]", listing[1] or listing[2] or listing[3] or "")
    return {" ".join(each.split()) for each in items if each.strip()}


def _covers(statements: Sequence[Import], other: Import) -> bool:
    """Whether `other` adds nothing to these statements of the same module.

    Words alone cannot tell, since a name may be its module's too: `from datetime import datetime`.
    """
    all_words = {word for each in statements for word in words(each)}
    all_items = {item for each in statements for item in _items(each)}
    return bool(statements) and words(other) <= all_words and _items(other) <= all_items


def _module(statement: Import) -> str:
    text = " ".join(statement)
    if found := re.match(r"from (\S+)", text) or re.search(r"[\"'<]([^\"'>]+)[\"'>]", text):
        return found[1]
    # Rust's `use a::b` and `use a::{b, c}` both take from `a`.
    return re.sub(r"\s|;|#.*|//.*|::(?:\{.*|\w+;)", "", text)


def _has_module(existing: Import, statement: Import, source: Source) -> bool:
    return any(_module(each) == _module(statement) for each in separately(existing, source))


def _can_replace(new: Import, old: Import) -> bool:
    """Whether `new` gives all that `old` does, with the same meaning."""
    if not _covers([new], old):
        return False
    if new[0].startswith("from "):
        return True
    if "{" not in "".join(new):
        return False
    # In JavaScript, a default import or `type` stands before the braces.
    was, now = (words(re.split(r"\{| from |=|::", " ".join(each))[:1]) for each in (old, new))
    return was <= now and "type" not in now - was


def _without_names(statement: Import, bound: set[str]) -> Import:
    """Binding a name twice is an error in JavaScript and Rust, and a lint in Python."""
    listing = re.fullmatch(r"(.*\{ ?|from \S+ import )([\w, ]+?)( ?\}.*|)", statement[0])
    if listing is None or len(statement) > 1:
        return statement
    names = [name.strip() for name in listing[2].split(",")]
    new = [name for name in names if name and name not in bound]
    if new:
        return [listing[1] + ", ".join(new) + listing[3]]
    # Of `import a, { b } from "m"`, the default import is left.
    return [re.sub(r"^(import \w+), ?\{.*?\}", r"\1", statement[0])]


def _place_for(
    statement: Import, present: list[Span], source: Source, span: Span
) -> tuple[Span, Import]:
    line = min(source.outline.header_end, span.start)
    if present and "__future__" not in statement[0]:
        # Only the first run of imports: one further down may depend on the code before it.
        last = present[0]
        for each in present[1:]:
            if any(Span(last.end, each.start).covers(s) for s in source.outline.statements):
                break
            last = each
        if source.language_name == "go" and source.lines[last.end - 1].strip() == ")":
            return Span(last.end - 1, last.end - 1), ["\t" + statement[0].removeprefix("import ")]
        line = last.end
    return Span(line, line), statement


def _set_apart(lines: list[str], at: int, source: Source) -> list[str]:
    """Blank lines around a file's first imports."""
    gap_above = [""] if at else []
    gap_below = [""] if source.document.line(at).strip() else []
    if (
        gap_below
        and source.language is PYTHON
        and any(each.span.start == at for each in source.outline.top_level)
    ):
        gap_below.append("")
    return [*gap_above, *lines, *gap_below]
