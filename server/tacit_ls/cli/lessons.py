"""`tacit lessons`. Each command imports what it needs, so that `--help` is quick."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tacit_ls.cli import terminal
from tacit_ls.cli.flags import AsJson, Yes
from tacit_ls.cli.library import (
    forget_on_the_team_server,
    observations_in,
    opened,
    print_lesson,
    warn_of_files,
    with_the_team,
)
from tacit_ls.cli.terminal import counted
from tacit_ls.errors import TacitError

if TYPE_CHECKING:
    from tacit_ls.assistant.lessons.membership import Membership
    from tacit_ls.learning.lesson import Lesson
    from tacit_ls.settings.schema import Settings

app = typer.Typer(help="What Tacit has learned in this repository.")

Id = Annotated[str, typer.Argument(metavar="ID", help="From `tacit lessons`. Its start will do.")]
Ids = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Default: it asks about each.")
]


@app.callback(invoke_without_command=True)
def _list(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand:
        return
    with opened() as lessons:
        found = lessons.all()
    if as_json:
        print(json.dumps({"lessons": [each.as_json() for each in found]}))
    elif found:
        for lesson in found:
            print_lesson(lesson, in_full=False)
    else:
        terminal.tell(
            "No lessons here yet. Correct a suggestion and save, or try `tacit learn --from-git`."
        )


@app.command()
def show(id: Id) -> None:
    """Show a lesson with its limits and its evidence."""
    with opened() as lessons:
        lesson = lessons.find(id)
    print_lesson(lesson, in_full=True)
    for each in lesson.evidence:
        terminal.show(f"\n{each.path}, {each.time[:10]}", style="bold")
        terminal.show_correction(each.before, each.after)


@app.command()
def add(
    text: Annotated[
        str,
        typer.Argument(
            help="A note, or with --language a rewrite such as 'print($A) -> log.info($A)'."
        ),
    ],
    language: Annotated[str | None, typer.Option(help="The language of a rewrite.")] = None,
) -> None:
    """Add a note for the model, or a rewrite."""
    from tacit_ls.privacy.mask import Mask

    before, arrow, after = text.partition(" -> ")
    if language and not arrow:
        raise TacitError("bad_lesson", "Write a rewrite as 'OLD -> NEW', in single quotes.")
    if arrow and "$" in before and not language:
        raise TacitError("bad_lesson", "That looks like a rewrite. Give its --language.")
    content = (
        {"language": language, "before": before, "after": after} if language else {"note": text}
    )
    with opened() as lessons:
        print_lesson(lessons.find(lessons.add(Mask(), **content).id), in_full=True)


@app.command()
def mute(
    id: Id,
    folder: Annotated[Path | None, typer.Option(help="Only in this folder.")] = None,
) -> None:
    """Switch a lesson off, with its examples. It is not learned again."""
    with opened() as lessons:
        if folder:
            lessons.exclude(id, lessons.name_of(folder))
        else:
            lessons.mute(id)
        print_lesson(lessons.find(id), in_full=True)


@app.command()
def unmute(id: Id) -> None:
    """Switch a lesson on again, in every folder."""
    with opened() as lessons:
        lessons.unmute(id)
        print_lesson(lessons.find(id), in_full=True)


@app.command()
def forget(id: Id, yes: Yes = False) -> None:
    """Delete a lesson for good, with the observations behind it. It can be learned again."""
    from tacit_ls.assistant.lessons.forgetting import behind

    with opened() as lessons:
        lesson = lessons.find(id)
        others = lessons.resting_on_the_same(id)
        for other in others:
            terminal.warn(f"This also loses evidence, which muting would spare: {other.text}")
        if not yes and sys.stdin.isatty():
            loss = lessons.would_lose(behind(lesson))
            warn_of_files(loss, "This also deletes")
            if (others or loss.files) and not terminal.confirm("Forget it?"):
                return
        loss = lessons.forget(id)
        print(f"Forgot lesson {lesson.id[:8]} and {observations_in(loss)}.")
        warn_of_files(loss, "Deleted")
        forget_on_the_team_server(lessons)
    if lesson.origin == "team":
        terminal.warn("It is still the team's. Mute it, or ask a maintainer to retire it.")
    if lesson.origin == "repository":
        terminal.warn("It is still offered in .tacit/lessons.toml. Mute it, or take it out there.")


@app.command()
def approve(ids: Ids = None, yes: Yes = False) -> None:
    """Use lessons that the repository shares, or that its history suggests."""
    with opened() as lessons:
        waiting = [each for each in lessons.all() if each.state == "proposed"]
        chosen = ids or _chosen(waiting, "Use it?", yes=yes)
        for id in chosen:
            lessons.approve(id)
    if chosen or waiting:
        print(f"Approved {counted(len(chosen), 'lesson')}.")
    else:
        print("No lesson is waiting.")


@app.command()
def share(
    ids: Ids = None,
    everywhere: Annotated[
        bool, typer.Option("--everywhere", help="With your own other repositories instead.")
    ] = False,
    team: Annotated[bool, typer.Option("--team", help="With the team server instead.")] = False,
    replaces: Annotated[
        str | None, typer.Option(metavar="ID", help="The team's lesson that this should replace.")
    ] = None,
    contradicts: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A team's lesson that this is against.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Write lessons to .tacit/lessons.toml, for review in a pull request."""
    if team and everywhere:
        raise TacitError("bad_request", "Give --team or --everywhere, one at a time.")
    if (replaces or contradicts) and not team:
        raise TacitError("bad_request", "--replaces and --contradicts need --team.")
    if team:
        _share_with_the_team(ids, replaces, contradicts or [], yes=yes)
        return
    with opened() as lessons:
        own = _not_yet_shared(lessons.all(), "everywhere" if everywhere else "repository")
        chosen = ids or _chosen(own, "Share it?", yes=yes)
        file, added = lessons.share(chosen, everywhere=everywhere)
    if added:
        terminal.show(f"Added {counted(added, 'lesson')} to {file}.")
    else:
        print("There was nothing new to share.")


def _share_with_the_team(
    ids: list[str] | None, replaces: str | None, contradicts: list[str], *, yes: bool
) -> None:
    async def share(team: "Membership", settings: "Settings") -> None:
        for id in chosen:
            made = await team.share(settings, id, replaces, contradicts)
            against = "".join(f" It conflicts with {each}." for each in made.conflicts)
            said = f"Shared as {made.id}: {made.state}, with {counted(made.votes, 'vote')}."
            terminal.show(f"{said}{against}\n  {made.text}")
        if not settings.is_in_a_team:
            terminal.warn("To get the team's lessons too, set `team = true` or TACIT_TEAM=true.")

    with opened() as lessons:
        own = _not_yet_shared(lessons.all(), "team")
        if chosen := ids or _chosen(own, "Share it, with its evidence?", yes=yes):
            with_the_team(lessons, share, must=True)
        else:
            print("There was nothing to share.")


def _not_yet_shared(lessons: "Iterable[Lesson]", destination: str) -> "list[Lesson]":
    """`destination` is the origin that a lesson has once it is shared there."""
    return [
        each
        for each in lessons
        if each.state == "active" and each.kind != "example" and each.origin != destination
    ]


def _chosen(lessons: "list[Lesson]", question: str, *, yes: bool) -> list[str]:
    chosen = []
    for lesson in lessons:
        print_lesson(lesson, in_full=True)
        if yes or terminal.confirm(question):
            chosen.append(lesson.id)
    return chosen
