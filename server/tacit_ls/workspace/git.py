"""Running git, which may be missing, without running anything that a repository configures."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from tacit_ls.logs import log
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


def is_installed() -> bool:
    return find_program("git") is not None


def find_root(folder: Path) -> Path | None:
    return next((each for each, git in _places_for_git(folder) if os.access(git, os.F_OK)), None)


@lru_cache(maxsize=256)  # Making the paths takes longer than looking, on every keystroke.
def _places_for_git(folder: Path) -> list[tuple[Path, str]]:
    return [(each, str(each / ".git")) for each in (folder, *folder.parents)]


class Git:
    """git as it is run in one folder. Every method blocks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._is_vouched_for = False

    def is_usable(self) -> bool:
        return self._top() is not None and is_installed() and self.refusal() is None

    def refusal(self) -> str | None:
        """Why git is not used here, although there is a `.git`."""
        top = self._top()
        if top is None or self._is_vouched_for:
            return None
        part = leads_out(top)
        if part is None:
            return None
        self._is_vouched_for = _is_a_safe_directory(top)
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

    def without_filters(self) -> dict[str, str]:
        """An environment for comparing the work tree, which would run each file's filter.

        No option turns them all off, so each is set to nothing by its name.
        """
        listed = self.text("config", "-z", "--name-only", "--get-regexp", r"^(filter|hook)\.")
        keys = [key for key in listed.split("\0") if key]
        environment = {"GIT_CONFIG_COUNT": str(len(keys))}
        for number, key in enumerate(keys):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        return environment

    def text(self, *arguments: str, environment: Mapping[str, str] | None = None) -> str:
        """What it prints, without the last line break. Empty if it fails."""
        output = self.output(*arguments, environment=environment) or b""
        return output.decode(errors="surrogateescape").removesuffix("\n")

    def output(
        self,
        *arguments: str,
        environment: Mapping[str, str] | None = None,
        input: bytes | None = None,
    ) -> bytes | None:
        """None if it fails, or if git is not used here."""
        if not self.is_usable():
            return None
        command, safe = self.safely(*arguments)
        return _run(command, self.folder, {**safe, **(environment or {})}, input)

    def _top(self) -> Path | None:
        """The root as git finds it, which is from where the folder really is."""
        if find_root(self.folder) is None:
            return None
        return find_root(Path(os.path.realpath(self.folder)))


def checked_names(names: Iterable[str]) -> list[str]:
    """Those that stay inside the repository: git does not check an index that it did not write."""
    return sorted({name for name in names if name and _stays_inside(name)})


def _stays_inside(name: str) -> bool:
    name = name.replace("\\", "/")
    is_absolute = name.startswith("/") or f"{name}/"[1:3] == ":/"
    return not is_absolute and ".." not in name.split("/")


def _is_a_safe_directory(top: Path) -> bool:
    """Whether the user's own config names it exactly."""
    if not is_installed():
        return False
    asking = ["git", "config", "--global", "--includes", "-z", "--get-all", "safe.directory"]
    listed = _run(asking, Path(top.anchor), {}) or b""
    return os.fsencode(top.as_posix()) in listed.split(b"\0")


def _run(
    command: list[str], folder: Path, environment: dict[str, str], input: bytes | None = None
) -> bytes | None:
    """None if it fails."""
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
        matched_nothing = input is not None and process.returncode == 1
        return output if process.returncode == 0 or matched_nothing else None
