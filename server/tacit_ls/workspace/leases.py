"""Folders that last only as long as the process that took them, even one that is killed."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_folder
from tacit_ls.workspace.removal import remove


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


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)
