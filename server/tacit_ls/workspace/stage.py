"""The workspace as the agent has changed it. Nothing here reaches a file or a buffer."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.limits import FILE_BYTES
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import LINE_BREAK
from tacit_ls.text.uris import path_of
from tacit_ls.workspace.ignoring import not_private
from tacit_ls.workspace.spelling import as_spelled, ignores_case, is_on_another_drive, is_possible
from tacit_ls.workspace.workspace import Workspace

_MOST_FILES = 500
_LONGEST_NAME = 255


def is_within(name: str, folder: str) -> bool:
    """Or is that very name. The root, whose name is empty, holds everything."""
    return not folder or f"{name}/".startswith(f"{folder}/")


@dataclass(frozen=True)
class Staged:
    base: Snapshot | None
    """The user's file when the agent last looked. None if there was none."""
    text: str | None
    """None once it is deleted."""
    moved_from: str | None = None
    """Then `base` is that file's."""

    @property
    def is_a_change(self) -> bool:
        original = self.base.document.text if self.base else None
        return bool(self.moved_from) or self.text != original


class Stage:
    """Files go by their names from the root, which `name` gives. Every method blocks."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.touched: dict[str, Staged] = {}
        self.folders: set[str] = set()
        self.revision = 0
        """Goes up with every change."""
        self._seen: dict[str, Snapshot] = {}
        self._root = Path(os.path.realpath(workspace.root))
        self._ignores_case = ignores_case(self._root)

    @property
    def changes(self) -> dict[str, Staged]:
        """A move stands once, under its new name."""
        moved = {each.moved_from for each in self.touched.values()}
        return {
            name: each
            for name, each in sorted(self.touched.items())
            if each.is_a_change and name not in moved
        }

    def as_of_now(self) -> "Stage":
        """A copy that neither later typing nor later staging reaches."""
        copy = Stage(Workspace(self.workspace.root, self.workspace.buffers.as_of_now()))
        copy.touched, copy.folders = dict(self.touched), set(self.folders)
        return copy

    def name(self, path: str) -> str:
        """Where a path really leads, through links too. The root's name is empty."""
        path = path.strip().replace("\\", "/")
        try:
            written = self.workspace.root / (path_of(path) or path)
            if not path.isprintable() or any(map(_is_too_long, written.parts)):
                raise ValueError
            is_far = is_on_another_drive(written, self.workspace.root, self._root)
            real = written if is_far else Path(os.path.realpath(written))
        except ValueError:
            raise TacitError("bad_path", f"{path[:80]!r} cannot be a file's name.") from None
        if path.startswith("~/") or not real.is_relative_to(self._root):
            message = f"{path} is outside the workspace. Give a path from the project's root."
            raise TacitError("outside_workspace", message)
        name = "/".join(real.relative_to(self._root).parts)
        if self._ignores_case:
            name = as_spelled(self._root, name, (*self.touched, *self.folders))
        spellings = (Path(os.path.normpath(written)).as_uri(), self.uri(name))
        # A folder goes by what would be in it: a package may be called `credentials`.
        inside = "/_" if real.is_dir() else ""
        if any(self.workspace.is_private(each + inside) for each in spellings):
            raise TacitError("private_file", f"{path} is private. Do the task without it.")
        return name

    def uri(self, name: str) -> str:
        return (self.workspace.root / name).as_uri()

    def exists(self, name: str) -> bool:
        """As a file."""
        if name in self.touched:
            return self.touched[name].text is not None
        return bool(self.workspace.buffers.get(self.uri(name))) or (self._root / name).is_file()

    def is_folder(self, name: str) -> bool:
        inside = (*self.folders, *(each for each in self.touched if self.exists(each)))
        return (
            name in self.folders
            or (self._root / name).is_dir()
            or any(each.startswith(f"{name}/") for each in inside)
        )

    def files(self, folder: str = "") -> list[str]:
        """All that are neither private nor ignored by git."""
        names = {*self.workspace.files_throughout(), *self.unsaved(), *self.touched}
        gone = {name for name, each in self.touched.items() if each.text is None}
        inside = (each for each in names - gone if is_within(each, folder))
        return sorted(not_private(self.workspace.root, inside))

    def unsaved(self) -> dict[str, Snapshot]:
        """Every open buffer that may be shown, since an editor does not say which are saved."""
        workspace, found = self.workspace, {}
        for document in workspace.buffers.documents():
            path, buffer = path_of(document.uri), workspace.buffers.get(document.uri)
            if path is None or not buffer:
                continue
            real = Path(os.path.realpath(path))
            if real.is_relative_to(self._root) and not workspace.is_private(document.uri):
                found[real.relative_to(self._root).as_posix()] = buffer
        return found

    def peek(self, name: str) -> str:
        """A file's text, where no edit will rest on it. For one that will, use `read`."""
        staged = self.touched.get(name)
        return staged.text if staged and staged.text is not None else self._own(name).document.text

    def read(self, name: str) -> str:
        """What is written next rests on this text, so what the user types meanwhile is kept."""
        if name in self.touched:
            return self.peek(name)
        seen = self._own(name)
        self.saw(name, seen)
        return seen.document.text

    def saw(self, name: str, snapshot: Snapshot) -> None:
        self._seen[name] = snapshot

    def write(self, name: str, text: str) -> None:
        """An existing file keeps its kind of line break."""
        self._require_room(name)
        if "\0" in text or len(text) > FILE_BYTES:
            raise TacitError("not_text", f"{name} would not be a text file of under 10 MB.")
        staged = self._entry(name)
        if staged.base and staged.base.document.lines:
            document = staged.base.document
            is_same = LINE_BREAK.split(text) == LINE_BREAK.split(document.text)
            text = document.text if is_same else LINE_BREAK.sub(document.line_break, text)
        self._split_moves_from(name)
        self._put(name, replace(staged, text=text))

    def delete(self, name: str) -> None:
        self.peek(name)  # Refuses what is missing or not text.
        self._require_room_in_the_review(name)
        staged = self._entry(name)
        self._put(name, Staged(None if staged.moved_from else staged.base, None))

    def move(self, name: str, to: str) -> None:
        text, staged = self.peek(name), self._entry(name)
        if self.exists(to):
            raise TacitError("exists", f"{to} exists. Delete it first, or choose another name.")
        self._require_room(to)
        origin = staged.moved_from or name
        if staged.base is None or (origin != to and self._entry(to).base):
            self.write(to, text)
        else:
            self._put(to, Staged(staged.base, text, None if origin == to else origin))
        self.delete(name)

    def make_folder(self, name: str) -> None:
        self._require_a_place(f"{name}/_")
        self.folders.add(name)

    def require_room_for(self, files: int) -> None:
        if len(self.touched) + files > _MOST_FILES:
            message = f"One review holds at most {_MOST_FILES} files. Finish this part first."
            raise TacitError("too_large", message)

    def _own(self, name: str) -> Snapshot:
        if (self._root / name).is_symlink():
            self.name(name)  # It may lead out, or to a private file.
        if not self.exists(name):
            what = "is a folder" if self.is_folder(name) else "does not exist"
            raise TacitError("no_such_file", f"{name or '.'} {what}.")
        return self.workspace.snapshot(self.uri(name))

    def _entry(self, name: str) -> Staged:
        if name in self.touched:
            return self.touched[name]
        base = self._seen.get(name) or (self._own(name) if self.exists(name) else None)
        return Staged(base, base.document.text if base else None)

    def _split_moves_from(self, name: str) -> None:
        """With a file at its old name again, what was a move is a new file and an edit."""
        for other, each in [*self.touched.items()]:
            if each.moved_from == name:
                self._put(other, Staged(None, each.text))

    def _put(self, name: str, staged: Staged) -> None:
        if staged != self.touched.get(name):
            self.revision += 1
        self.touched[name] = staged

    def _require_room(self, name: str) -> None:
        if self.is_folder(name):
            raise TacitError("bad_path", f"{name or '.'} is a folder. Give a file's name.")
        self._require_a_place(name)
        self._require_room_in_the_review(name)

    def _require_room_in_the_review(self, name: str) -> None:
        self.require_room_for(0 if name in self.touched else 1)

    def _require_a_place(self, name: str) -> None:
        if not is_possible(Path(name)):
            raise TacitError("bad_path", f"Windows cannot have a file at {name}. Rename it.")
        for above in map(Path.as_posix, Path(name).parents):
            if self.exists(above) or (self._root / above).is_file():
                raise TacitError("bad_path", f"{above} is a file, so it cannot be a folder.")


def _is_too_long(part: str) -> bool:
    return len(os.fsencode(part)) > _LONGEST_NAME
