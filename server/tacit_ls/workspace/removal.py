"""Removing what a command left behind, which may be unreadable or hold links that lead anywhere."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path


def remove(path: Path) -> None:
    """Whatever is there, without following a link."""
    if is_link(path) or not path.is_dir():
        if sys.platform == "win32":
            _allow(path)
        path.unlink(missing_ok=True)
        return
    open_up(path)
    shutil.rmtree(path, ignore_errors=True)


def open_up(top: Path) -> None:
    """Gives the owner every permission that is needed to list or delete what is below."""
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
