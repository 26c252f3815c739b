"""bubblewrap's command line. The sandbox starts empty, and holds only what is named here."""

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

CACHE = "/var/cache/tacit"

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/snap")
# Root could read these, and a container often runs as root.
_SYSTEM_SECRETS = (
    *("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/environment"),
    *("/etc/ssh", "/etc/ssl/private", "/etc/kubernetes", "/etc/pip.conf", "/etc/npmrc"),
)
_APART = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


def find_bubblewrap() -> str | None:
    return shutil.which("bwrap") if sys.platform == "linux" else None


def outside_the_workspace(
    root: Path, toolchains: Iterable[Path], hidden: Iterable[Path], scratch_bytes: int
) -> list[str]:
    home = Path.home()
    options = [*_APART, "--proc", "/proc", "--dev", "/dev"]
    for each in map(Path, _SYSTEM):
        if each.is_symlink():
            options += ["--symlink", str(each.readlink()), str(each)]
        elif each.is_dir():
            options += read_only(each, each)
    for folder in ("/tmp", *([home] if home.parent != home else [])):
        options += ["--size", str(scratch_bytes), "--tmpfs", str(folder)]
    system, bound = [*map(Path, _SYSTEM)], list[Path]()
    for each in toolchains:
        # The empty home folder hides what was there, even below one of the system's folders.
        is_there = _is_within(each, system) and not _is_within(each, [home])
        if not is_there and not _is_within(each, bound):
            options += read_only(each, each)
            bound.append(each)
    for each in (*map(Path, _SYSTEM_SECRETS), *hidden):
        is_shown = _is_within(each, system + bound) and not each.is_relative_to(root)
        if is_shown and os.path.exists(each) and not each.is_symlink():  # noqa: PTH110
            options += ["--tmpfs", str(each)] if each.is_dir() else read_only(os.devnull, each)
    return options


def overlay(source: Path, upper: Path, work: Path, at: Path) -> list[str]:
    return ["--overlay-src", str(source), "--overlay", str(upper), str(work), str(at)]


def writable(source: Path, at: Path | str) -> list[str]:
    return ["--bind", str(source), str(at)]


def read_only(source: Path | str, at: Path) -> list[str]:
    return ["--ro-bind", str(source), str(at)]


def _is_within(path: Path, folders: Sequence[Path]) -> bool:
    return f"{path}/".startswith(tuple(f"{each}/" for each in folders))
