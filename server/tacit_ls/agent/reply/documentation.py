"""Keeping "document this" to documentation, although small models rewrite the body as well."""

from collections.abc import Sequence

from tacit_ls.agent.reply.layout import indented
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.syntax.definitions import Definition
from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span
from tacit_ls.text.edits import LineEdit, apply_line_edits
from tacit_ls.text.indent import first_indent
from tacit_ls.text.likeness import gist


def changes_code(change: Change, source: Source) -> bool:
    """Laying code out anew counts too: every line of it must still be there, in order."""
    after = change.applied_to(source.lines)
    docs = {line for each in source.outline.definitions for line in each.doc or ()}
    code = [source.lines[line] for line in change.span if line not in docs]
    remaining = iter(gist(change.lines))
    if not all(line in remaining for line in gist(code)):
        return True
    return [*source.outline.code_tokens()] != [*Outline(after, source.language).code_tokens()]


def documentation_only(code: Sequence[str], source: Source, span: Span) -> Change:
    """The documentation in `code`, put on the definitions as they are."""
    theirs = Outline.of_fragment(code, source.language)
    ours = [each for each in source.outline.definitions if span.covers(each.code)]
    docs = {each.key: each.doc.of(code) for each in theirs.definitions if each.doc}
    is_nothing_else = bool(code) and not theirs.errors and len([*theirs.code_tokens()]) <= 2
    if ours and is_nothing_else:
        docs = {ours[0].key: list(code)}
    keys = [each.key for each in ours]
    edits = [
        edit
        for each in ours
        if each.key in docs and keys.count(each.key) == 1
        if (edit := _graft(docs[each.key], each, source)) and span.covers(edit.span)
    ]
    lines = apply_line_edits(span.of(source.lines), [edit.moved(-span.start) for edit in edits])
    warning = "The model also changed the code. Only its documentation was taken."
    change = Change(span, tuple(lines), warnings=() if is_nothing_else else (warning,))
    if not edits or changes_code(change, source):
        raise Refusal(
            "code_changed", "the reply changes the code, where only documentation was asked for"
        )
    return change


def _graft(doc: list[str], definition: Definition, source: Source) -> LineEdit | None:
    is_inside = source.language is PYTHON and doc[0].lstrip()[:1] != "#"
    line = definition.head.end if is_inside else definition.code.start
    if line >= definition.span.end:
        return None  # `def f(): return 1` has no line for a docstring.
    place = definition.doc if is_inside == (source.language is PYTHON) else None
    indent = first_indent(source.lines[line : definition.span.end])
    return LineEdit(place or Span(line, line), tuple(indented(doc, source, indent)))
