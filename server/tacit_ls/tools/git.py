"""Reading git, with the Stage laid over the work tree."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.unified import unified
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Permission, listed, tool
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.stage import is_within


@tool("git", Permission.READ)
def git_status(kit: Kit) -> str:
    """Show the branch, and the files that differ from the last commit."""
    branch = repository_of(kit).checkout().branch or "no branch"
    lines = [
        f"{'new' if old is None else 'deleted' if new is None else 'modified'}: {name}"
        for name, old, new in _differing(kit, "")
    ]
    return f"On {branch}.\n{listed(lines, kit.room - 20, 'Nothing has changed.')}"


@tool("git", Permission.READ)
def git_diff(kit: Kit, path: str = "") -> str:
    """Show what differs from the last commit, your edits included."""
    diffs = (
        unified(name, old and kit.shown(name, old), new and kit.shown(name, new))
        for name, old, new in _differing(kit, kit.stage.name(path))
    )
    return "".join(diffs) or "Nothing has changed."


@tool("git", Permission.READ)
def git_log(kit: Kit, path: str = "", count: Annotated[int, Field(ge=1, le=100)] = 10) -> str:
    """Show the latest commits, or those of one file."""
    return listed(repository_of(kit).log(kit.stage.name(path), count), kit.room, "There are none.")


def repository_of(kit: Kit) -> Repository:
    repository = kit.stage.workspace.repository
    if not repository.exists():
        usual = "This is not a git repository, or git is not installed."
        raise TacitError("no_git", repository.refusal() or usual)
    return repository


def _differing(kit: Kit, within: str) -> Iterator[tuple[str, str | None, str | None]]:
    stage, repository = kit.stage, repository_of(kit)
    for name in sorted({*repository.changed(), *stage.touched, *stage.unsaved()}):
        if not is_within(name, within):
            continue
        with suppress(TacitError):  # It is private, or not text.
            if stage.name(name) != name:  # A link.
                continue
            texts = repository.committed(name), stage.peek(name) if stage.exists(name) else None
            old, new = (each and join_lines(split_lines(each)) for each in texts)
            if old != new and "\0" not in (old or ""):
                yield name, old, new
