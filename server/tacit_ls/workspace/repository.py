"""What git knows of a folder: which repository it is, its files, its changes and its history."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from tacit_ls.text.encoding import decode
from tacit_ls.workspace.git import Git, checked_names, find_root
from tacit_ls.workspace.git_config import main_remote

BINARY = "\0"
"""Stands for the content of a file that is not text."""

_DIFF = ("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")
_STAGED = (*_DIFF, "--cached")
# With renames, a private file's lines could appear under its new name.
_UNCOMMITTED = (*_DIFF, "--no-renames", "--ignore-submodules=all", "HEAD")
_LONGEST_BLOB = 500_000


@dataclass(frozen=True)
class Checkout:
    keys: tuple[str, ...]
    """What the repository can be recognised by, surest first."""
    branch: str | None = None
    commit: str | None = None


class Repository:
    """A folder, with or without git. Every method blocks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.git = Git(folder)
        self._root_commit = ""

    @property
    def root(self) -> Path:
        return find_root(self.folder) or self.folder

    def exists(self) -> bool:
        return self.git.is_usable()

    def refusal(self) -> str | None:
        """Why git is not used here, although there is a `.git`."""
        return self.git.refusal()

    def checkout(self) -> Checkout:
        commit = self._head()
        if commit and not self._root_commit:  # Finding it walks the whole history.
            self._root_commit = self.git.text(
                "rev-list", "--max-parents=0", "--first-parent", "HEAD"
            )
        keys = []
        if remote := main_remote(self.git):
            keys.append(f"remote:{remote}")
        if commit and self._root_commit:
            keys.append(f"root:{self._root_commit}")
        keys.append(f"path:{self.root.resolve().as_uri()}")
        branch = self.git.text("symbolic-ref", "--short", "--quiet", "HEAD")
        return Checkout(tuple(keys), branch or None, commit or None)

    def files(self) -> list[str] | None:
        """What git does not ignore below the folder, committed or not. None if it lists nothing."""
        listed = self.git.text("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if not listed:
            return None

        # git still lists what was in a folder that has since become a link.
        @cache
        def is_real(folder: str) -> bool:
            above = folder.rpartition("/")[0]
            return not folder or (is_real(above) and not os.path.islink(f"{self.folder}/{folder}"))  # noqa: PTH114

        return [each for each in _names(listed) if is_real(each.rpartition("/")[0])]

    def ignored(self, names: Sequence[str]) -> set[str] | None:
        """Of these names below the folder, which need not exist. None without git."""
        asked = b"\0".join(os.fsencode(f"./{name}") for name in names)
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # This command refuses it.
        found = self.git.output("check-ignore", "--stdin", "-z", environment=plain, input=asked)
        if found is None:
            return None
        return {os.fsdecode(each).removeprefix("./") for each in found.split(b"\0")} - {""}

    def staged(self) -> list[tuple[str, ...]] | None:
        """Each staged change as its path, or a rename's two, from the root. None without git."""
        if not self.git.text("rev-parse", "--git-dir"):
            return None
        fields = iter(self.git.text(*_STAGED, "--name-status", "-M", "-z").split("\0"))
        return [
            tuple(next(fields) for _ in range(2 if status[0] in "RC" else 1))
            for status in fields
            if status
        ]

    def staged_diff(self, paths: tuple[str, ...]) -> str:
        arguments = ("-C", str(self.root), *_STAGED, "-M", "--submodule=short", "--", *paths)
        return _trimmed_text(self.git.output(*arguments))

    def uncommitted(self) -> list[str]:
        """Files that differ from the last commit, from the root."""
        unfiltered = self.git.without_filters()
        return _names(self.git.text(*_UNCOMMITTED, "--name-only", "-z", environment=unfiltered))

    def uncommitted_diff(self, name: str, context: int = 3) -> str:
        arguments = ("-C", str(self.root), *_UNCOMMITTED, f"-U{context}", "--", name)
        return _trimmed_text(self.git.output(*arguments, environment=self.git.without_filters()))

    def changed(self) -> list[str]:
        """The folder's files that differ from the last commit or are new, named from it."""
        if not self._head():
            return self.files() or []
        options = ("--relative", "--name-only", "-z")
        known = self.git.text(*_UNCOMMITTED, *options, environment=self.git.without_filters())
        new = self.git.text("ls-files", "-z", "--others", "--exclude-standard")
        return _names(f"{known}\0{new}")

    def committed(self, name: str) -> str | None:
        """A file's text at the last commit. None if it had no such file, and BINARY if not text."""
        content = self.git.output("cat-file", "blob", f"HEAD:./{name}")
        return None if content is None else _text(content)

    def log(self, name: str, count: int) -> list[str]:
        options = ("--no-show-signature", "--date=short", "--format=%h %ad %s")
        return self.git.text("log", f"-{count}", *options, "--", name or ".").splitlines()

    def recent_subjects(self) -> list[str]:
        return self.git.text("log", "-5", "--no-show-signature", "--format=%s").splitlines()

    def commits(self, limit: int) -> list[str]:
        """Newest first, merges left out."""
        return self.git.text("rev-list", "--no-merges", f"--max-count={limit}", "HEAD").split()

    def described(self, commit: str) -> tuple[datetime, str]:
        """Its time and its subject."""
        shown = self.git.text("log", "-1", "--no-show-signature", "--format=%ct %s", commit) or "0"
        seconds, _, subject = shown.partition(" ")
        return datetime.fromtimestamp(int(seconds), UTC), subject

    def modified(
        self, commit: str, is_wanted: Callable[[str], bool]
    ) -> Iterator[tuple[str, str, str]]:
        """Each file that a commit changed in place: its name from the root, and its two texts."""
        listed = self.git.text("diff-tree", "-r", "-z", "--no-commit-id", "--diff-filter=M", commit)
        fields = listed.split("\0")
        for status, name in zip(fields[::2], fields[1::2], strict=False):
            _, mode, *blobs, _ = status.split()
            if mode.startswith("100") and is_wanted(name):
                old, new = (self.git.output("cat-file", "blob", blob) or b"" for blob in blobs)
                if max(len(old), len(new)) < _LONGEST_BLOB:
                    yield name, _trimmed_text(old), _trimmed_text(new)

    def _head(self) -> str:
        """Empty before the first commit."""
        return self.git.text("rev-parse", "--verify", "--quiet", "HEAD")


def _text(content: bytes) -> str:
    """As the file itself would be read."""
    decoded = decode(content)
    return decoded[0] if decoded else BINARY


def _trimmed_text(content: bytes | None) -> str:
    return _text(content or b"").removesuffix("\n")


def _names(listed: str) -> list[str]:
    return checked_names(listed.split("\0"))
