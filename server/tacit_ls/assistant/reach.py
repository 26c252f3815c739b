"""How far a change that was made twice by hand reaches, and its places within that."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.index.listing import distance
from tacit_ls.learning.repeats.hand import HandEdit
from tacit_ls.learning.repeats.repeat import Repeat
from tacit_ls.learning.repeats.spelling import Spelling
from tacit_ls.learning.rewrites.rewrite import family_of
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.uris import identity

_MOST_FILES = 100


def places_for(
    repeat: Repeat, examples: Sequence[HandEdit], catalog: Catalog
) -> dict[str, tuple[Document, list[LineEdit]]]:
    """By each file's identity, the nearest first. This blocks."""
    own = {each.source.name: each.source for each in reversed(examples)}
    is_a_variable = _is_a_variable(repeat, examples, catalog)
    within = _one_function(examples) if is_a_variable else None
    found = {}
    for source in (*own.values(), *(() if is_a_variable else _others(repeat, [*own], catalog))):
        edits = [each for each in repeat.edits_in(source) if not within or within.covers(each.span)]
        if edits:
            found[identity(source.document.uri)] = source.document, edits
    return found


def _others(repeat: Repeat, own: Sequence[str], catalog: Catalog) -> Iterator[Source]:
    def is_kin(name: str) -> bool:
        language = language_of(name)
        return (
            name not in own and language is not None and family_of(language.name) == repeat.language
        )

    workspace = catalog.index.workspace
    names = catalog.mentioning(repeat.clue) if repeat.clue else [*catalog.listing.stamps]
    nearest = sorted(filter(is_kin, names), key=lambda name: (distance(own[0], name), name))
    for name in islice(nearest, _MOST_FILES):
        document = catalog.document(name)
        if not workspace.is_private(document.uri):
            yield Source(document, name)


def _is_a_variable(repeat: Repeat, examples: Sequence[HandEdit], catalog: Catalog) -> bool:
    """`i` renamed in one loop says nothing of the `i` in other files."""
    rule = repeat.rule
    if not isinstance(rule, Spelling) or not rule.is_a_rename or rule.left:
        return False
    names = (rule.old[0], rule.new)
    facts = [each.source.outline.facts for each in examples]
    is_called = any(f"{rule.old[0]}(" in each.old for each in examples)
    is_known = any(each.named(name) or each.links_to(name) for each in facts for name in names)
    is_shared = not rule.old[0].islower() and bool(catalog.defining(rule.old[0]))
    return not (is_called or is_known or is_shared or repeat.in_prose)


def _one_function(examples: Sequence[HandEdit]) -> Span | None:
    around = [
        (
            each.name,
            next(
                (
                    s.span
                    for s in each.source.outline.facts.around(each.line)
                    if s.role == "function"
                ),
                None,
            ),
        )
        for each in examples
    ]
    return around[0][1] if around[0] == around[1] else None
