"""Reading git, which may be missing, without running anything that a repository configures."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

_SAFE_OPTIONS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.quotePath=false"),
    # A partial clone fetches what it lacks, by a command that the repository may choose.
    *("-c", "protocol.allow=never"),
    "--no-optional-locks",
    "--literal-pathspecs",
)
_SAFE_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}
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


def is_installed() -> bool:
    return shutil.which("git") is not None


def find_root(folder: Path) -> Path | None:
    return next((each for each, git in _places_for_git(folder) if os.access(git, os.F_OK)), None)


@lru_cache(maxsize=256)  # Making the paths takes longer than looking, on every keystroke.
def _places_for_git(folder: Path) -> list[tuple[Path, str]]:
    return [(each, str(each / ".git")) for each in (folder, *folder.parents)]


class Repository:
    """A folder, with or without git. Every method blocks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root_commit: str | None = None

    @property
    def root(self) -> Path:
        return find_root(self.folder) or self.folder

    def exists(self) -> bool:
        return find_root(self.folder) is not None and is_installed()

    def checkout(self) -> Checkout:
        commit = self._git("rev-parse", "--verify", "--quiet", "HEAD")
        if commit and not self._root_commit:  # Finding it walks the whole history.
            self._root_commit = self._git("rev-list", "--max-parents=0", "--first-parent", "HEAD")
        keys = {"remote": self._remote(), "root": commit and self._root_commit}
        return Checkout(
            (
                *(f"{kind}:{key}" for kind, key in keys.items() if key),
                f"path:{self.root.resolve().as_uri()}",
            ),
            self._git("symbolic-ref", "--short", "--quiet", "HEAD"),
            commit,
        )

    def files(self) -> list[str] | None:
        """What git does not ignore below the folder, committed or not. None without git."""
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return sorted({*listed.split("\0")} - {""}) if listed else None

    def ignored(self, names: Sequence[str]) -> set[str] | None:
        """Of these names below the folder, which need not exist. None without git."""
        if not self.exists():
            return None
        # GitPython cannot feed a command, and this one takes no `--literal-pathspecs`.
        done = subprocess.run(
            ["git", *_SAFE_OPTIONS[:-1], "check-ignore", "--stdin", "-z"],
            input=b"\0".join(os.fsencode(f"./{name}") for name in names),
            cwd=self.folder,
            env=os.environ | _SAFE_ENVIRONMENT,
            capture_output=True,
        )
        found = {os.fsdecode(each).removeprefix("./") for each in done.stdout.split(b"\0")}
        return found - {""} if done.returncode in (0, 1) else None

    def staged(self) -> list[tuple[str, ...]] | None:
        """Each staged change as its path, or a rename's two, from the root. None without git."""
        if self._git("rev-parse", "--git-dir") is None:
            return None
        fields = iter((self._git(*_STAGED, "--name-status", "-M", "-z") or "").split("\0"))
        return [
            tuple(next(fields) for _ in range(2 if status[0] in "RC" else 1))
            for status in fields
            if status
        ]

    def staged_diff(self, paths: tuple[str, ...]) -> str:
        return (
            self._git("-C", str(self.root), *_STAGED, "-M", "--submodule=short", "--", *paths) or ""
        )

    def uncommitted(self) -> list[str]:
        """Files that differ from the last commit, from the root."""
        names = self._git(*_UNCOMMITTED, "--name-only", "-z", environment=self._without_filters())
        return [name for name in (names or "").split("\0") if name]

    def uncommitted_diff(self, name: str, context: int = 3) -> str:
        arguments = ("-C", str(self.root), *_UNCOMMITTED, f"-U{context}", "--", name)
        return self._git(*arguments, environment=self._without_filters()) or ""

    def changed(self) -> list[str]:
        """The folder's files that differ from the last commit or are new, named from it."""
        if not self._git("rev-parse", "--verify", "--quiet", "HEAD"):
            return self.files() or []
        options = ("--relative", "--name-only", "-z")
        known = self._git(*_UNCOMMITTED, *options, environment=self._without_filters())
        new = self._git("ls-files", "-z", "--others", "--exclude-standard")
        return sorted({*f"{known or ''}\0{new or ''}".split("\0")} - {""})

    def committed(self, name: str) -> str | None:
        """A file's text at the last commit, without its last line break."""
        text = self._git("cat-file", "blob", f"HEAD:./{name}")
        return text or ("" if self._git("cat-file", "-t", f"HEAD:./{name}") else None)

    def log(self, name: str, count: int) -> list[str]:
        options = ("--no-show-signature", "--date=short", "--format=%h %ad %s")
        return (self._git("log", f"-{count}", *options, "--", name or ".") or "").splitlines()

    def own_settings(self) -> list[str]:
        """The keys that the repository's own config sets, or a file that it includes."""
        fields = (self._git("config", "-z", "--list", "--name-only", "--show-scope") or "").split(
            "\0"
        )
        pairs = zip(fields[::2], fields[1::2], strict=False)
        return [key for scope, key in pairs if scope in ("local", "worktree")]

    def remotes(self) -> dict[str, str]:
        """Where each is pushed to, without credentials."""
        lines = (each.split() for each in (self._git("remote", "--verbose") or "").splitlines())
        return {each[0]: normalise_remote(each[1]) for each in lines if each[-1] == "(push)"}

    def add_worktree(self, folder: Path) -> bool:
        """With no files, since checking them out would run the repository's filters."""
        self._git("worktree", "add", "--detach", "--no-checkout", str(folder), "HEAD")
        self._git("-C", str(folder), "read-tree", "HEAD")
        return (folder / ".git").exists()

    def remove_worktree(self, folder: Path) -> None:
        self._git("worktree", "remove", "--force", str(folder))

    def recent_subjects(self) -> list[str]:
        return (self._git("log", "-5", "--no-show-signature", "--format=%s") or "").splitlines()

    def commits(self, limit: int) -> list[str]:
        """Newest first, merges left out."""
        return (self._git("rev-list", "--no-merges", f"--max-count={limit}", "HEAD") or "").split()

    def described(self, commit: str) -> tuple[datetime, str]:
        """Its time and its subject."""
        shown = self._git("log", "-1", "--no-show-signature", "--format=%ct %s", commit) or "0"
        seconds, _, subject = shown.partition(" ")
        return datetime.fromtimestamp(int(seconds), UTC), subject

    def modified(
        self, commit: str, is_wanted: Callable[[str], bool]
    ) -> Iterator[tuple[str, str, str]]:
        """Each file that a commit changed in place: its name from the root, and its two texts."""
        listed = (
            self._git("diff-tree", "-r", "-z", "--no-commit-id", "--diff-filter=M", commit) or ""
        )
        fields = listed.split("\0")
        for status, name in zip(fields[::2], fields[1::2], strict=False):
            _, mode, *blobs, _ = status.split()
            if mode.startswith("100") and is_wanted(name):
                old, new = (self._git("cat-file", "blob", blob) or "" for blob in blobs)
                if max(len(old), len(new)) < _LONGEST_BLOB:
                    yield name, old, new

    def _remote(self) -> str | None:
        listed = self._git("config", "--get-regexp", r"^remote\..*\.url$") or ""
        urls = dict(line.partition(" ")[::2] for line in listed.splitlines())
        url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
        return normalise_remote(url) if url else None

    def _without_filters(self) -> dict[str, str]:
        """Comparing the work tree runs each file's filter. No option turns them all off."""
        listed = self._git("config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
        keys = [key for key in listed.split("\0") if key]
        environment = {"GIT_CONFIG_COUNT": str(len(keys))}
        for number, key in enumerate(keys):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        return environment

    def _git(self, *arguments: str, environment: dict[str, str] | None = None) -> str | None:
        if not self.exists():
            return None
        import git  # This fails where git is not installed.

        try:
            output = git.Git(self.folder).execute(
                ["git", *_SAFE_OPTIONS, *arguments], env=_SAFE_ENVIRONMENT | (environment or {})
            )
        except (git.GitError, OSError):
            return None
        return str(output) or None


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the protocol, and without the credentials a URL may hold."""
    url = url.strip()
    if remote := re.fullmatch(r"(?!file:)\w[\w+.-]*://(?:.*@)?([^/:]+)(?::\d*)?(/[^?#]*).*", url):
        url = (remote[1] + remote[2]).lower()
    elif remote := re.fullmatch(r"(?!file:)(?:[^/@]+@)?([^/:]{2,}):/?(.*)", url):
        url = f"{remote[1]}/{remote[2]}".lower()
    return url.removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
