"""`tacit learn`."""

from tacit_ls.cli import terminal
from tacit_ls.cli.library import opened, print_lesson
from tacit_ls.cli.terminal import counted


def learn_from_git(commits: int, *, yes: bool) -> None:
    with opened() as lessons:
        with terminal.waiting() as listener:
            found = lessons.learn_from_history(commits, listener.progress)
        used, can_ask = 0, not yes
        for each in found:
            print_lesson(
                lessons.find(each.given.id),
                in_full=True,
                record=f"{each.places} places in {counted(each.commits, 'commit')}",
            )
            terminal.show_diff(
                "".join(f"{sign} {text}\n" for sign, text in zip("-+", each.example, strict=True))
            )
            answer = terminal.ask("Use it? [y/N]") if can_ask else None
            can_ask = answer is not None
            if yes or (answer or "").lower() in ("y", "yes"):
                lessons.approve(each.given.id)
                used += 1
    rest = " `tacit lessons approve` asks about the others again." * (used < len(found))
    print(f"Found {counted(len(found), 'new rewrite')}, with {used} now in use.{rest}")
