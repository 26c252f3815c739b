"""The definitions that some lines of code use."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tacit_ls.context.index.catalog import File
from tacit_ls.context.index.listing import folder_of
from tacit_ls.context.names.references import Chain, Reference, only_code, references
from tacit_ls.context.names.resolver import FOREIGN, Found, Resolver, Scope
from tacit_ls.context.test_layout import is_test_file
from tacit_ls.syntax.links import EVERYTHING, links_in
from tacit_ls.text.document import Span
from tacit_ls.text.terms import parts

_MOST_LINES = 400
_MOST_GUESSES = 24
_NEAR_CHARACTERS = 4000
_LOCAL_IMPORT = re.compile(
    r"^[ \t]+((?:from \S+ )?import (?:\([^)]*\)|.*)|use [^;]*;"
    r"|(?:const|let|var) .*(?:require|import)\(.*)",
    re.MULTILINE,
)
_BOUND = re.compile(r"(?<![\w$])([\w$]++)(?:, ?([\w$]+))? ?(?::?=(?!=)|:(?!:)| in\b| of\b)")
# Methods of the languages' own strings and collections.
_EVERYONES = frozenset(
    """add append apply bind call catch clear clone close concat contains copy count decode delete
    encode endswith entries equals error extend filter find foreach format get has includes index
    insert into is_empty isempty items iter join keys len length lock lower map match next open pop
    push put read reduce remove replace set size slice some sort split startswith string strip test
    then to_string tostring trim unlock unwrap update upper values write
    """.split()  # noqa: SIM905
)


class Use(NamedTuple):
    reference: Reference
    found: Found
    is_certain: bool
    """A method of an unknown object can only be guessed."""


def scope_at(file: File, line: int, to: int | None = None) -> Scope:
    around = file.facts.around(line)
    function = next((each for each in around if each.role == "function"), None)
    types = [each.name for each in around if each.role == "type"]
    if function and len(function.span) < _MOST_LINES:
        lines = function.span.of(file.lines)
    else:
        # The nearest declaration first: in a test's callback, or far down a long function.
        top = max(function.start if function else 0, line - _MOST_LINES * (4 if function else 1))
        head = function.head.of(file.lines) if function else []
        lines = [*head, *file.lines[line : to or line + 1], *reversed(file.lines[top:line])]
    text = "\n".join(lines)
    family = file.language.family
    may_import = function and any(each in text for each in ("import", "use ", "require("))
    statements = _LOCAL_IMPORT.findall(text) if may_import else []
    links = (link for each in statements for link in links_in(each, family))
    owner = function.owner if function and function.owner else "".join(types[-1:])
    return Scope(file, owner, text, tuple(links))


def references_in(file: File, span: Span) -> Iterator[tuple[Reference, Scope]]:
    """Each with its line in the file."""
    span = Span(span.start, min(span.end, span.start + _MOST_LINES))
    language, lines = file.language, span.of(file.lines)
    functions = [each for each in file.facts.starting_in(span) if each.role == "function"]
    edges = sorted({line for each in functions for line in (each.start, each.end)})
    scope = scope_at(file, span.start, min([*edges, span.end]))
    for each in references(only_code("\n".join(lines), language)):
        line = span.start + each.line
        if edges and line >= edges[0]:
            edges = [edge for edge in edges if edge > line]
            scope = scope_at(file, line, min([*edges, span.end]))
        yield Reference(each.chain, each.is_called, line), scope


def used_in(resolver: Resolver, file: File, span: Span, *, may_guess: bool = True) -> Iterator[Use]:
    guesses: dict[tuple[Chain, Scope], list[Found]] = {}
    variables: dict[Scope, set[str]] = {}
    for reference, scope in references_in(file, span):
        chain = reference.chain
        is_plain = len(chain) == 1 or not (may_guess or reference.is_called)
        if is_plain and not _may_be_defined(resolver, file, chain[0], scope):
            continue
        if scope not in variables:
            declared = _BOUND.findall(scope.code[:_NEAR_CHARACTERS])
            variables[scope] = {name for each in declared for name in each}
        found = resolver.meaning(chain, scope)
        if reference.is_called and len(chain) == 1 and chain[0] in variables[scope]:
            found = resolver.meaning(chain, Scope(file)) or found  # `size := size()`
        if isinstance(found, Found):
            is_local = len(chain) == 1 and chain[0] in variables[scope] and not reference.is_called
            if not (is_local and found.symbol.name == chain[0] and chain[0].islower()):
                yield Use(reference, found, is_certain=True)
        elif may_guess and found is None and reference.is_called and len(chain) > 1:
            if (chain, scope) not in guesses:
                guesses[chain, scope] = _guesses(resolver, reference, scope)
            yield from (Use(reference, each, is_certain=False) for each in guesses[chain, scope])


def named_in(resolver: Resolver, words: str, file: File | None) -> Iterator[Found]:
    """Names in a user's words: those in backticks, and those that no sentence would have."""
    for quoted, bare in re.findall(
        r"[`'\"]([\w.:]+)(?:\(\))?[`'\"]|(\w+(?:(?:\.|::)\w+)*\(?)", words[:2000]
    ):
        is_code = quoted or re.search(r"[a-z][A-Z]|\w[_(]|\w\.\w|^[A-Z]", bare)
        chain = tuple(re.findall(r"\w+", quoted or bare))
        if not is_code or not chain:
            continue
        starts_a_sentence = bare.isalpha() and bare.istitle() and words.startswith(bare)
        found = resolver.meaning(chain, Scope(file)) if file else None
        if isinstance(found, Found):
            yield found
        elif found is not FOREIGN and not starts_a_sentence:
            yield from islice(by_name(resolver, chain, file.name if file else ""), 1 if file else 2)


def by_name(resolver: Resolver, chain: Chain, near: str) -> list[Found]:
    """`parse`, `Cart.total` or `cart.total`, the nearest first."""
    holder = chain[-2] if len(chain) > 1 else None
    found = [
        each
        for each in resolver.named(chain[-1], near, None, within=holder)
        if holder is None
        or holder == each.symbol.owner
        or holder in re.split(r"[/.]", each.file.name)
    ]
    return sorted(found, key=lambda each: (each.symbol.role == "value", bool(each.symbol.owner)))


def _may_be_defined(resolver: Resolver, file: File, name: str, scope: Scope) -> bool:
    """Most words are keywords and local variables, which this tells without resolving them."""
    facts, catalog = file.facts, resolver.catalog
    if facts.links_to(name) or facts.named(name) or scope.links or name in ("Self", "super"):
        return True
    language = file.language
    shares_a_package = language.has_packages or language.name == "go"
    if language.needs_imports and not shares_a_package and not facts.links_to(EVERYTHING):
        return False
    return not catalog.index.is_ready or bool(catalog.defining(name))


def _guesses(resolver: Resolver, reference: Reference, scope: Scope) -> list[Found]:
    """Going by the object's name, by what else is done with it, and by what the file knows."""
    *_, holder, name = reference.chain
    file, family = scope.file, scope.file.language.family
    named = islice(resolver.named(name, file.name, family), _MOST_GUESSES)
    methods = {(each.file, each.symbol.owner): each for each in named if each.symbol.owner}
    if not methods:
        return []
    imported = {each.name for each in file.facts.links}
    hint = (parts(holder) or [holder])[-1]
    used = {*re.findall(rf"{re.escape(holder)}\??(?:\.|->)(\w+)", scope.code[:_NEAR_CHARACTERS])}

    def evidence(method: Found) -> int:
        owner, facts = method.symbol.owner, method.file.facts
        words = parts(owner)
        is_one_letter = len(hint) == 1  # As Go's `c` for a Cart.
        is_named_so = any(
            each.startswith(hint) for each in (words[-1:] if is_one_letter else words)
        )
        has_too = sum(
            any(each.owner == owner for each in facts.named(other)) for other in used - {name}
        )
        return (
            (2 if is_one_letter else 3) * is_named_so
            + 2 * min(has_too, 2)
            + 2 * (owner in scope.code[:_NEAR_CHARACTERS])
            + (owner in imported or method.file is file)
            + (family == "go" and folder_of(method.file.name) == folder_of(file.name))
            - 2 * (method.file is not file and is_test_file(method.file.name))
        )

    weighed = sorted(
        ((evidence(each), each) for each in methods.values()), key=lambda each: -each[0]
    )
    least = max(weighed[0][0] - 1, 0)
    if name.lower() in _EVERYONES:
        least = max(least, 2)
    elif len(methods) > 4:
        least = max(least, 1)
    return [each for weight, each in weighed[:3] if weight >= least]
