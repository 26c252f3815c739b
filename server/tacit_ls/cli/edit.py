"""`tacit edit`."""

import asyncio
import sys

from tacit_ls.cli import review, terminal
from tacit_ls.cli.location import Location, open_assistant
from tacit_ls.errors import TacitError


def edit(where: str, instruction: str, *, yes: bool, diff: bool) -> None:
    location = Location.parse(where)
    assistant = open_assistant(location)
    with asyncio.Runner() as runner:
        try:
            with terminal.waiting() as listener:
                shown = runner.run(
                    assistant.edits.edit(location.place(assistant), instruction, listener)
                ).suggestion
            if diff and not terminal.out.is_terminal:
                patch = shown.diff
                sys.stdout.buffer.write(patch.encode("utf-8", "replace"))
                for warning in shown.warnings:
                    terminal.warn(warning)
            elif diff or yes:
                review.show(shown)
            if yes:
                review.report(shown, runner.run(assistant.reviewing.accept(shown.id)))
            elif not diff and not review.review(runner, assistant, shown):
                message = (
                    "No answer, so nothing was changed. Pass --yes to apply, or --diff to look."
                )
                raise TacitError("no_answer", message)
        finally:
            runner.run(assistant.close())
