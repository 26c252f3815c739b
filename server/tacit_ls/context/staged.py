"""The staged diff, for writing a commit message."""

from dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.workspace.workspace import Workspace

_MOST_DIFFS = 40


@dataclass(frozen=True)
class Staged:
    names: list[str]
    diffs: list[str]
    recent_subjects: list[str]


def staged_changes(workspace: Workspace) -> Staged:
    repository = workspace.repository
    changes = repository.staged()
    if changes is None:
        message = f"{workspace.root} is not in a git repository, or git is not installed."
        message = repository.refusal() or message
        raise TacitError("no_repository", f"{message} `/commit` describes what `git add` staged.")
    public = [paths for paths in changes if not any(map(workspace.is_private_in_repository, paths))]
    if not public:
        what = "Only private files are staged" if changes else "Nothing is staged"
        raise TacitError("nothing_staged", f"{what}. Stage a change with `git add`, and ask again.")
    return Staged(
        [" -> ".join(paths) for paths in public],
        [repository.staged_diff(paths) for paths in public[:_MOST_DIFFS]],
        repository.recent_subjects(),
    )
