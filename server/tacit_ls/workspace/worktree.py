"""A git worktree that starts as the user's files are now, unsaved or not. It blocks."""

from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.text.buffers import Buffers
from tacit_ls.workspace.git import Git
from tacit_ls.workspace.removal import remove
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.sandbox.scratch import Laid, Scratch
from tacit_ls.workspace.stage import Stage
from tacit_ls.workspace.workspace import Workspace


def require_a_commit(workspace: Workspace) -> None:
    if not workspace.repository.checkout().commit:
        message = "A parallel task needs a git repository with a commit. Make one, or use /agent."
        raise TacitError("no_git", message)


def open_worktree(workspace: Workspace, folder: Path) -> Workspace:
    """Private files and those that git ignores are not in it."""
    repository, now = workspace.repository, Stage(workspace).as_of_now()
    if not _add_empty_worktree(repository.git, folder):
        message = "git could not add a worktree. `git worktree list` may say why."
        raise TacitError("no_git", message)
    root = folder / workspace.root.relative_to(repository.root)
    unsaved = {name: Laid(each.document.text, name) for name, each in now.unsaved().items()}
    try:
        root.mkdir(parents=True, exist_ok=True)
        Scratch(root, workspace.root, is_a_layer=False).lay_out(unsaved, now.files())
    except OSError as error:
        message = (
            f"The worktree could not be filled: {error.strerror}. Check the disk's free space."
        )
        raise TacitError("unwritable", message) from error
    return Workspace(root, Buffers())


def close_worktree(repository: Repository, folder: Path) -> None:
    remove(folder)
    repository.git.output("worktree", "remove", "--force", str(folder))


def _add_empty_worktree(git: Git, folder: Path) -> bool:
    """Checking its files out would run the repository's filters."""
    unfiltered = git.without_filters()
    adding = ("worktree", "add", "--detach", "--no-checkout", str(folder), "HEAD")
    git.output(*adding, environment=unfiltered)
    if not (folder / ".git").exists():
        return False
    Git(folder).output("read-tree", "HEAD", environment=unfiltered)
    return True
