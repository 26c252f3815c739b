"""Folders that last only as long as the process that took them, even one that is killed."""

import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_folder


class Lease:
    def __init__(self, parent: Path) -> None:
        self.folder = parent / uuid.uuid4().hex[:8]
        self._lock = _lock_of(self.folder)
        try:
            make_private_folder(parent)
            self._lock.acquire()
            self.folder.mkdir(mode=0o700)
        except OSError as error:
            message = f"{parent} cannot be written: {error.strerror}. Check it, or set TACIT_HOME."
            raise TacitError("unwritable", message) from error

    def end(self) -> None:
        clear(self.folder)
        self._lock.release()


def leases(parent: Path) -> Iterator[tuple[Path, bool]]:
    """Each folder, and whether its process is still alive."""
    for folder in sorted(each for each in parent.glob("*") if each.is_dir()):
        try:
            _lock_of(folder).acquire(blocking=False).lock.release()
        except Timeout:
            yield folder, True
        else:
            yield folder, False


def clear(folder: Path) -> None:
    remove(folder)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()


def remove(path: Path) -> None:
    """Whatever is there, without following a link. A command may leave a folder unreadable."""
    if is_link(path) or not path.is_dir():
        if sys.platform == "win32":
            _allow(path)
        path.unlink(missing_ok=True)
        return
    open_up(path)
    shutil.rmtree(path, ignore_errors=True)


def open_up(top: Path) -> None:
    _allow(top)
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if not is_link(Path(folder, name))]
        # Windows will not delete a read-only file.
        for name in folders + files if sys.platform == "win32" else folders:
            _allow(Path(folder, name))


def is_link(path: Path | str) -> bool:
    """Or a junction, which is Windows's link to a folder, and which Python takes for a folder."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def _allow(path: Path) -> None:
    with suppress(OSError):
        if not is_link(path):
            path.chmod(0o700)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)
