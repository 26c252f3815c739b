"""The project's own instructions to assistants."""

from pathlib import Path

from tacit_ls.text.document import join_lines
from tacit_ls.workspace.files import stamp_of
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


def _rules_in(workspace: Workspace, folder: Path) -> str:
    for name in _NAMES:
        above, slash, last = name.rpartition("/")
        for spelling in dict.fromkeys((last, last.lower(), last.capitalize())):
            file = f"{folder}/{above}{slash}{spelling}"
            source = workspace.for_context(Path(file)) if stamp_of(file) else None
            if source and (text := join_lines(source.lines).strip()):
                return text
    return ""
