"""From a model's whole reply to a Change of the Target."""

from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.agent.reply.blocks import Block
from tacit_ls.agent.reply.bodies import under_its_head
from tacit_ls.agent.reply.checks import checked
from tacit_ls.agent.reply.choice import blocks_in, choose_code
from tacit_ls.agent.reply.documentation import changes_code, documentation_only
from tacit_ls.agent.reply.elision import restore_elided
from tacit_ls.agent.reply.fragments import (
    below_the_opening,
    drops_on_purpose,
    names_only_a_part,
    require_its_end,
    require_the_whole,
)
from tacit_ls.agent.reply.imports import import_edits
from tacit_ls.agent.reply.merge import merge
from tacit_ls.agent.reply.noise import without_noise
from tacit_ls.agent.reply.patches import Patch, apply_patches, find_patches
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.reply.replacement import as_replacement
from tacit_ls.agent.reply.wishes import wants_import, wants_less, wants_removal
from tacit_ls.context.target import Target
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, filled_span, split_lines, without_blank_edges
from tacit_ls.text.edits import LineEdit, apply_line_edits
from tacit_ls.text.likeness import essence, likeness


@dataclass(frozen=True)
class Expectation:
    """What a reply is the answer to."""

    source: Source
    target: Target
    instruction: str = ""
    documentation_only: bool = False
    allow_errors: bool = False


def read_reply(reply: str, expected: Expectation) -> Change:
    source, span = expected.source, expected.target.span
    lines = split_lines(without_noise(reply, source.document.text))
    blocks = blocks_in(lines, source, span)
    if patches := find_patches(lines, blocks, source):
        change = patched(patches, expected)
        if expected.documentation_only and changes_code(change, source):
            change = documentation_only(change.lines, source, change.span)
    elif expected.documentation_only:
        change = _documented(code_in(blocks, lines, expected), expected)
    else:
        change = _replaced(code_in(blocks, lines, expected), expected)
    return checked(change, source, allow_errors=expected.allow_errors)


def code_in(blocks: Sequence[Block], lines: Sequence[str], expected: Expectation) -> list[str]:
    code = choose_code(blocks, expected.source, expected.target.span) if blocks else []
    is_left_open = any(each.is_left_open and each.lines[-1:] == code[-1:] for each in blocks)
    if is_left_open and not wants_removal(expected.instruction):
        require_its_end(code, expected.source, expected.target.span)
    # An empty fence deletes the selection only if that is what was asked.
    if essence(code) or (blocks and wants_removal(expected.instruction)):
        return code
    said = " ".join(" ".join(lines).replace("```", "").split())
    raise Refusal(
        "no_code",
        f'the reply has no code. It says: "{said[:200]}"' if said else "the reply is empty",
    )


def _replaced(code: list[str], expected: Expectation) -> Change:
    source, target, instruction = expected.source, expected.target, expected.instruction
    code = under_its_head(code, source, target.span)
    may_remove = wants_removal(instruction)
    is_a_part = not target.is_selected and names_only_a_part(code, source, target.span)
    if is_a_part and not (may_remove and drops_on_purpose(code, source, instruction)):
        change = merge(code, source, target.span)
        if target.span.covers(change.span):
            return change
    if not (may_remove and wants_import(instruction)):
        target = below_the_opening(code, source, target, may_remove=may_remove)
    change = as_replacement(code, source, target, instruction)
    if not may_remove:
        require_the_whole(change.lines, source, target, may_shrink=wants_less(instruction))
    return change


def _documented(code: list[str], expected: Expectation) -> Change:
    try:
        change = _replaced(code, expected)
        if not changes_code(change, expected.source):
            return change
    except Refusal:
        pass
    return documentation_only(code, expected.source, expected.target.span)


def patched(patches: Sequence[Patch], expected: Expectation) -> Change:
    source, reach = expected.source, expected.target.whole or expected.target.span
    inside: list[LineEdit] = []
    imports: list[list[str]] = []
    for edit in apply_patches(patches, source, reach):
        if reach.covers(edit.span):
            inside.append(edit)
        elif (found := _imports_in(edit, source)) and edit.span.end <= reach.start:
            imports += found
        else:
            line = edit.span.start + 1
            raise Refusal("outside_target", f"the reply changes line {line}, outside the selection")
    original = reach.of(source.lines)
    lines = apply_line_edits(original, [edit.moved(-reach.start) for edit in inside])
    edges = filled_span(lines)
    lines[edges.start : edges.end] = restore_elided(
        without_blank_edges(original),
        edges.of(lines),
        may_remove=wants_removal(expected.instruction),
    )
    return Change(reach, tuple(lines), import_edits(imports, source, reach))


def _imports_in(edit: LineEdit, source: Source) -> list[list[str]]:
    """The import statements that an edit touches, if it touches nothing else."""
    after = Outline(apply_line_edits(source.lines, [edit]), source.language)
    written = Span(edit.span.start, edit.span.start + len(edit.lines))

    def is_all_imports(span: Span, outline: Outline) -> bool:
        covered = {line for each in outline.imports for line in each}
        return all(line in covered or not outline.lines[line].strip() for line in span)

    if not is_all_imports(edit.span, source.outline) or not is_all_imports(written, after):
        return []
    return [each.of(after.lines) for each in after.imports if each.overlaps(written)]


def rewrites_target(reply: str, expected: Expectation) -> bool:
    """Whether an answer holds a new version of the Target, and not merely some example."""
    source, span = expected.source, expected.target.span
    names = {each.name for each in source.outline.within(span)}
    return any(
        names
        & {each.name for each in Outline.of_fragment(block.lines, source.language).definitions}
        or likeness(block.lines, span.of(source.lines)) > 0.6
        for block in blocks_in(split_lines(reply), source, span)
        if block.is_fenced
    )
