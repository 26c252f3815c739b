"""A repository's lessons, as any command opens and prints them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tacit_ls.cli import terminal
from tacit_ls.cli.terminal import counted
from tacit_ls.errors import TacitError
from tacit_ls.home import Home

if TYPE_CHECKING:
    from tacit_ls.assistant.lessons.forgetting import Loss
    from tacit_ls.assistant.lessons.lessons import Lessons
    from tacit_ls.assistant.lessons.membership import Membership
    from tacit_ls.learning.lesson import Lesson
    from tacit_ls.settings.schema import Settings

_INDENT = " " * 10
_SUMMARY_CHARACTERS = 200


@contextmanager
def opened(*, catch_up: bool = True) -> Iterator["Lessons"]:
    from tacit_ls.assistant.lessons.archive import open_lessons

    with closing(open_lessons(Path.cwd(), lambda error: terminal.warn(error.message))) as lessons:
        if catch_up:
            with terminal.waiting() as listener:
                with_the_team(
                    lessons, lambda team, settings: team.sync(settings, is_asked_for=True)
                )
                lessons.library.catch_up(listener.progress)
            for problem in lessons.library.problems:
                terminal.warn(problem)
        yield lessons


def observations_in(loss: "Loss") -> str:
    count = counted(len(loss.stored), "observation")
    if loss.only_in_backups:
        return f"{count}, and {len(loss.only_in_backups)} found only in backups"
    return count


def warn_of_files(loss: "Loss", verb: str) -> None:
    for each in loss.about_files(verb):
        terminal.warn(each)


def forget_on_the_team_server(lessons: "Lessons") -> None:
    if lessons.team.owes_deletions():
        with_the_team(lessons, lambda team, settings: team.send_what_waits(settings))
    if lessons.team.owes_deletions():
        terminal.warn("The team server still has its copies. The next sync with it deletes them.")


def with_the_team(
    lessons: "Lessons",
    act: "Callable[[Membership, Settings], Awaitable[None]]",
    *,
    must: bool = False,
) -> None:
    """Unless it `must`, a wrong setting is only a warning: a user's own lessons need none."""
    from tacit_ls.settings.sources import load_settings

    async def run() -> None:
        try:
            await act(lessons.team, load_settings(Home.find(), None).settings)
        finally:
            await lessons.team.close()

    lessons.team.notice = terminal.warn
    try:
        asyncio.run(run())
    except TacitError as error:
        if must:
            raise
        terminal.warn(error.message)


def print_lesson(lesson: "Lesson", *, in_full: bool, record: str = "") -> None:
    """`record` stands in place of where the lesson came from."""
    facts = [f"{lesson.language} {lesson.kind}".strip()]
    if lesson.state != "active":
        facts.append(lesson.state)
    facts.append(record or _origin_of(lesson))
    if (rate := lesson.success_rate) is not None:
        facts.append(f"kept {lesson.kept} of {lesson.kept + lesson.changed} ({rate:.0%})")
    text = lesson.text if in_full else " ".join(lesson.text.split())[:_SUMMARY_CHARACTERS]
    title = f"{lesson.id[:8]}  {text}".replace("\n", f"\n{_INDENT}")
    terminal.show(title, style="bold" if lesson.state == "active" else "")
    terminal.show(_INDENT + ", ".join(facts), style="dim")
    if in_full:
        for limit in lesson.limits:
            terminal.show(_INDENT + limit, style="dim")


def _origin_of(lesson: "Lesson") -> str:
    origins = {
        "corrections": f"from {counted(len(lesson.sources), 'correction')}",
        "you": "from you",
        "everywhere": "in all your repositories",
    }
    return origins.get(lesson.origin, f"from the {lesson.origin}")
