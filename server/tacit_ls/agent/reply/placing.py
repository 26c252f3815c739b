"""Code that comes with no Target: a block that the user picked in chat, or new tests."""

import re
from dataclasses import replace
from itertools import count

from tacit_ls.agent.reply.blocks import Block
from tacit_ls.agent.reply.checks import checked
from tacit_ls.agent.reply.choice import blocks_in, choose_code
from tacit_ls.agent.reply.imports import import_edits, listed_names
from tacit_ls.agent.reply.layout import blank_lines_between_definitions
from tacit_ls.agent.reply.merge import merge, names_something
from tacit_ls.agent.reply.noise import without_noise
from tacit_ls.agent.reply.patches import find_patches
from tacit_ls.agent.reply.read import Expectation, code_in, patched
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.reply.replacement import as_replacement
from tacit_ls.context.target import Target
from tacit_ls.syntax.definitions import Kind
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, filled_span, split_lines, without_blank_edges
from tacit_ls.text.likeness import essence, gist, words

_NOWHERE = Span(0, 0)


def place_code(text: str, source: Source, near: Target | None, *, allow_errors: bool) -> Change:
    """A block goes where its names are, or else at the selection, the cursor or the end."""
    code = without_blank_edges(split_lines(text))
    everything = Span(0, len(source.lines))
    patches = find_patches(code, [Block(code)], source)
    if code and code[0].startswith(("```", "~~~")) and not source.is_prose and not patches:
        blocks = blocks_in(code, source, _NOWHERE)
        code = choose_code(blocks, source, _NOWHERE) if blocks else []
    if not essence(code):
        raise Refusal("no_code", "there is no code to apply", "Pick a block that has some.")
    defines = bool(Outline.of_fragment(code, source.language).definitions)
    if patches:
        change = patched(patches, Expectation(source, Target(everything)))
    elif not filled_span(source.lines):
        change = Change(everything, tuple(code))
    elif defines or (not (near and near.is_selected) and names_something(code, source)):
        change = merge(code, source, _pointed_at(near) if near else None)
    elif near is None:
        change = _appended(code, source)
    else:
        change = as_replacement(code, source, _room_at(near, source), "")
    return checked(change, source, allow_errors=allow_errors)


def read_tests(
    reply: str, file: Source, subject: Source, opening: str, *, allow_errors: bool
) -> Change:
    """Add the tests in `reply` to `file`. `opening` is the line that reaches the `subject`."""
    lines = split_lines(without_noise(reply, subject.document.text))
    code = code_in(blocks_in(lines, file, _NOWHERE), lines, Expectation(file, Target(_NOWHERE)))
    if file.name != subject.name:
        code = _without_copies(code, subject)
    if not filled_span(file.lines):
        has_a_package = any(line.startswith("package ") for line in code)
        header = [opening, ""] if opening.startswith("package ") and not has_a_package else []
        change = Change(Span(0, len(file.lines)), (*header, *code))
    elif file.language:
        change = merge(_with_free_names(code, file), file, None, only_add=True)
        if not change.lines:
            raise Refusal("no_new_tests", f"{file.name} has these tests already")
    else:
        change = _appended(code, file)
    if not opening.startswith("package ") and _lacks(opening, code, file):
        change = _with_import(change, opening, file)
    return checked(change, file, allow_errors=allow_errors)


def _pointed_at(near: Target) -> Span:
    return near.span if near.cursor is None else Span(near.cursor, near.cursor)


def _room_at(near: Target, source: Source) -> Target:
    """Selected statements make way. A definition that the block does not name does not."""
    if near.is_blank(source) or (near.is_selected and not source.outline.within(near.span)):
        return near
    line = near.span.end
    if near.cursor is not None:
        statements = source.outline.statements_at(near.cursor)
        line = statements[0].end if statements else near.cursor + 1
    return Target(Span(line, line))


def _appended(code: list[str], source: Source) -> Change:
    end = len(source.lines)
    warning = "The code names nothing in this file, so it was added at the end."
    return Change(Span(end, end), ("", *code), warnings=(warning,))


def _without_copies(code: list[str], subject: Source) -> list[str]:
    """Tests that bring their own copy of the function would pass whatever the real one does."""
    real = {each.key for each in subject.outline.top_level}
    theirs = Outline.of_fragment(code, subject.language)
    for copy in reversed([each.span for each in theirs.top_level if each.key in real]):
        code = [*code[: copy.start], *without_blank_edges(code[copy.end :])]
    if not essence(code):
        raise Refusal("no_code", "the reply repeats the code and has no tests")
    return without_blank_edges(code)


def _with_free_names(code: list[str], file: Source) -> list[str]:
    """A new test may happen to have an old one's name. An old one copied is left as it is."""
    taken = {each.name: each for each in file.outline.definitions}
    code = list(code)
    for new in Outline.of_fragment(code, file.language).definitions:
        old = taken.get(new.name)
        is_a_test = new.kind is Kind.FUNCTION and "test" in "".join(new.code.of(code)[:2]).lower()
        if old and is_a_test and gist(new.code.of(code)) != gist(old.code.of(file.lines)):
            free = next(name for n in count(2) if (name := f"{new.name}_{n}") not in taken)
            code[new.head.start] = code[new.head.start].replace(new.name, free, 1)
    return code


def _lacks(opening: str, code: list[str], file: Source) -> bool:
    """Whether the tests use a name that `opening` would import, and nothing else does."""
    listed = re.search(r"\{(.*)\}|import (.*)", opening)
    if listed is None:
        return False
    imported: set[str] = set()
    for outline in (Outline.of_fragment(code, file.language), file.outline):
        for span in outline.imports:
            statement = span.of(outline.lines)
            imported |= listed_names(statement) or words(statement)
    return bool((words([listed[1] or listed[2]]) & words(code)) - imported)


def _with_import(change: Change, opening: str, file: Source) -> Change:
    if filled_span(file.lines):
        return replace(
            change, imports=(*import_edits([[opening]], file, change.span), *change.imports)
        )
    imports = Outline(change.lines, file.language).imports
    at = imports[-1].end if imports else 0
    gap = [] if imports else blank_lines_between_definitions(file, "")
    return replace(change, lines=(*change.lines[:at], opening, *gap, *change.lines[at:]))
