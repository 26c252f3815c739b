"""Reading git, with the Stage laid over the work tree."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.unified import unified
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.tool import Permission, listed, tool
from tacit_ls.workspace.repository import BINARY, Repository
from tacit_ls.workspace.stage import Stage, is_within


@dataclass(frozen=True)
class _Difference:
    name: str
    old: str | None
    new: str | None
    """Each is None where there is no such file."""

    @property
    def kind(self) -> str:
        if self.old is None:
            return "new"
        return "deleted" if self.new is None else "modified"


@tool("git", Permission.READ)
def git_status(kit: Kit) -> str:
    """Show the branch, and the files that differ from the last commit."""
    branch = repository_of(kit).checkout().branch or "no branch"
    lines = [f"{each.kind}: {each.name}" for each in _differences(kit, "")]
    return f"On {branch}.\n{listed(lines, kit.room - 20, 'Nothing has changed.')}"


@tool("git", Permission.READ)
def git_diff(kit: Kit, path: str = "") -> str:
    """Show what differs from the last commit, your edits included."""
    diffs = (_as_diff(kit, each) for each in _differences(kit, kit.stage.name(path)))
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


def _differences(kit: Kit, within: str) -> Iterator[_Difference]:
    stage, repository = kit.stage, repository_of(kit)
    changed = {*repository.changed(), *stage.touched}
    for name in sorted(changed | _open_files(stage)):
        if not is_within(name, within):
            continue
        with suppress(TacitError):  # It is private, or cannot be read.
            if stage.name(name) != name:  # A link.
                continue
            old, new = _comparable(repository.committed(name)), _comparable(_now(stage, name))
            if old != new or (new == BINARY and name in changed):
                yield _Difference(name, old, new)


def _open_files(stage: Stage) -> set[str]:
    """Those of the editor's that git would look at once they are saved."""
    names = {*stage.unsaved()}
    listed_by_git = {*stage.workspace.files()} if names else set()
    root = stage.workspace.root
    return {name for name in names if name in listed_by_git or not (root / name).exists()}


def _now(stage: Stage, name: str) -> str | None:
    try:
        return stage.peek(name) if stage.exists(name) else None
    except TacitError as error:
        if error.code == "not_text":
            return BINARY
        raise


def _comparable(text: str | None) -> str | None:
    """git may change line breaks as it commits, so they make no difference."""
    return text if text is None or text == BINARY else join_lines(split_lines(text))


def _as_diff(kit: Kit, difference: _Difference) -> str:
    name, old, new = difference.name, difference.old, difference.new
    if BINARY in (old, new):
        return f"{name} differs, and is not text.\n"
    return unified(name, old and kit.shown(name, old), new and kit.shown(name, new))
