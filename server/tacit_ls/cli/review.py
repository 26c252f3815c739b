"""Reviewing a Suggestion in the terminal."""

import asyncio

from tacit_ls.assistant.assistant import Assistant, When
from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.review.suggestion import Influence, Shown, State
from tacit_ls.text.edits import apply_edits, minimal_edits
from tacit_ls.text.unified import unified

_ANSWERS = {
    "accept": ("y", "yes", "a", "accept"),
    "reject": ("n", "no", "reject"),
    "refine": ("r", "refine"),
    "lesson": ("l", "lesson"),
}
_WITHOUT: dict[str, When] = {"t": "skip", "f": "exclude", "n": "mute"}


def diff_of(assistant: Assistant, shown: Shown) -> str:
    document = shown.document
    after = apply_edits(document.text, minimal_edits(document, shown.hunks.values()))
    name = assistant.workspace.name_of(document.uri)
    return unified(name, None if shown.creates_file else document.text, after)


def show(assistant: Assistant, shown: Shown) -> None:
    terminal.show_diff(diff_of(assistant, shown))
    for lesson in _rewrites(shown):
        lines = ", ".join(str(shown.start_after + line + 1) for line in lesson.lines)
        terminal.warn(
            f"Line {lines} follows your lesson {lesson.id[:8]}: {' '.join(lesson.text.split())}"
        )
    for warning in shown.warnings:
        terminal.warn(warning)


def report(assistant: Assistant, before: Shown, after: Shown) -> None:
    name = assistant.workspace.name_of(after.document.uri)
    terminal.err.print(f"Applied to {name}." if after.state is State.ACCEPTED else "Rejected.")
    for warning in after.warnings:
        if warning not in before.warnings:
            terminal.warn(warning)


def review(runner: asyncio.Runner, assistant: Assistant, shown: Shown) -> bool:
    """Ask until the user decides. False if their input ends first."""
    show(assistant, shown)
    while (
        answer := terminal.ask(
            f"Apply? [y]es, [n]o, [r]efine{', [l]esson' * bool(_rewrites(shown))}:"
        )
    ) is not None:
        word, _, rest = answer.partition(" ")
        choice = next((name for name, words in _ANSWERS.items() if word.lower() in words), None)
        if choice == "accept" and rest:
            choice = None  # "y, but rename it" is not a yes.
        if choice == "accept":
            report(assistant, shown, runner.run(assistant.accept(shown.id)))
            return True
        if choice == "reject":
            report(
                assistant,
                shown,
                runner.run(assistant.reject(shown.id, reason=rest.strip() or None)),
            )
            return True
        if choice == "lesson" and _rewrites(shown):
            shown = _without_lessons(runner, assistant, shown)
            show(assistant, shown)
        elif choice != "refine":
            terminal.warn(
                "Answer y, n or r. After n you may add the reason, and after r the change."
            )
        elif instruction := rest.strip() or terminal.ask("What should be different?"):
            try:
                with terminal.waiting() as listener:
                    shown = runner.run(assistant.refine(shown.id, instruction, listener)).suggestion
            except TacitError as error:
                terminal.fail(f"{error.message} The suggestion below still stands.")
            show(assistant, shown)
    return False


def _rewrites(shown: Shown) -> list[Influence]:
    return [each for each in shown.lessons if each.kind == "rewrite"]


def _without_lessons(runner: asyncio.Runner, assistant: Assistant, shown: Shown) -> Shown:
    for lesson in _rewrites(shown):
        terminal.warn(lesson.text)
        answer = terminal.ask("[k]eep it, not this [t]ime, not in this [f]older, [n]ever:") or ""
        if when := _WITHOUT.get(answer.lower()):
            shown = runner.run(assistant.do_without(shown.id, lesson.id, when)).suggestion
    return shown
