"""Reading a file, and writing it back in the same form."""

import os
from contextlib import suppress
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import write_atomically
from tacit_ls.limits import FILE_BYTES, file_too_large
from tacit_ls.text.change import FileChange
from tacit_ls.text.encoding import Encoding, decode
from tacit_ls.text.uris import path_of


def read_file(path: Path) -> tuple[str, Encoding]:
    try:
        if not path.is_file():
            what = "is not a file" if path.exists() else "does not exist"
            raise TacitError("no_such_file", f"{path} {what}. Give the path of a text file.")
        if path.stat().st_size > FILE_BYTES:
            raise file_too_large(path)
        decoded = decode(path.read_bytes())
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}. Check its permissions."
        raise TacitError("unreadable", message) from error
    if decoded is None:
        raise TacitError("not_text", f"{path} is not a text file. Tacit edits only text.")
    return decoded


def stamp_of(path: str | Path) -> str | None:
    """It changes when the file or folder does. None if there is none."""
    try:
        return stamp_from(os.stat(path))  # noqa: PTH116 - making a Path takes longer than the call
    except (OSError, ValueError):
        return None


def stamp_from(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


def write_file(path: Path, text: str) -> None:
    """Keeps the file's encoding, byte order mark, mode and owner, and any link that leads to it."""
    content = _encoded(path, text)
    is_new = not path.exists()
    if is_new:
        create_file(path)
    _require_writable(path)
    try:
        write_atomically(path, content, like=path.stat())
    except OSError as error:
        if is_new:
            remove_if_empty(path)
        raise _unwritable(path, error) from error


def require_possible(change: FileChange) -> None:
    """Ask this of all the changes first, so that none is made if one cannot be."""
    path = _path(change.document.uri)
    if change.kind != "delete":
        _encoded(path, change.text)
    for each in (path, _path(change.new_uri or change.document.uri)):
        _require_writable(next(found for found in (each, *each.parents) if found.exists()))


def carry_out(change: FileChange) -> None:
    """On the disk."""
    path = _path(change.document.uri)
    try:
        if change.kind == "delete":
            path.unlink(missing_ok=True)
            return
        if change.new_uri:
            old, path = path, _path(change.new_uri)
            path.parent.mkdir(parents=True, exist_ok=True)
            if old.exists():
                old.rename(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    write_file(path, change.text)


def is_carried_out(change: FileChange) -> bool:
    path = path_of(change.document.uri)
    if path is None:
        return False
    if change.kind in ("delete", "move"):
        return not path.exists()
    with suppress(TacitError):
        return change.document.version is None and read_file(path)[0] == change.text
    return False


def _path(uri: str) -> Path:
    path = path_of(uri)
    assert path is not None, "only files can be read without an editor"
    return path


def _require_writable(path: Path) -> None:
    # Replacing needs only the folder's permission, so this would otherwise go through.
    if not os.access(path, os.W_OK) or not path.stat().st_mode & 0o222:
        raise _unwritable(path, PermissionError(0, "it is read-only"))


def _encoded(path: Path, text: str) -> bytes:
    encoding = read_file(path)[1] if path.exists() else Encoding()
    try:
        return encoding.encode(text)
    except UnicodeEncodeError as error:
        raise TacitError(
            "unencodable",
            f"{path} is saved as {encoding.name}, which has no {text[error.start]!r}. Nothing was "
            "changed. Save the file as UTF-8, or ask for the change without that character.",
        ) from None


def create_file(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError as error:
        raise _unwritable(path, error) from error


def remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if not path.stat().st_size:
            path.unlink()


def _unwritable(path: Path, error: OSError) -> TacitError:
    return TacitError(
        "unwritable",
        f"{path} cannot be written: {error.strerror}. Nothing was changed. "
        "Check its permissions and the disk's free space.",
    )
