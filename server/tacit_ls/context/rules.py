"""The project's own instructions to assistants."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.document import join_lines
from tacit_ls.workspace.ignoring import is_ignored
from tacit_ls.workspace.workspace import Workspace

_NAMES = (
    "AGENTS.md",
    "CLAUDE.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
    "copilot-instructions.md",
)


def project_rules(workspace: Workspace, file: Path | None) -> str:
    """From each folder between the file and the repository's root, the first of these it has.

    The nearest come first, so that they are the last to be cut.
    """
    top = workspace.repository.root
    start = file.parent if file and file.is_relative_to(workspace.root) else workspace.root
    folders = [folder for folder in (start, *start.parents) if folder.is_relative_to(top)]
    return "\n\n".join(filter(None, (_rules_in(workspace, folder) for folder in folders)))


def unusable_files(root: Path) -> list[str]:
    """What is wrong with the root's `.tacitignore` and rules. A request goes on without rules."""
    workspace = Workspace(root, Buffers())
    try:
        is_ignored(root / "_")
    except TacitError as error:
        return [error.message]
    return [
        f"{file} is not used: it is private, is not text, or leads out of the repository."
        for file in _files_in(root)
        if workspace.for_context(file) is None
    ]


def _rules_in(workspace: Workspace, folder: Path) -> str:
    sources = filter(None, map(workspace.for_context, _files_in(folder)))
    return next(filter(None, (join_lines(each.lines).strip() for each in sources)), "")


def _files_in(folder: Path) -> Iterator[Path]:
    for name in _NAMES:
        above, slash, last = name.rpartition("/")
        files = (f"{folder}/{above}{slash}{each}" for each in _spellings(last))
        yield from (Path(each) for each in files if os.access(each, os.F_OK))


@cache
def _spellings(name: str) -> list[str]:
    stem, dot, ending = name.rpartition(".")
    cases = (name, name.lower(), name.capitalize(), name.upper(), stem.upper() + dot + ending)
    return [*dict.fromkeys((*cases, f"{name}.txt"))]  # Notepad adds that unasked.
