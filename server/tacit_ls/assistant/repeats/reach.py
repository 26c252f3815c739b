"""How far a change that was made twice by hand reaches, and its places within that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.listing import distance
from tacit_ls.context.names.modules import Modules
from tacit_ls.learning.repeats.hand import HandEdit
from tacit_ls.learning.repeats.places import Places
from tacit_ls.learning.repeats.repeat import Repeat
from tacit_ls.learning.repeats.spelling import Spelling
from tacit_ls.learning.rewrites.rewrite import family_of
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.links import Link
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.uris import identity

_MOST_FILES = 100
_IMPORT_EACH_NAME = ("python", "javascript", "rust")


def places_for(repeat: Repeat, examples: Sequence[HandEdit], catalog: Catalog) -> dict[str, Places]:
    """By each file's identity, the nearest first. This blocks."""
    own = [*{each.name: each.source for each in reversed(examples)}.values()]
    others, rule = _others(repeat, own, catalog), repeat.rule
    if isinstance(rule, Spelling) and "string" in rule.roles:
        # The same word in another file's string is another string.
        found = [(each, repeat.edits_in(each)) for each in own]
    elif not isinstance(rule, Spelling) or not rule.is_a_rename or "name" not in rule.roles:
        found = [(each, repeat.edits_in(each)) for each in (*own, *others)]
    elif _is_a_variable(rule, examples, catalog):
        found = [(each, _in_the_same_functions(repeat, each, examples)) for each in own]
    else:
        name = _Name(repeat, rule, own[0], catalog)
        found = [(each, name.edits_in(each, is_own=each in own)) for each in (*own, *others)]
    return {
        identity(each.document.uri): Places(each.document, edits) for each, edits in found if edits
    }


def _others(repeat: Repeat, own: Sequence[Source], catalog: Catalog) -> Iterator[Source]:
    def is_kin(name: str) -> bool:
        language = language_of(name)
        is_another = all(name != each.name for each in own)
        return is_another and language is not None and family_of(language.name) == repeat.language

    names = catalog.mentioning(repeat.clue) if repeat.clue else [*catalog.listing.stamps]
    nearest = sorted(filter(is_kin, names), key=lambda name: (distance(own[0].name, name), name))
    for name in islice(nearest, _MOST_FILES):
        document = catalog.document(name)
        if not catalog.index.workspace.is_private(document.uri):
            yield Source(document, name)


def _is_a_variable(rule: Spelling, examples: Sequence[HandEdit], catalog: Catalog) -> bool:
    """`i` renamed in one loop says nothing of any other `i`."""
    [old], facts = rule.old, [each.source.outline.facts for each in examples]
    is_called = any(f"{old}(" in each.old for each in examples)
    is_known = any(
        each.links_to(name) or any(not symbol.owner for symbol in each.named(name))
        for each in facts
        for name in (old, rule.new)
    )
    is_shared = not old.islower() and (rule.right or catalog.defining(old))
    return not (is_called or is_known or is_shared)


def _in_the_same_functions(
    repeat: Repeat, source: Source, examples: Sequence[HandEdit]
) -> list[LineEdit]:
    scopes = [_function_at(source, each.line) for each in examples if each.name == source.name]
    return [
        edit
        for edit in repeat.edits_in(source)
        if any(each is None or each.covers(edit.span) for each in scopes)
    ]


def _function_at(source: Source, line: int) -> Span | None:
    around = source.outline.facts.around(line)
    return next((each.span for each in around if each.role == "function"), None)


class _Name:
    """A renamed function, type or constant. Elsewhere the word counts only if it means that one."""

    def __init__(self, repeat: Repeat, rule: Spelling, example: Source, catalog: Catalog) -> None:
        self._repeat, self._rule, self._modules = repeat, rule, Modules(catalog)
        self._home: str | None = None
        self._home = self._origin(example, rule.old[0]) or self._origin(
            example, rule.new, only_here=True
        )

    def edits_in(self, source: Source, *, is_own: bool) -> list[LineEdit]:
        [old], language = self._rule.old, source.language
        origin = self._origin(source, old)
        needs_an_import = language is not None and language.family in _IMPORT_EACH_NAME
        is_the_same = is_own or origin == self._home or not (origin or needs_an_import)
        rules = [self._rule] if is_the_same else []
        rules += [
            replace(self._rule, left=(link.alias, mark), roles=frozenset({"name"}))
            for link in source.outline.facts.links
            if self._home and self._leads_home(source, link)
            for mark in (".", "::")
        ]
        edits = {
            edit.span: edit
            for rule in rules
            for edit in replace(self._repeat, rule=rule).edits_in(source)
        }
        return [
            edits[span] for span in sorted(edits) if not _is_a_parameter(old, source, span.start)
        ]

    def _origin(self, source: Source, name: str, *, only_here: bool = False) -> str | None:
        """The file or library that a name comes from. None for one that needs no import."""
        facts = source.outline.facts
        if any(not each.owner for each in facts.named(name)):
            return source.name
        links = (
            () if only_here else (each for each in facts.links if name in (each.name, each.alias))
        )
        return next((self._module(source, each.module) for each in links), None)

    def _leads_home(self, source: Source, link: Link) -> bool:
        """As with `import cart`, or `from shop import cart`."""
        whole = (
            f"{link.module}{'.' * (link.module[-1:] != '.')}{link.name}"
            if link.name
            else link.module
        )
        return bool(link.alias) and self._module(source, whole) == self._home

    def _module(self, source: Source, module: str) -> str:
        assert source.language is not None
        file = File(source.name, source.language, source.outline.facts, lambda: source.document)
        found = self._modules.find(module, file)
        files = found.files if found else ()
        return self._home if self._home and self._home in files else next(iter(files), module)


def _is_a_parameter(name: str, source: Source, line: int) -> bool:
    """Of a function around that line, which hides the name."""
    heads = (each.head for each in source.outline.facts.around(line) if each.role == "function")
    pattern = rf"[(,]\s*(?:[\w*&<>\[\].]+ +[*&]?)?\$?{re.escape(name)}\s*[,):=]"
    return any(re.search(pattern, " ".join(each.of(source.lines))) for each in heads)
