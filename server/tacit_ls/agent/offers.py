"""Which actions fit a place in a file. No model is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.agent.intent import Intent, usual_words
from tacit_ls.context.target import Diagnostic, find_target
from tacit_ls.context.test_layout import is_test_file
from tacit_ls.syntax.definitions import Definition, Kind
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Range
from tacit_ls.text.likeness import essence, is_closer

_MOST_FIXES = 5
_SIMPLIFIABLE_LINES = 3


@dataclass(frozen=True)
class Offer:
    title: str
    intent: Intent
    instruction: str
    diagnostic: int | None = None
    """Which of the diagnostics it fixes."""


def offers(source: Source, selection: Range, diagnostics: Sequence[Diagnostic]) -> list[Offer]:
    def offer(title: str, intent: Intent) -> Offer:
        return Offer(title, intent, usual_words(intent, source.language))

    target = find_target(source, selection)
    found = [
        Offer(
            f"Fix with Tacit: {_short(each.message)}",
            Intent.FIX,
            usual_words(Intent.FIX, None),
            number,
        )
        for number, each in enumerate(diagnostics[:_MOST_FIXES])
    ]
    if target.is_blank(source):
        return [*found, offer("Tacit: Generate code here", Intent.GENERATE)]

    found.append(offer("Tacit: Edit with an instruction...", Intent.EDIT))
    inside = source.outline.within(target.span)
    subject = inside[0] if len(inside) == 1 else None
    if subject and subject.doc is None:
        found.append(offer(f"Tacit: Document {subject.name}", Intent.DOCUMENT))
    if source.language and source.language.optional_types and any(map(_lacks_types, inside)):
        found.append(offer("Tacit: Add types", Intent.TYPES))
    statements = [line for line in essence(target.span.of(source.lines)) if not is_closer(line)]
    is_sizeable = len(statements) >= _SIMPLIFIABLE_LINES or (
        subject and subject.kind is Kind.FUNCTION
    )
    if is_sizeable and not source.is_prose:
        found.append(offer("Tacit: Simplify", Intent.SIMPLIFY))
    if any(map(_is_testable, inside)) and not is_test_file(source.name):
        found.append(
            offer(f"Tacit: Write tests{f' for {subject.name}' if subject else ''}", Intent.TEST)
        )
    return [*found, offer("Tacit: Explain", Intent.EXPLAIN)]


def _lacks_types(definition: Definition) -> bool:
    if definition.kind is Kind.FUNCTION:
        return not definition.is_typed
    return any(map(_lacks_types, definition.children))


def _is_testable(definition: Definition) -> bool:
    is_local = definition.parent is not None and definition.parent.kind is Kind.FUNCTION
    return not is_local and (definition.kind is Kind.FUNCTION or bool(definition.children))


def _short(message: str) -> str:
    line = " ".join(message.split())
    return line if len(line) <= 60 else f"{line[:57]}..."
