"""Reviewing a Suggestion in the terminal."""

import asyncio

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.edits import When
from tacit_ls.cli import terminal
from tacit_ls.errors import TacitError
from tacit_ls.review.batches import Offered, ShownBatch
from tacit_ls.review.suggestion import Influence, Shown, State

_ACCEPT = ("y", "yes", "a", "accept")
_REJECT = ("n", "no", "reject")
_WITHOUT: dict[str, When] = {"t": "skip", "f": "exclude", "n": "mute"}


def show(shown: Shown) -> None:
    terminal.show_diff(shown.diff)
    for lesson in _rewrites(shown):
        lines = ", ".join(str(shown.start_after + line + 1) for line in lesson.lines)
        terminal.warn(
            f"Line {lines} follows your lesson {lesson.id[:8]}: {' '.join(lesson.text.split())}"
        )
    for warning in shown.warnings:
        terminal.warn(warning)


def report(before: Shown, after: Offered) -> None:
    terminal.tell(f"Applied to {before.name}." if after.state is State.ACCEPTED else "Rejected.")
    for warning in after.warnings:
        if warning not in before.warnings:
            terminal.warn(warning)


def review(runner: asyncio.Runner, assistant: Assistant, offered: Offered) -> bool:
    """Ask until the user decides. False if their input ends first."""
    if isinstance(offered, ShownBatch):
        return _review_files(runner, assistant, offered)
    show(offered)
    return _review_one(runner, assistant, offered)


def _review_files(runner: asyncio.Runner, assistant: Assistant, batch: ShownBatch) -> bool:
    for each in batch.pending:
        show(each)
    files = terminal.counted(len(batch.pending), "file")
    question = f"Apply to {files}? [y]es, [n]o, [f]ile by file, [l]ater:"
    while (answer := terminal.ask(question)) is not None:
        word, _, rest = answer.partition(" ")
        try:
            if answer.lower() in _ACCEPT:
                runner.run(assistant.reviewing.accept(batch.id))
                terminal.tell(f"Applied to {files}.")
            elif word.lower() in _REJECT:
                runner.run(assistant.reviewing.reject(batch.id, reason=rest.strip() or None))
                terminal.tell("Rejected.")
            elif answer.lower() in ("f", "file"):
                return all(review(runner, assistant, each) for each in batch.pending)
            elif answer.lower() not in ("l", "later"):
                terminal.warn("Answer y, n, f or l. After l, go on chatting: /review asks again.")
                continue
            return True
        except TacitError as error:
            terminal.fail(error.message)
    return False


def _review_one(runner: asyncio.Runner, assistant: Assistant, shown: Shown) -> bool:
    while (answer := terminal.ask(_question_about(shown))) is not None:
        word, _, rest = answer.partition(" ")
        word, rest = word.lower(), rest.strip()
        if word in _ACCEPT and not rest:  # "y but rename it" is not a yes.
            report(shown, runner.run(assistant.reviewing.accept(shown.id)))
            return True
        if word in _REJECT:
            report(shown, runner.run(assistant.reviewing.reject(shown.id, reason=rest or None)))
            return True
        if word in ("l", "lesson") and _rewrites(shown):
            shown = _without_lessons(runner, assistant, shown)
            show(shown)
        elif word not in ("r", "refine"):
            terminal.warn(
                "Answer y, n or r. After n you may add the reason, and after r the change."
            )
        elif instruction := rest or terminal.ask("What should be different?"):
            shown = _refined(runner, assistant, shown, instruction)
            show(shown)
    return False


def _question_about(shown: Shown) -> str:
    if _rewrites(shown):
        return "Apply? [y]es, [n]o, [r]efine, [l]esson:"
    return "Apply? [y]es, [n]o, [r]efine:"


def _refined(runner: asyncio.Runner, assistant: Assistant, shown: Shown, instruction: str) -> Shown:
    try:
        with terminal.waiting() as listener:
            return runner.run(assistant.edits.refine(shown.id, instruction, listener)).suggestion
    except TacitError as error:
        terminal.fail(f"{error.message} The suggestion below still stands.")
        return shown


def _rewrites(shown: Shown) -> list[Influence]:
    return [each for each in shown.lessons if each.kind == "rewrite"]


def _without_lessons(runner: asyncio.Runner, assistant: Assistant, shown: Shown) -> Shown:
    for lesson in _rewrites(shown):
        terminal.warn(lesson.text)
        answer = terminal.ask("[k]eep it, not this [t]ime, not in this [f]older, [n]ever:") or ""
        if when := _WITHOUT.get(answer.lower()):
            shown = runner.run(assistant.edits.do_without(shown.id, lesson.id, when)).suggestion
    return shown
