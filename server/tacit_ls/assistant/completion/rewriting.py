"""Applying the user's Rewrites to a completion."""

from collections.abc import Sequence
from dataclasses import replace

from tacit_ls.agent.completion.site import Site
from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.learning.rewrites.rewrite import family_of
from tacit_ls.review.suggestion import Influence
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Document, Span, join_lines


def rewritten(advice: Advice, source: Source, site: Site, text: str) -> tuple[str, list[Influence]]:
    """A completion with the user's rewrites applied, as far as they leave the typed text alone."""
    lines = (site.before + text + site.after).split("\n")
    if not advice.book.rulebook.candidates(family_of(source.language_name), lines):
        return text, []
    # If a rule would change what the user typed, the later lines can still have theirs.
    for settled in range(min(len(lines), 2)):
        above = [*_prelude(site), *site.above, *lines[:settled]]
        own = "" if settled else site.before + site.after
        piece = join_lines([*above, own, *site.rest_of_definition])
        document = Document(source.document.uri, piece, None, source.language_name)
        change = Change(Span(len(above), len(above) + 1), tuple(lines[settled:]))
        change, applied = advice.rewrite(replace(source, document=document), change)
        whole = "\n".join([*lines[:settled], *change.lines])
        if whole.startswith(site.before) and whole[len(site.before) :].endswith(site.after):
            return whole[len(site.before) : len(whole) - len(site.after)], applied
    return text, []


def _prelude(site: Site) -> Sequence[str]:
    prelude = site.language.prelude if site.language else ""
    return [prelude] if prelude not in site.head else []
