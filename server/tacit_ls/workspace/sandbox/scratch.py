"""The folder that takes a command's writes: a layer over the workspace, or a copy of it.

A command can leave links here that lead anywhere, so none is ever followed. Every method blocks.
"""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.text.encoding import Encoding
from tacit_ls.workspace.files import read_file, stamp_from, stamp_of
from tacit_ls.workspace.removal import is_link, open_up, remove

# In place of a stamp, for an overlay's marks: something was removed, or a folder made anew.
_GONE, _EMPTIED = "gone", "emptied"


@dataclass(frozen=True)
class Laid:
    """A file as a command is to find it."""

    text: str | None
    """None for a file that must not be there."""
    like: str
    """The file whose encoding and mode it has."""


@dataclass(frozen=True)
class Difference:
    written: list[str]
    removed: list[str]
    """Files or whole folders. What was written in one since is still there."""


class Scratch:
    def __init__(self, folder: Path, source: Path, *, is_a_layer: bool) -> None:
        self.folder, self.is_a_layer, self._source = folder, is_a_layer, source
        self._laid: dict[str, Laid] = {}
        self._copied: dict[str, str | None] = {}
        self._stamps: dict[str, str] = {}
        folder.mkdir(exist_ok=True)

    def twin(self, folder: Path) -> "Scratch":
        """With all that commands have built so far. Two overlays cannot share one layer."""
        shutil.copytree(
            self.folder, folder, symlinks=True, ignore=_junctions, copy_function=_copy_entry
        )
        twin = Scratch(folder, self._source, is_a_layer=self.is_a_layer)
        twin._laid, twin._copied = dict(self._laid), dict(self._copied)
        return twin

    def lay_out(self, files: Mapping[str, Laid], rest: Iterable[str]) -> None:
        """`rest` are the workspace's other files, which a layer lets through by itself."""
        for name in self._laid.keys() - files.keys():
            remove(self._clear_way(name))
            self._copied.pop(name, None)
        if not self.is_a_layer:
            self._copy({*rest} - files.keys())
        for name, laid in files.items():
            if laid.text is not None and laid != self._laid.get(name):
                self._write(name, laid.text, self._source / laid.like)
        for name, laid in files.items():
            if laid.text is None:
                self._leave_out(name)
        self._laid = dict(files)
        self._stamps = dict(self._entries())

    def difference(self) -> Difference:
        """Since it was laid out."""
        open_up(self.folder)
        now = dict(self._entries())
        changed = [name for name, stamp in now.items() if stamp != self._stamps.get(name)]
        marks = {name for name in changed if now[name] in (_GONE, _EMPTIED)}
        gone = [name for name, stamp in self._stamps.items() if name not in now and stamp != _GONE]
        for name in (*changed, *gone):  # Unless it is staged, the next command must not see it.
            if name in self._laid:
                self._laid[name] = Laid(None, "")
            if name in self._copied:
                self._copied[name] = None
        return Difference([name for name in changed if name not in marks], [*marks, *gone])

    def _clear_way(self, name: str) -> Path:
        """Its path, once everything above it has been made a real folder."""
        path = self.folder
        for part in name.split("/")[:-1]:
            path /= part
            if is_link(path) or not path.is_dir():
                remove(path)
                path.mkdir()
        return self.folder / name

    def make_folder(self, name: str) -> None:
        self._clear_way(f"{name}/_")

    def link(self, name: str, to: Path) -> None:
        path = self._clear_way(name)
        remove(path)
        if sys.platform == "win32":
            from tacit_ls.workspace.sandbox.windows import link_to_folder

            link_to_folder(path, to)
        else:
            path.symlink_to(to)
        if is_link(path):
            self._stamps[name] = stamp_from(path.lstat())

    def _write(self, name: str, text: str, like: Path) -> None:
        encoding, mode = Encoding(), 0o644
        path = self._clear_way(name)
        with suppress(TacitError):
            encoding, mode = read_file(like)[1], like.stat().st_mode
        if path.is_file() and not path.is_symlink():  # A command may have made it executable.
            mode = path.stat().st_mode
        try:
            content = encoding.encode(text)
        except UnicodeError:
            content = text.encode(errors="replace")
        remove(path)
        path.write_bytes(content)
        path.chmod(mode & 0o777)

    def _leave_out(self, name: str) -> None:
        above = [self.folder / each for each in reversed(Path(name).parents)]
        first = next((each for each in above if is_link(each) or not each.is_dir()), None)
        if first and (os.path.lexists(first) or not self.is_a_layer):
            return  # Nothing of the workspace shows below that.
        path = self._clear_way(name)
        if not path.is_char_device() or path.is_symlink():
            remove(path)
            # A mark that hides nothing would show as a broken file.
            shows_through = self.is_a_layer and not any(map(_is_opaque, above))
            if shows_through and os.path.lexists(self._source / name):
                _white_out(path)

    def _copy(self, names: set[str]) -> None:
        for name in self._copied.keys() - names:
            remove(self._clear_way(name))
        stamps = {name: stamp_of(f"{self._source}/{name}") for name in names}
        outdated = [name for name in names if stamps[name] != self._copied.get(name)]
        for name in outdated:
            path = self._clear_way(name)
            remove(path)
            with suppress(OSError):
                _copy_entry(self._source / name, path)
        self._copied = stamps

    def _entries(self) -> Iterator[tuple[str, str]]:
        waiting = [""]
        while waiting:
            folder = waiting.pop()
            for entry in os.scandir(self.folder / folder):
                name, status = folder + entry.name, entry.stat(follow_symlinks=False)
                if not stat.S_ISDIR(status.st_mode) or is_link(entry.path):
                    yield name, _GONE if stat.S_ISCHR(status.st_mode) else stamp_from(status)
                    continue
                waiting.append(f"{name}/")
                if self.is_a_layer and _is_opaque(entry.path):
                    yield name, _EMPTIED


def _junctions(folder: str, names: list[str]) -> list[str]:
    """`copytree` would copy all that is behind one."""
    paths = (Path(folder, name) for name in names)
    return [each.name for each in paths if is_link(each) and not each.is_symlink()]


def _is_opaque(folder: Path | str) -> bool:
    """How an overlay marks a folder that was removed and made again."""
    return sys.platform == "linux" and "user.overlay.opaque" in os.listxattr(folder)


def _white_out(path: Path | str) -> None:
    """How an overlay marks what is gone. Anyone may make this one device."""
    if sys.platform == "linux":
        os.mknod(path, stat.S_IFCHR, 0)


def _copy_entry(source: Path | str, to: Path | str) -> None:
    mode = os.lstat(source).st_mode
    if stat.S_ISCHR(mode):
        _white_out(to)
    elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
        shutil.copy2(source, to, follow_symlinks=False)
