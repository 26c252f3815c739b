"""A block of code as the new text of a Target."""

import re

from tacit_ls.agent.reply import wishes
from tacit_ls.agent.reply.echo import is_whole_definitions, without_echo
from tacit_ls.agent.reply.elision import is_marker, restore_elided
from tacit_ls.agent.reply.imports import import_edits, needed, split_imports
from tacit_ls.agent.reply.layout import layouts, with_blank_edges_of
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.context.target import Target
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, without_blank_edges
from tacit_ls.text.likeness import essence, is_closer, words

_DEMONSTRATION = re.compile(
    r"\s*(?:(?:#|//) ?(?i:example|usage|test (?:the|it|cases?)|sample)\b|if __name__ ==|assert\b"
    r"|(?:print|console\.log|puts|echo)\b)"
)


def as_replacement(code: list[str], source: Source, target: Target, instruction: str) -> Change:
    span, original = target.span, target.span.of(source.lines)
    may_remove = wishes.wants_removal(instruction)
    imports, code = split_imports(without_blank_edges(code), source, span)
    cut: list[str] = []
    if code:
        code, cut = without_echo(code, source, span)
    if source.outline.within(span) and is_whole_definitions(source, span):
        if not wishes.wants_example(instruction):
            code = _without_demonstration(code, source)
        if not may_remove:
            _require_a_definition(code, source, span)
    known = set(essence(source.lines))
    has_more = any(line not in known and not is_marker(line) for line in essence(cut))
    warnings = ("The model also changed code outside the selection. That was left out.",) * has_more
    if not wishes.wants_import(instruction):
        imports = needed(imports, code, source)
    edits = import_edits(imports, source, span)

    ways = layouts(code, source, span)
    if wishes.wants_layout(instruction) and essence(code) == essence(original):
        ways.insert(0, code)
    changes = []
    for way in ways:
        lines = restore_elided(without_blank_edges(original), way, may_remove=may_remove)
        if not target.is_selected and not may_remove:
            lines = _with_trimmings(lines, source, span, instruction)
        changes.append(Change(span, tuple(with_blank_edges_of(original, lines)), edits, warnings))
    if len(changes) > 1:
        sound = (each for each in changes if not added_error(source, each.applied_to(source.lines)))
        return next(sound, changes[0])
    return changes[0]


def _without_demonstration(code: list[str], source: Source) -> list[str]:
    """Small models like to call the function below it, in the same block."""
    definitions = Outline.of_fragment(code, source.language).top_level
    if not definitions:
        return code
    end = definitions[-1].span.end
    rest = without_blank_edges(code[end:])
    calls_it = {each.name for each in definitions} & words(rest)
    return code[:end] if calls_it and any(map(_DEMONSTRATION.match, rest)) else code


def _require_a_definition(code: list[str], source: Source, span: Span) -> None:
    """A body without its signature, or one changed line, would wipe out the rest."""
    theirs = Outline.of_fragment(code, source.language)
    names = [each.name for each in source.outline.within(span)]
    binds_it = any(
        re.search(rf"{re.escape(name)}(?:\b[^(\n]*=|:)", "\n".join(code)) for name in names
    )
    # What does not parse is the syntax check's to explain, if it at least starts the same way.
    has_signature = theirs.errors and {*names} & words(code)
    is_marker_only = code and all(is_marker(line) or is_closer(line) for line in essence(code))
    if not (theirs.definitions or binds_it or has_signature or is_marker_only):
        raise Refusal("fragment", f"the reply is not the whole of `{names[0]}`")


def _with_trimmings(lines: list[str], source: Source, span: Span, instruction: str) -> list[str]:
    """Keep the comment and decorators above a definition, which the user did not select."""
    ours = source.outline.within(span)
    theirs = Outline.of_fragment(lines, source.language).top_level
    if len(ours) != 1 or ours[0].span != span:
        return lines
    old = ours[0]
    new = next((each for each in theirs if each.name == old.name), None) or next(iter(theirs), None)
    if new is None:
        return lines
    comment = source.lines[old.span.start : old.code.start]
    decorators = source.lines[old.code.start : old.head.start]
    is_decoration = all(re.match(r"\s*(?:@|#?\[)", line) for line in decorators[:1])
    is_mentioned = words(decorators[:1]) & words([instruction]) or "decorat" in instruction
    if new.code.start < new.head.start or not is_decoration or is_mentioned:
        decorators = []
    if new.span.start < new.code.start:
        comment = []
    return [*lines[: new.code.start], *comment, *decorators, *lines[new.code.start :]]
