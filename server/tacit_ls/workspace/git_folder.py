"""Whether a folder's `.git` is its own.

One that came in an archive can name another repository on this machine, whose files git would show.
"""

import os
from contextlib import suppress
from pathlib import Path

_READ_BY_GIT = ("HEAD", "config", "index", "objects", "packed-refs", "refs")
_LONGEST_POINTER = 4096


def leads_out(root: Path) -> Path | None:
    """The part of it that does, if any. `root` has no links in it."""
    own = _git_folder(root)
    if not (own.is_relative_to(root) or _is_a_worktree(root, own) or _is_a_submodule(root, own)):
        return root / ".git"
    common = _named_in(own / "commondir") or own
    if common != own and common / "worktrees" != own.parent:
        return own / "commondir"
    if _named_in(alternates := common / "objects/info/alternates"):
        return alternates
    parts = (folder / name for folder in {own, common} for name in _READ_BY_GIT)
    with suppress(OSError), os.scandir(common / "objects") as entries:
        links = [Path(each) for each in entries if each.is_symlink()]
        return next((each for each in (*parts, *links) if _is_odd(each, common)), None)
    return None


def _git_folder(root: Path) -> Path:
    return _named_in(root / ".git", root) or Path(os.path.realpath(root / ".git"))


def _is_a_worktree(root: Path, own: Path) -> bool:
    """Its repository names it in turn, or names the place that it was moved from."""
    back = _named_in(own / "gitdir")
    return back is not None and (back == root / ".git" or not os.path.lexists(back))


def _is_a_submodule(root: Path, own: Path) -> bool:
    return any(own.is_relative_to(_git_folder(each) / "modules") for each in root.parents)


def _named_in(file: Path, start: Path | None = None) -> Path | None:
    """The path that a file holds, which is relative to `start` or else to the file's folder."""
    with suppress(OSError, ValueError):
        if file.is_file():
            with file.open("rb") as opened:
                written = os.fsdecode(opened.read(_LONGEST_POINTER)).rstrip("\r\n")
            path = (start or file.parent) / written.removeprefix("gitdir: ").partition("\0")[0]
            return Path(os.path.realpath(path)) if written else None
    return None


def _is_odd(part: Path, common: Path) -> bool:
    """A link that leads elsewhere, or a pipe, on which git would wait."""
    if part.is_symlink() and not Path(os.path.realpath(part)).is_relative_to(common):
        return True
    return part.exists() and not (part.is_file() or part.is_dir())
