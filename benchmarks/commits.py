"""Replays a real commit as corrections: the model writes each old line, and the user wants the new.

A site is a changed line that pairs with one new line, in a run of as many lines as it became. It is
right if the Suggestion has the new line and wrong if it has neither, spaces aside. The first two
sites of each habit cannot be right. Every site stands in its own file, as that is so far.
"""

import argparse
import asyncio
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.rig import scripted_user
from tacit_ls.syntax.languages import language_of
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.edits import differences
from tests.support.editor import Refused


def changed_files(clone: Path, commit: str) -> Iterator[tuple[str, list[str], list[str]]]:
    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", "-C", clone, *arguments]).decode(errors="replace")

    for name in git("diff", "--name-only", "--diff-filter=M", f"{commit}^", commit).splitlines():
        if language_of(name):
            old, new = (
                split_lines(git("show", f"{each}:{name}")) for each in (f"{commit}^", commit)
            )
            yield name, old, new


async def replay_site(user: Any, name: str, lines: list[str], at: int, old: str) -> str:
    """`lines` has the wanted line at `at`."""
    editor, new = user.editor, lines[at]
    indent = old[: len(old) - len(old.lstrip())]
    blank = f"{indent}{'#' if name.endswith(('.py', '.rb', '.sh')) else '//'} here"
    editor.open(name, join_lines([*lines[:at], blank, *lines[at + 1 :]]).replace("$0", "$O"))
    editor.range = {"start": {"line": at, "character": 0}, "end": {"line": at + 1, "character": 0}}
    user.model.scripts.clear()
    user.model.will_write(old)
    try:
        suggestion = await editor.edit("write this line")
    except Refused:
        return "refused"
    await editor.accept(suggestion)
    got = suggestion["target"]["newText"].rstrip("\n")
    is_right, is_old = ("".join(got.split()) == "".join(each.split()) for each in (new, old))
    if not is_right:
        below = len(join_lines(lines[at + 1 :]))
        end = len(editor.text) - below - 1
        editor.type(end - len(got), end, new)
    editor.save()
    editor.close()
    if not is_right and not is_old:
        print(
            f"  wrong in {name}:\n    {old.strip()}\n    {got.strip()}\n    {new.strip()} (wanted)"
        )
    return "right" if is_right else "unchanged" if is_old else "wrong"


async def replay(clone: Path, commit: str) -> Counter[str]:
    tally: Counter[str] = Counter()
    async with scripted_user() as user:
        for name, old, new in changed_files(clone, commit):
            for was, now in differences(old, new):
                for before, at in zip(was, now, strict=True) if len(was) == len(now) else ():
                    if "".join(old[before].split()) not in ("", "".join(new[at].split())):
                        so_far = [*new[: at + 1], *old[before + 1 :]]
                        tally[await replay_site(user, name, so_far, at, old[before])] += 1
        lessons = await user.editor.lessons()
    for each in lessons:
        if each["kind"] != "example":
            print(f"  {each['state']} {each['kind']}:", each["text"], *each["limits"], sep="  ")
    return tally


def report(title: str, tally: Counter[str]) -> None:
    shares = ", ".join(
        f"{tally[each]} {each} ({tally[each] / tally.total():.1%})" for each in ("right", "wrong")
    )
    print(f"{title}: {tally.total()} sites, {shares}, {tally['refused']} refused")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="CLONE COMMIT")
    words = parser.parse_args().pairs
    if len(words) % 2:
        parser.error("give a commit after each clone's path")
    pooled: Counter[str] = Counter()
    for clone, commit in zip(words[::2], words[1::2], strict=True):
        tally = asyncio.run(replay(Path(clone), commit))
        report(commit, tally)
        pooled += tally
    report("pooled", pooled)


if __name__ == "__main__":
    main()
