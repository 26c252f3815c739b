"""One folder of the user's: its files as the editor has them, and which of them are private."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import filterfalse, islice
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.limits import file_too_large
from tacit_ls.privacy.files import is_secret_file
from tacit_ls.syntax.source import Source
from tacit_ls.text.buffers import Buffers, Snapshot
from tacit_ls.text.document import Document
from tacit_ls.text.uris import home_of, identity, last_segment, path_of
from tacit_ls.workspace.files import read_file, stamp_of
from tacit_ls.workspace.git import find_root
from tacit_ls.workspace.ignoring import git_ignores, git_rules, is_ignored
from tacit_ls.workspace.repository import Repository

_NOT_THE_USERS = {"node_modules", "__pycache__", "venv", "site-packages", "target", "vendor"}
_MAX_FILES_WITHOUT_GIT = 20_000


class Workspace:
    def __init__(self, root: Path, buffers: Buffers, *, is_a_project: bool = True) -> None:
        """Without git, a folder that is no project has only the files directly in it."""
        self.root, self.buffers = root, buffers
        self.is_a_project = is_a_project and not _holds_everything(root)
        self.repository = Repository(root)

    def snapshot(self, uri: str) -> Snapshot:
        """The editor's text, saved or not, or else the disk's."""
        if buffer := self.buffers.get(uri):
            return buffer
        if self.buffers.is_too_large(uri):
            next_step = "Split it, or edit it by hand. If it is smaller by now, open it again."
            raise file_too_large(self.name_of(uri), next_step)
        path = path_of(uri)
        if path is None:
            raise TacitError("no_such_file", f"{uri} is not open. Open it and ask again.")
        return Snapshot(Document(uri, read_file(path)[0]))

    def exists(self, uri: str) -> bool:
        path = path_of(uri)
        is_open = self.buffers.get(uri) is not None or self.buffers.is_too_large(uri)
        return is_open or (path is not None and path.exists())

    def is_folder(self, uri: str) -> bool:
        path = path_of(uri)
        return path is not None and path.is_dir()

    @staticmethod
    def is_same(uri: str, other: str | None) -> bool:
        return other is not None and identity(uri) == identity(other)

    def source(self, document: Document) -> Source:
        return Source(document, self.name_of(document.uri))

    def name_of(self, uri: str) -> str:
        path = path_of(uri)
        if path is None:
            return last_segment(uri)
        return (
            path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name
        )

    def path_in_repository(self, uri: str) -> str:
        """From the repository's root, whichever of its folders the editor has open."""
        path, top = home_of(uri), self.repository.root
        return (
            path.relative_to(top).as_posix()
            if path and path.is_relative_to(top)
            else self.name_of(uri)
        )

    def for_context(self, path: Path) -> Source | None:
        """A file that the user did not ask about, if it may be shown to a model."""
        is_ours = Path(os.path.realpath(path)).is_relative_to(self.repository.root.resolve())
        if not is_ours or self.is_private(path.as_uri()):
            return None
        try:
            return self.source(self.snapshot(path.as_uri()).document)
        except TacitError:
            return None

    def is_private(self, uri: str) -> bool:
        path = home_of(uri)
        if path is None:
            return is_secret_file(Path(last_segment(uri)))
        # A harmless name may be a link to a private file.
        spellings = {path, Path(os.path.realpath(path))}
        return any(is_secret_file(each) or is_ignored(each) for each in spellings)

    def is_private_in_repository(self, path: str) -> bool:
        """For a path from the repository's top, as Observations and git have them."""
        return self.is_private((self.repository.root / path).as_uri())

    def require_public(self, uri: str) -> None:
        if self.is_private(uri):
            raise TacitError(
                "private_file",
                f"{self.name_of(uri)} is private: it may hold secrets, or a .tacitignore names it. "
                "Tacit shows no such file to a model, so edit it by hand.",
            )

    def files(self) -> list[str]:
        """Names of the files that belong to the project. This blocks."""
        listed = self.repository.files()
        return list(islice(self._walk(), _MAX_FILES_WITHOUT_GIT)) if listed is None else listed

    def files_throughout(self) -> list[str]:
        """With those of submodules and other repositories inside it. This blocks."""
        names, has_modules = self.files(), (self.repository.root / ".gitmodules").exists()
        inner = {
            name: Workspace(self.root / name, self.buffers).files_throughout()
            for name in names
            if (has_modules or name.endswith("/"))
            and stamp_of(f"{self.root}/{name}/.git")
            and not (self.root / name).is_symlink()
        }
        own = (name for name in names if name not in inner)
        return [*own, *(f"{top.rstrip('/')}/{each}" for top in inner for each in inner[top])]

    def ignored(self, names: Sequence[str], over: Path | None = None) -> set[str]:
        """Those that git would ignore, with the files of `over` laid on top. This blocks."""
        by_git = self._ignored_by_git(names)
        if by_git is None:
            installed = {
                name for name in names if _NOT_THE_USERS.intersection(name.split("/")[:-1])
            }
            return installed | git_ignores([over, self.root] if over else [self.root], names)
        # A tool's cache brings its own `.gitignore`, which git has not seen.
        new = [name for name in names if not (self.root / name).exists()]
        return by_git | (git_ignores([over], new) if over else set())

    def _ignored_by_git(self, names: Sequence[str]) -> set[str] | None:
        """git will not speak for a submodule's files, so each is asked of its own repository."""
        if not self.repository.exists():
            return None

        @cache
        def top_of(folder: str) -> str:
            top = find_root(self.root / folder)
            if top is None or self.root not in top.parents:
                return ""
            return f"{top.relative_to(self.root).as_posix()}/"

        by_top: dict[str, list[str]] = {}
        for name in names:
            top = top_of(name.rpartition("/")[0])
            by_top.setdefault(top, []).append(name[len(top) :])
        found = {top: Repository(self.root / top).ignored(own) for top, own in by_top.items()}
        return {top + name for top, own in found.items() for name in own or ()}

    def _walk(self) -> Iterator[str]:
        is_ignored_by_git = git_rules([self.root])
        for folder, folders, names in os.walk(self.root):
            here = "".join(f"{each}/" for each in Path(folder).relative_to(self.root).parts)
            folders[:] = sorted(
                each
                for each in folders
                if self.is_a_project
                and each not in _NOT_THE_USERS
                and each[0] != "."
                and not is_ignored_by_git(f"{here}{each}/")
            )
            yield from filterfalse(is_ignored_by_git, (here + name for name in sorted(names)))


def _holds_everything(folder: Path) -> bool:
    """A lone file opened in the home folder does not make a project of all that is below it."""
    # On macOS the temporary folders are links.
    real, temporary = folder.resolve(), ["/tmp"]
    with suppress(FileNotFoundError):  # It tries to write, which a full disk refuses.
        temporary.append(tempfile.gettempdir())
    return Path.home().resolve().is_relative_to(real) or any(
        real == Path(each).resolve() for each in temporary
    )
