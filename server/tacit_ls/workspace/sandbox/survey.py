"""What in a workspace a command must not see, and which folders hold its dependencies."""

import os
from dataclasses import dataclass
from pathlib import Path

from tacit_ls.privacy.files import is_secret_name
from tacit_ls.workspace.ignoring import not_private

_INSTALLED = ("node_modules", "site-packages")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


@dataclass(frozen=True)
class Survey:
    private: list[str]
    """Git ignores most of them, so this cannot go by its list."""
    dependencies: list[str]
    """They are shown whole: a library's certificates and test keys are not the user's secrets."""


def survey(root: Path) -> Survey:
    names, private, dependencies, waiting = [], [], [], [""]
    while waiting:
        folder = waiting.pop()
        try:
            entries = [*os.scandir(root / folder)]
        except OSError:
            private.append(folder.rstrip("/"))
            continue
        if folder and any(each.name in _MARKS_OF_AN_ENVIRONMENT for each in entries):
            dependencies.append(folder.rstrip("/"))
            continue
        for entry in entries:
            name = folder + entry.name
            if not entry.is_dir(follow_symlinks=False):
                names.append(name)
            elif entry.name in _INSTALLED:
                dependencies.append(name)
            elif is_secret_name(f"{name}/_"):
                private.append(name)
            else:
                waiting.append(f"{name}/")
    private_files = set(names) - set(not_private(root, names))
    return Survey([*filter(None, private), *private_files], dependencies)
