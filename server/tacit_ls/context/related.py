"""What else in the workspace bears on a Target, the most telling first."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.listing import distance, folder_of, stem_of
from tacit_ls.context.index.record import key_of
from tacit_ls.context.names.modules import Module
from tacit_ls.context.names.resolver import Found, Resolver, Scope
from tacit_ls.context.passages import Passage, definition
from tacit_ls.context.target import Target
from tacit_ls.context.test_layout import is_test_file
from tacit_ls.context.uses import Use, named_in, references_in, used_in
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.links import Link
from tacit_ls.syntax.symbols import Symbol
from tacit_ls.text.document import Span

_LINES_AROUND = 15
_MOST_DEFINITIONS = 40
_MOST_AROUND = 12
_SHORT_FILE = 400
_MOST_REACH = 60
_STEP_LINES = 8
_MOST_CALLERS = 2
_MOST_MODULES = 3
_FILES_TRIED = 4
_CALLS_TRIED = 3
_TEST_LINES = 20
_TEST_STEMS = ("test_{}", "{}_test", "{}.test", "{}.spec", "{}Test", "{}Tests", "{}_spec")


def needed(resolver: Resolver, file: File, target: Target, words: str) -> Iterator[Passage]:
    """The definitions that the Target uses, and that the user's or the editor's `words` name."""
    span, cursor = _in_reach(target), target.cursor

    def rank(use: Use) -> tuple[bool, int, bool]:
        """In steps, so that moving the cursor a little does not change the prompt."""
        line = use.reference.line
        steps = 0 if cursor is None else abs(line // _STEP_LINES - cursor // _STEP_LINES)
        return not use.reference.is_called, steps, not use.is_certain

    reasons = dict.fromkeys(named_in(resolver, words, file), "the request names")
    for use in sorted(used_in(resolver, file, span), key=rank):
        reasons.setdefault(use.found, f"line {use.reference.line + 1} {_verb(use)}")
    for found, reason in islice(reasons.items(), _MOST_DEFINITIONS):
        if found.file is not file or not found.symbol.span.overlaps(span):
            yield definition(found, f"defines {found.symbol.title}, which {reason}")


def neighbourhood(file: File, target: Target) -> tuple[object, ...]:
    """All that `helpful` depends on in this file, which typing in the Target does not change."""
    subject = _subject(file, target.span)
    beside = ("\n".join(each.of(file.lines)) for each in _beside(file, target))
    imports = [(each.module, each.name, each.alias) for each in file.facts.links]
    return file.name, subject and subject.title, imports, *beside


def helpful(resolver: Resolver, file: File, target: Target) -> Iterator[Passage]:
    """What is in other files, and less telling: names used nearby, callers, and a test."""
    reasons: dict[Found, str] = {}
    for holder in (each for each in file.facts.around(target.span.start) if each.role == "type"):
        reasons |= dict.fromkeys(resolver.bases(Found(file, holder)), f"is a base of {holder.name}")
    for span in _beside(file, target):
        for use in used_in(resolver, file, span, may_guess=False):
            reasons.setdefault(use.found, "is used nearby")
    # What is imported and not used yet is what is about to be written.
    for link in _named_imports(file):
        if file.document.text.count(link.alias) == 1:
            meant = resolver.meaning((link.alias,), Scope(file))
            if isinstance(meant, Found):
                reasons[meant] = "is imported and not used yet"
    for found in islice((each for each in reasons if each.file is not file), _MOST_AROUND):
        why = f"defines {found.symbol.title}, which {reasons[found]}"
        yield definition(found, why, is_essential=False)
    if subject := _subject(file, target.span):
        yield from _callers(resolver, Found(file, subject))
        yield from _test(resolver.catalog, file, subject)
    yield from islice(_imported_modules(resolver, file), _MOST_MODULES)


def _verb(use: Use) -> str:
    if not use.is_certain:
        return "may call"
    return "calls" if use.reference.is_called else "uses"


def _named_imports(file: File) -> list[Link]:
    """Only of a short file: those of a long one say little about any one place in it."""
    if len(file.lines) >= _SHORT_FILE:
        return []
    return [each for each in file.facts.links[:_MOST_DEFINITIONS] if each.alias]


def _imported_modules(resolver: Resolver, file: File) -> Iterator[Passage]:
    """What could follow `cart.`, after `import cart`."""
    for link in _named_imports(file):
        meant = resolver.meaning((link.alias,), Scope(file))
        if not isinstance(meant, Module) or len(meant.files) != 1:
            continue
        if other := resolver.catalog.file(meant.files[0]):
            top = (each for each in other.facts.symbols if not each.owner)
            heads = [each.start for each in top if not each.name.startswith("_")][:_MOST_AROUND]
            yield Passage(
                other.name, other.document, "is imported", heads[:1], heads, is_essential=False
            )


def _in_reach(target: Target) -> Span:
    span, cursor = target.span, target.cursor
    if cursor is None or len(span) <= 2 * _MOST_REACH:
        return span
    middle = cursor - cursor % _STEP_LINES
    return Span(max(span.start, middle - _MOST_REACH), min(span.end, middle + _MOST_REACH))


def _subject(file: File, span: Span) -> Symbol | None:
    around = (each for each in file.facts.around(span.start) if each.role == "function")
    inside = (each for each in file.facts.starting_in(span) if each.role != "value")
    return next(chain(around, inside), None)


def _beside(file: File, target: Target) -> tuple[Span, Span]:
    """For part of a function, the rest of that says more than its neighbours do."""
    span = _in_reach(target)
    around = (each.span for each in file.facts.around(span.start) if each.role == "function")
    start, end = max(span.start - _LINES_AROUND, 0), span.end + _LINES_AROUND
    if (function := next(around, None)) and not span.covers(function):
        start, end = max(function.start, start - _LINES_AROUND), min(function.end, end)
    return Span(min(start, span.start), span.start), Span(span.end, max(end, span.end))


def _callers(resolver: Resolver, subject: Found) -> Iterator[Passage]:
    catalog, symbol, own = resolver.catalog, subject.symbol, subject.file
    calls = (_call_in(resolver, each, subject) for each in _may_call(catalog, own, symbol))
    for file, line in islice(filter(None, calls), _MOST_CALLERS):
        heads = [each.start for each in file.facts.around(line)]
        more = [line + step for step in (1, -1, 2, -2, 3)]
        why = f"calls {symbol.title}"
        yield Passage(
            file.name, file.document, why, [*heads, line], more, is_essential=False, line=line
        )


def _may_call(catalog: Catalog, own: File, symbol: Symbol) -> list[File]:
    if symbol.name.startswith("__") or symbol.name in ("main", "init", "constructor", "default"):
        return []
    records, folder = catalog.index.records, folder_of(own.name)
    signs = [
        key_of(each)
        for each in (symbol.owner, stem_of(own.name), folder.rpartition("/")[2])
        if each
    ]

    def may_know_it(name: str) -> bool:
        record = records.get(name)
        return record is None or folder_of(name) == folder or any(map(record.mentions, signs))

    def imports_it(name: str) -> bool:
        record = records.get(name)
        return record is not None and stem_of(own.name) in record.imported.split()

    names = [
        each for each in catalog.mentioning(symbol.name) if each != own.name and may_know_it(each)
    ]
    # Of many namesakes' callers, those that import this very module are the likeliest.
    names.sort(key=lambda each: (not imports_it(each), distance(own.name, each)))
    wanted = (each for each in names if not is_test_file(each) and _is_kin(each, own))
    return [*filter(None, map(catalog.file, islice(wanted, _FILES_TRIED)))]


def _call_in(resolver: Resolver, file: File, subject: Found) -> tuple[File, int] | None:
    name, document = subject.symbol.name, file.document
    spellings = {name, *(each.alias for each in file.facts.links if each.name == name)}
    calls = re.finditer("|".join(rf"{re.escape(each)}[(<{{]" for each in spellings), document.text)
    for call in islice(calls, _CALLS_TRIED):
        line = file.line_at(call.start())
        for reference, scope in references_in(file, Span(line, line + 1)):
            if (
                reference.chain[-1] in spellings
                and resolver.meaning(reference.chain, scope) == subject
            ):
                return file, line
    return None


def _test(catalog: Catalog, own: File, subject: Symbol) -> Iterator[Passage]:
    file, name = _test_file(catalog, own), re.escape(subject.name)
    # The name comes before the look behind, so that the search can skip to it.
    call = re.search(rf"{name}(?<!\w{name})[(<{{]", file.document.text) if file else None
    if file is None or call is None:
        return
    line = file.line_at(call.start())
    holders = file.facts.around(line)
    span = holders[-1].span if holders else Span(line - 2, line + 6)
    core = [*(each.start for each in holders), line]
    rest = range(max(span.start, line - _TEST_LINES // 2), span.end)[:_TEST_LINES]
    why = f"tests {subject.title}"
    yield Passage(file.name, file.document, why, core, rest, is_essential=False, line=line)


def _test_file(catalog: Catalog, own: File) -> File | None:
    """Of those that are named after this one, the one that shares the most folders with it."""
    stem, by_stem = stem_of(own.name), catalog.listing.by_stem
    named = [name for each in _TEST_STEMS for name in by_stem.get(each.format(stem), ())]
    mirrored = (each for each in by_stem.get(stem, ()) if each != own.name and is_test_file(each))
    folders = {*own.name.split("/")[:-1]}
    nearest = min(
        (each for each in (*named, *islice(mirrored, _FILES_TRIED)) if _is_kin(each, own)),
        key=lambda each: (-len(folders & {*each.split("/")[:-1]}), distance(own.name, each)),
        default=None,
    )
    return catalog.file(nearest) if nearest else None


def _is_kin(name: str, own: File) -> bool:
    language = language_of(name)
    return language is not None and language.family == own.language.family
