"""Reading git, which may be missing, without running anything that a repository configures."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path

from tacit_ls.logs import log
from tacit_ls.text.encoding import decode
from tacit_ls.workspace.git_folder import leads_out
from tacit_ls.workspace.programs import find_program
from tacit_ls.workspace.tether import tethered_group

_SAFE_OPTIONS = (
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "core.quotePath=false"),
    *("-c", "submodule.recurse=false"),
    # A clone can bring a whole bare repository with it, config and all, as ordinary files.
    *("-c", "safe.bareRepository=explicit"),
    # A partial clone fetches what it lacks, by a command that the repository may choose.
    *("-c", "protocol.allow=never"),
    "--no-optional-locks",
)
_SAFE_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
# git waits for ever on a pipe that stands where it looks for a file.
_SECONDS = 30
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
    return find_program("git") is not None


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
        self._is_vouched_for = False

    @property
    def root(self) -> Path:
        return find_root(self.folder) or self.folder

    def exists(self) -> bool:
        return self._top() is not None and is_installed() and self.refusal() is None

    def refusal(self) -> str | None:
        """Why git is not used here, although there is a `.git`."""
        top = self._top()
        if top is None or self._is_vouched_for or (part := leads_out(top)) is None:
            return None
        asking = ["git", "config", "--global", "--includes", "-z", "--get-all", "safe.directory"]
        listed = _run(asking, Path(top.anchor), {}) if is_installed() else None
        self._is_vouched_for = os.fsencode(top.as_posix()) in (listed or b"").split(b"\0")
        if self._is_vouched_for:
            return None
        return (
            f"git is not used here, because {part} leads out of this folder. If you set that up, "
            f"run `git config --global --add safe.directory {shlex.quote(top.as_posix())}`."
        )

    def safely(self, *arguments: str) -> tuple[list[str], dict[str, str]]:
        """git's command line and environment, to be run in the folder."""
        top = self._top() or self.folder
        # Or `core.worktree` would choose the files, and a broken `.git` the repository above.
        place = {"GIT_WORK_TREE": str(top), "GIT_CEILING_DIRECTORIES": str(top.parent)}
        return ["git", *_SAFE_OPTIONS, *arguments], _SAFE_ENVIRONMENT | place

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

        # git still lists what was in a folder that has since become a link.
        @cache
        def is_real(folder: str) -> bool:
            above = folder.rpartition("/")[0]
            return not folder or (is_real(above) and not os.path.islink(f"{self.folder}/{folder}"))  # noqa: PTH114

        names = (each for each in _names(listed) if is_real(each.rpartition("/")[0]))
        return [*names] if listed else None

    def ignored(self, names: Sequence[str]) -> set[str] | None:
        """Of these names below the folder, which need not exist. None without git."""
        asked = b"\0".join(os.fsencode(f"./{name}") for name in names)
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # This command refuses it.
        found = self._output("check-ignore", "--stdin", "-z", environment=plain, input=asked)
        if found is None:
            return None
        return {os.fsdecode(each).removeprefix("./") for each in found.split(b"\0")} - {""}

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
        arguments = ("-C", str(self.root), *_STAGED, "-M", "--submodule=short", "--", *paths)
        return _text(self._output(*arguments))

    def uncommitted(self) -> list[str]:
        """Files that differ from the last commit, from the root."""
        names = self._git(*_UNCOMMITTED, "--name-only", "-z", environment=self._without_filters())
        return _names(names)

    def uncommitted_diff(self, name: str, context: int = 3) -> str:
        arguments = ("-C", str(self.root), *_UNCOMMITTED, f"-U{context}", "--", name)
        return _text(self._output(*arguments, environment=self._without_filters()))

    def changed(self) -> list[str]:
        """The folder's files that differ from the last commit or are new, named from it."""
        if not self._git("rev-parse", "--verify", "--quiet", "HEAD"):
            return self.files() or []
        options = ("--relative", "--name-only", "-z")
        known = self._git(*_UNCOMMITTED, *options, environment=self._without_filters())
        new = self._git("ls-files", "-z", "--others", "--exclude-standard")
        return _names(f"{known or ''}\0{new or ''}")

    def committed(self, name: str) -> str | None:
        """A file's text at the last commit, without its last line break."""
        content = self._output("cat-file", "blob", f"HEAD:./{name}")
        return None if content is None else _text(content)

    def log(self, name: str, count: int) -> list[str]:
        options = ("--no-show-signature", "--date=short", "--format=%h %ad %s")
        return (self._git("log", f"-{count}", *options, "--", name or ".") or "").splitlines()

    def own_settings(self) -> list[str]:
        """The keys that its own config sets, or a file that that includes, or a submodule's."""
        listed = self._git("config", "-z", "--list", "--name-only", "--show-scope") or ""
        fields = listed.split("\0")
        pairs = zip(fields[::2], fields[1::2], strict=False)
        keys = [key for scope, key in pairs if scope in ("local", "worktree")]
        index = self._git("-C", str(self.root), "ls-files", "-z", "--stage") or ""
        for name in _names("\0".join(re.findall(r"(?:^|\0)160000 [^\t]*\t([^\0]*)", index))):
            inner = Repository(self.root / name)
            if inner.root == inner.folder and not inner.folder.is_symlink():
                keys += inner.own_settings() if inner.exists() else [f"{name}/.git"]
        return keys

    def pulls_from(self) -> list[str]:
        return (self._git("ls-remote", "--get-url") or "").splitlines()

    def pushes_to(self, remote: str) -> list[str]:
        return (self._git("remote", "get-url", "--push", "--all", remote) or "").splitlines()

    def add_worktree(self, folder: Path) -> bool:
        """With no files, since checking them out would run the repository's filters."""
        quiet, adding = self._without_filters(), ("worktree", "add", "--detach", "--no-checkout")
        self._git(*adding, str(folder), "HEAD", environment=quiet)
        if not (folder / ".git").exists():
            return False
        Repository(folder)._git("read-tree", "HEAD", environment=quiet)
        return True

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
                old, new = (self._output("cat-file", "blob", blob) or b"" for blob in blobs)
                if max(len(old), len(new)) < _LONGEST_BLOB:
                    yield name, _text(old), _text(new)

    def _remote(self) -> str | None:
        listed = self._git("config", "--get-regexp", r"^remote\..*\.url$") or ""
        urls = dict(line.partition(" ")[::2] for line in listed.splitlines())
        url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
        return normalise_remote(url) if url else None

    def _without_filters(self) -> dict[str, str]:
        """Comparing the work tree runs each file's filter. No option turns them all off."""
        listed = self._git("config", "-z", "--name-only", "--get-regexp", r"^(filter|hook)\.") or ""
        keys = [key for key in listed.split("\0") if key]
        environment = {"GIT_CONFIG_COUNT": str(len(keys))}
        for number, key in enumerate(keys):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        return environment

    def _top(self) -> Path | None:
        """The root as git finds it, which is from where the folder really is."""
        return find_root(self.folder) and find_root(Path(os.path.realpath(self.folder)))

    def _git(self, *arguments: str, environment: dict[str, str] | None = None) -> str | None:
        output = self._output(*arguments, environment=environment) or b""
        return output.decode(errors="surrogateescape").removesuffix("\n") or None

    def _output(
        self, *arguments: str, environment: dict[str, str] | None = None, input: bytes | None = None
    ) -> bytes | None:
        if not self.exists():
            return None
        command, safe = self.safely(*arguments)
        return _run(command, self.folder, safe | (environment or {}), input)


def _run(
    command: list[str], folder: Path, environment: dict[str, str], input: bytes | None = None
) -> bytes | None:
    """None if it fails. Given input, 1 only says that nothing matched."""
    import git  # This fails where git is not installed.

    try:
        # GitPython's own time limit needs `ps`, and does not work on Windows.
        running = git.Git(folder).execute(
            command,
            istream=subprocess.PIPE,
            env=environment,
            as_process=True,
            process_group=tethered_group(),
        )
    except (git.GitError, OSError):
        return None
    assert running.proc is not None
    with running.proc as process:
        try:
            output: bytes = process.communicate(input, timeout=_SECONDS)[0]
        except subprocess.TimeoutExpired:
            log("git.stalled")
            process.kill()
            return None
        return output if process.returncode in (0, int(input is not None)) else None


def _text(content: bytes | None) -> str:
    """As the file itself would be read. What is not text is one NUL."""
    decoded = decode(content or b"")
    return decoded[0].removesuffix("\n") if decoded else "\0"


def _names(listed: str | None) -> list[str]:
    """git does not check the names in an index that it did not write."""
    names = {*(listed or "").split("\0")} - {""}
    return sorted(filter(_stays_inside, names))


def _stays_inside(name: str) -> bool:
    path = f"/{name}/".replace("\\", "/")
    return "/../" not in path and path[1] != "/" and path[2:4] != ":/"


def normalise_remote(url: str) -> str:
    """`host/owner/name`, whatever the protocol, and without the credentials a URL may hold."""
    url = url.strip()
    if remote := re.fullmatch(r"(?!file:)\w[\w+.-]*://(?:.*@)?([^/:]+)(?::\d*)?(/[^?#]*).*", url):
        url = (remote[1] + remote[2]).lower()
    elif remote := re.fullmatch(r"(?!file:)(?:[^/@]+@)?([^/:]{2,}):/?(.*)", url):
        url = f"{remote[1]}/{remote[2]}".lower()
    return url.removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
