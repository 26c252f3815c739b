"""Applying the user's Rewrites to a Change, with the imports that they need."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from tacit_ls.agent.reply.imports import import_edits, needed
from tacit_ls.learning.rewrites.applying import Applied, Rulebook, apply_rewrites
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.logs import timed
from tacit_ls.review.suggestion import Influence
from tacit_ls.syntax.imports import bound_by, imports_of, is_relative
from tacit_ls.syntax.scope import scope_of
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.trees import Tree
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, join_lines, split_lines
from tacit_ls.text.edits import apply_line_edits, diff_lines

# A statement that the model wrote only the start of may close this far away.
_REACH = 50


@timed("lessons.rewriting")
def rewrite_change(
    source: Source,
    change: Change,
    rulebook: Rulebook,
    path: str,
    may_apply: Callable[[Rewrite], bool],
) -> tuple[Change, list[Influence]]:
    """`source` is the file before the change."""
    if source.language is None or not rulebook:
        return change, []
    span, scope = change.span, scope_of(source, change.span)
    above, below = source.lines[scope.start : span.start], source.lines[span.end : scope.end]
    near = [*above[-_REACH:], *change.lines, *below[:_REACH]]
    rewrites = rulebook.candidates(family_of(source.language_name), near)
    if not rewrites:
        return change, []
    tree = Tree.of([*above, *change.lines, *below], source.language)
    tree, applied = apply_rewrites(tree, scope.of(source.lines), rewrites, path, may_apply)
    lines = tree.lines[len(above) : len(tree.lines) - len(below)]
    # Where the whole change was to do what a lesson undoes, that is what was asked for.
    if not applied or lines == span.of(source.lines) or tree.lines != [*above, *lines, *below]:
        return change, []
    rewritten = _with_imports(source, replace(change, lines=tuple(lines)), applied, path)
    if _breaks(source, change, rewritten):
        return change, []
    return rewritten, _influences(applied, rewritten.lines, change.lines)


def _breaks(source: Source, written: Change, rewritten: Change) -> bool:
    """Only Python has errors that its tree does not show."""
    if source.language_name != "python" and written.imports == rewritten.imports:
        return False
    return added_error(source, rewritten.applied_to(source.lines)) is not None and not added_error(
        source, written.applied_to(source.lines)
    )


def _with_imports(source: Source, change: Change, applied: Sequence[Applied], path: str) -> Change:
    rules = {each.rewrite.id: each.rewrite for each in applied if each.rewrite.imports}.values()
    if not rules:
        return change
    lines = change.applied_to(source.lines)
    after = replace(source, document=replace(source.document, text=join_lines(lines)))
    present = imports_of(after)
    bound = {name for each in present for name in bound_by(each)}
    wanted, warnings = [], []
    for rule in rules:
        for statement in rule.imports:
            names = rule.names_from(statement)
            if statement in present or (
                names and all(name in bound or _defines(after, name) for name in names)
            ):
                continue
            if is_relative(statement) and path.rpartition("/")[0] not in rule.folders:
                warnings.append(f"This needs an import like `{statement}`, from this folder.")
            else:
                wanted.append(split_lines(statement))
    end = len(lines) - (len(source.lines) - change.span.end)
    start = end - len(change.lines)
    last = Span(max(end - 1, start), end)
    edits = import_edits(needed(wanted, change.lines, after), after, last)
    lines = apply_line_edits(lines, edits)
    # An import goes above the Target, unless the Target takes in the top of the file.
    start += sum(len(each.lines) - len(each.span) for each in edits if each.span.end <= start)
    end += sum(len(each.lines) - len(each.span) for each in edits)
    imports = diff_lines(source.lines[: change.span.start], lines[:start])
    return Change(
        change.span, tuple(lines[start:end]), tuple(imports), (*change.warnings, *warnings)
    )


def _defines(source: Source, name: str) -> bool:
    pattern = rf"^(?:(?:export|const|let|var|def|class|func|function) )*{re.escape(name)}\b\s*[=:(]"
    return re.search(pattern, source.document.text, re.MULTILINE) is not None


def _influences(
    applied: Sequence[Applied], lines: Sequence[str], written: Sequence[str]
) -> list[Influence]:
    changed = [number for edit in diff_lines(lines, written) for number in edit.span]
    found = []
    for rule in {each.rewrite.id: each.rewrite for each in applied}.values():
        made = {line for each in applied if each.rewrite is rule for line in each.lines}
        own = [number for number in changed if lines[number] in made]
        # Another rule may have changed the same line afterwards.
        own = own or [
            number for number in changed if all(each in lines[number] for each in rule.adds)
        ]
        found.append(Influence(rule.id, "rewrite", str(rule), len(rule.evidence), tuple(own)))
    return found
