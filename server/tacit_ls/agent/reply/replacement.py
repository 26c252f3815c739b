"""A block of code as the new text of a Target."""

import keyword
import re
from collections.abc import Sequence
from dataclasses import replace

from tacit_ls.agent.reply import wishes
from tacit_ls.agent.reply.echo import is_whole_definitions, without_echo
from tacit_ls.agent.reply.elision import restore_elided
from tacit_ls.agent.reply.fragments import require_a_definition
from tacit_ls.agent.reply.imports import import_edits, needed, split_imports
from tacit_ls.agent.reply.layout import layouts, with_blank_edges_of
from tacit_ls.agent.reply.redeclared import without_redeclared
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.agent.reply.trimmings import lost_trimmings, with_trimmings
from tacit_ls.context.target import Target
from tacit_ls.syntax.languages import PYTHON
from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, without_blank_edges
from tacit_ls.text.indent import first_indent, indent_of, opens_block
from tacit_ls.text.likeness import essence, words
from tacit_ls.text.omissions import is_marker

_LINE_NUMBER = re.compile(r"^\s*\d+ ?[|│] ?")
_DEMONSTRATION = re.compile(
    r"\s*(?:(?:#|//) ?(?i:example|usage|test (?:the|it|cases?)|sample)\b|if __name__ ==|assert\b"
    r"|(?:print|console\.log|puts|echo)\b)"
)


def as_replacement(code: list[str], source: Source, target: Target, instruction: str) -> Change:
    span, original = target.span, target.span.of(source.lines)
    may_remove = wishes.wants_removal(instruction)
    imports, code = split_imports(_without_frame(code, source, span), source, span)
    code, cut = without_echo(code, source, span) if code else ([], [])
    if source.outline.within(span) and is_whole_definitions(source, span):
        code = code if wishes.wants_example(instruction) else without_demonstration(code, source)
        if not may_remove:
            require_a_definition(code, source, span)
    warnings = _check_what_was_cut(cut, code, source) + lost_trimmings(code, source, target)
    _require_reachable_names(code, source, span)
    imports = imports if wishes.wants_import(instruction) else needed(imports, code, source)
    edits = import_edits(imports, source, span)

    ways = layouts(code, source, span)
    if _means_its_indentation(code, cut, source, span, instruction):
        ways.insert(0, code)
    changes = []
    for way in ways:
        lines = restore_elided(without_blank_edges(original), way, may_remove=may_remove)
        if not target.is_selected and not may_remove:
            lines = with_trimmings(lines, source, span, instruction)
        changes.append(Change(span, tuple(with_blank_edges_of(original, lines)), edits, warnings))
    sound = (each for each in changes if not added_error(source, each.applied_to(source.lines)))
    change = next(sound, changes[0]) if len(changes) > 1 else changes[0]

    change, cut = without_redeclared(change, source, instruction)
    more = _check_what_was_cut(cut, list(change.lines), source)
    return replace(change, warnings=tuple(dict.fromkeys((*warnings, *more))))


def _without_frame(code: list[str], source: Source, span: Span) -> list[str]:
    """Line numbers, and the first and last lines of a file, around code for the middle of one."""
    code, original = without_blank_edges(code), span.of(source.lines)
    numbers = [_LINE_NUMBER.match(line) for line in code]
    if len(code) > 1 and all(numbers) and not any(map(_LINE_NUMBER.match, source.lines)):
        code = [_LINE_NUMBER.sub("", line) for line in code]
    if code and code[0].startswith("#!/") and span.start > 0:
        code = code[1:]
    if code and code[-1].strip() == "?>" and "?>" not in "".join(original):
        code = code[:-1]
    return without_blank_edges(code)


def without_demonstration(code: list[str], source: Source) -> list[str]:
    """Small models like to call the function below it, in the same block."""
    definitions = Outline.of_fragment(code, source.language).top_level
    if not definitions:
        return code
    end = definitions[-1].span.end
    rest = without_blank_edges(code[end:])
    calls_it = {each.name for each in definitions} & words(rest)
    return code[:end] if calls_it and any(map(_DEMONSTRATION.match, rest)) else code


def _check_what_was_cut(cut: list[str], code: list[str], source: Source) -> tuple[str, ...]:
    known = set(essence(source.lines))
    changed = [line for line in essence(cut) if line not in known and not is_marker(line)]
    statements = [line for line in changed if not line.startswith(("#", "//", "*", "/*"))]
    if needs := sorted((_bound_in(statements) & words(code)) - words(source.lines)):
        raise _needs_outside(needs[0])
    if not changed:
        return ()
    return ("The model also changed code outside the selection. That was left out.",)


def _bound_in(lines: Sequence[str]) -> set[str]:
    """Names that these lines may assign or declare, parameters included."""
    assigned = re.findall(r"(\w+)\s*(?::[^=\n]*)?=(?!=)", "\n".join(lines))
    heads = [line for line in lines if opens_block(line) and "(" in line]
    return {*assigned, *(word for word in words(heads) if not keyword.iskeyword(word))}


def _require_reachable_names(code: list[str], source: Source, span: Span) -> None:
    """What stands beside a Python method lands in its class, where a bare name cannot reach it."""
    ours = source.outline.within(span)
    holder = ours[0].parent if ours else None
    if source.language is not PYTHON or holder is None or not holder.statements:
        return
    theirs = Outline.of_fragment(code, PYTHON)
    bodies = "\n".join(
        code[n] for each in theirs.top_level for n in range(each.head.end, each.span.end)
    )
    beside = [code[each.start] for each in theirs.statements if not theirs.around(each)]
    for name in sorted(
        (_bound_in(beside) | {each.name for each in theirs.top_level}) - words(source.lines)
    ):
        if re.search(rf"(?<![\w.`\"']){name}\b(?!\s*=[^=])(?:\(|(?<=[A-Z_]))", bodies):
            raise _needs_outside(name)


def _needs_outside(name: str) -> Refusal:
    reason = f"the reply needs `{name}` to be defined outside the selection"
    return Refusal("outside_target", reason, "Select more code, and ask again.")


def _means_its_indentation(
    code: list[str], cut: list[str], source: Source, span: Span, instruction: str
) -> bool:
    """Where depth has a meaning, a model may change it on purpose."""
    if wishes.wants_layout(instruction) and essence(code) == essence(span.of(source.lines)):
        return True
    if source.language not in (PYTHON, None) or source.outline.within(span):
        return False
    # Repeated neighbours that are exactly right show that the model was minding the depth.
    echoed = [line for line in cut if line.strip()]
    is_anchored = any(map(indent_of, echoed)) and {*echoed} <= {*source.lines}
    is_plausible = bool(first_indent(code)) or source.language is None
    return is_anchored or (is_plausible and wishes.wants_another_block(instruction))
