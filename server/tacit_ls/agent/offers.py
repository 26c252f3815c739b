"""The code actions, and which of them fit a place in a file. No model is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from tacit_ls.agent.intent import Intent, usual_words
from tacit_ls.context.target import Diagnostic, find_target
from tacit_ls.context.test_layout import is_test_file
from tacit_ls.syntax.definitions import Definition, Kind
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Range, Span
from tacit_ls.text.likeness import essence, is_closer

_MOST_FIXES = 5
_SIMPLIFIABLE_LINES = 3

Menu = Literal["quickfix", "refactor", "refactor.rewrite"]


@dataclass(frozen=True)
class Offer:
    title: str
    intent: Intent
    instruction: str
    menu: Menu
    diagnostic: int | None = None
    """Which of the diagnostics it fixes."""


@dataclass(frozen=True)
class Code:
    """What an action would work on."""

    source: Source
    span: Span
    definitions: Sequence[Definition]

    @property
    def subject(self) -> Definition | None:
        return self.definitions[0] if len(self.definitions) == 1 else None


@dataclass(frozen=True)
class Action:
    title: str
    fits: Callable[[Code], bool]
    intent: Intent = Intent.EDIT
    instruction: str = ""
    """Default: the intent's usual words."""
    naming: str = ""
    """Ends the title when the code is one definition, with its name for `{}`."""
    menu: Menu = "refactor.rewrite"

    def offer(self, code: Code) -> Offer:
        name = self.naming.format(code.subject.name) if code.subject else ""
        words = self.instruction or usual_words(self.intent, code.source.language)
        return Offer(f"Tacit: {self.title}{name}", self.intent, words, self.menu)


def _is_undocumented(code: Code) -> bool:
    return code.subject is not None and code.subject.doc is None


def _lacks_types(code: Code) -> bool:
    def is_untyped(each: Definition) -> bool:
        is_a_function = each.kind is Kind.FUNCTION
        return not each.is_typed if is_a_function else any(map(is_untyped, each.children))

    language = code.source.language
    return bool(language and language.optional_types) and any(map(is_untyped, code.definitions))


def _is_sizeable(code: Code) -> bool:
    statements = [line for line in essence(code.span.of(code.source.lines)) if not is_closer(line)]
    is_a_function = code.subject is not None and code.subject.kind is Kind.FUNCTION
    return (len(statements) >= _SIMPLIFIABLE_LINES or is_a_function) and not code.source.is_prose


def _is_testable(code: Code) -> bool:
    return not is_test_file(code.source.name) and any(
        (each.kind is Kind.FUNCTION or each.children)
        and not (each.parent and each.parent.kind is Kind.FUNCTION)
        for each in code.definitions
    )


def _always(_: Code) -> bool:
    return True


ACTIONS = (
    Action("Edit with an instruction...", _always),
    Action("Document", _is_undocumented, Intent.DOCUMENT, naming=" {}"),
    Action("Add types", _lacks_types, Intent.TYPES),
    Action("Simplify", _is_sizeable, Intent.SIMPLIFY),
    Action("Write tests", _is_testable, Intent.TEST, naming=" for {}", menu="refactor"),
    Action("Explain", _always, Intent.EXPLAIN, menu="refactor"),
)
_ON_A_BLANK_LINE = (Action("Generate code here", _always, Intent.GENERATE),)


def offers(source: Source, selection: Range, diagnostics: Sequence[Diagnostic]) -> list[Offer]:
    target, fix = find_target(source, selection), usual_words(Intent.FIX, None)
    code = Code(source, target.span, source.outline.within(target.span))
    fixes = (
        Offer(f"Fix with Tacit: {_short(each.message)}", Intent.FIX, fix, "quickfix", number)
        for number, each in enumerate(diagnostics[:_MOST_FIXES])
    )
    actions = _ON_A_BLANK_LINE if target.is_blank(source) else ACTIONS
    return [*fixes, *(each.offer(code) for each in actions if each.fits(code))]


def _short(message: str) -> str:
    line = " ".join(message.split())
    return line if len(line) <= 60 else f"{line[:57]}..."
