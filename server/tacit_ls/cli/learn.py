"""`tacit learn`."""

from tacit_ls.cli import terminal
from tacit_ls.cli.library import opened, print_lesson
from tacit_ls.cli.terminal import counted


def learn_from_git(commits: int, *, yes: bool) -> None:
    with opened() as lessons:
        with terminal.waiting() as listener:
            found = lessons.learn_from_history(commits, listener.progress)
        used = 0
        answer: str | None = "yes" if yes else ""
        for each in found:
            record = f"{each.places} places in {counted(each.commits, 'commit')}"
            print_lesson(lessons.find(each.given.id), in_full=True, record=record)
            terminal.show_correction(*each.example)
            if not yes and answer is not None:  # After the input has ended, the rest are listed.
                answer = terminal.ask("Use it? [y/N]")
            if answer and answer.lower() in ("y", "yes"):
                lessons.approve(each.given.id)
                used += 1
    said = f"Found {counted(len(found), 'new rewrite')}, with {used} now in use."
    if used < len(found):
        said += " `tacit lessons approve` asks about the others again."
    print(said)
