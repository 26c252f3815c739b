"""Which of a workspace's files belong in the index."""

import os
import stat
from collections import defaultdict
from dataclasses import dataclass, field

from tacit_ls.privacy.files import is_secret_name
from tacit_ls.syntax.languages import EXTENSIONS
from tacit_ls.workspace.files import stamp_from, stamp_of
from tacit_ls.workspace.ignoring import GITIGNORE, TACITIGNORE, not_ignored
from tacit_ls.workspace.workspace import Workspace

_MOST_FILES = 50_000
_MINIFIED = (".min.js", ".min.mjs", ".min.cjs", "-min.js", ".bundle.js")
_MANIFESTS = {"package.json", "go.mod", "Cargo.toml"}


@dataclass(frozen=True)
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)
    """Of each source file, by its name."""
    manifests: tuple[str, ...] = ()
    landmarks: dict[str, str | None] = field(default_factory=dict)
    """Stamps of the folders and ignore files. A file comes or goes only if one of them changes."""
    by_stem: dict[str, list[str]] = field(default_factory=dict)
    by_folder: dict[str, list[str]] = field(default_factory=dict)

    def is_outdated(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self.landmarks.items())


def list_sources(workspace: Workspace, earlier: Listing) -> Listing:
    """This blocks."""
    root = workspace.root
    # Stamped first, so that a change while git lists the files is not missed.
    before = {path: stamp_of(path) for path in earlier.landmarks}
    everything = workspace.files()
    wanted = (each for each in everything if _is_source(each) or _last(each) in _MANIFESTS)
    stamps, manifests = dict[str, str](), []
    for name in not_ignored(root, (each for each in wanted if not is_secret_name(each))):
        try:
            status = os.lstat(f"{root}/{name}")
        except OSError:
            continue  # Deleted, and not yet staged.
        if _last(name) in _MANIFESTS:
            manifests.append(name)
        elif stat.S_ISREG(status.st_mode) and len(stamps) < _MOST_FILES:
            stamps[name] = stamp_from(status)

    by_stem, by_folder = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name in stamps:
        by_stem[stem_of(name)].append(name)
        by_folder[folder_of(name)].append(name)
    folders = {
        above for each in {"", *map(folder_of, everything)} for above in folders_above(f"{each}/")
    }
    rules = (each for each in everything if _last(each) in (GITIGNORE, TACITIGNORE))
    paths = [f"{root}/{each}" for each in (*folders, *rules, TACITIGNORE, ".git/info/exclude")]
    landmarks = {path: before[path] if path in before else stamp_of(path) for path in paths}
    return Listing(stamps, tuple(manifests), landmarks, dict(by_stem), dict(by_folder))


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def folders_above(name: str) -> list[str]:
    """Nearest first. The last is the workspace's own, which is empty."""
    parts = name.split("/")[:-1]
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]


def stem_of(name: str) -> str:
    return _last(name).rpartition(".")[0]


def distance(one: str, other: str) -> tuple[int, int]:
    """How far the file `other` is from `one`: folders up, then folders down."""
    ours, theirs = one.split("/")[:-1], other.split("/")[:-1]
    shared = 0
    while shared < min(len(ours), len(theirs)) and ours[shared] == theirs[shared]:
        shared += 1
    return len(ours) - shared, len(theirs) - shared


def _last(name: str) -> str:
    return name.rpartition("/")[2]


def _is_source(name: str) -> bool:
    _, dot, extension = _last(name).rpartition(".")
    return bool(dot) and extension.lower() in EXTENSIONS and not name.endswith(_MINIFIED)
