"""What the user has allowed for good in one workspace. The workspace itself cannot edit it."""

import json
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tacit_ls.errors import TacitError
from tacit_ls.home import make_private_folder, write_private
from tacit_ls.workspace.programs import IS_WINDOWS

# Whatever lets a shell do more than start one program with these words.
_DOES_MORE = re.compile(r"[;&|<>`$(){}\\!\n\r" + ("%^]" if IS_WINDOWS else "]"))


class Approvals:
    def __init__(self, file: Path, root: Path) -> None:
        self._file, self._root = file, str(root.resolve())

    def of(self, kind: str) -> list[str]:
        try:
            return [each for each in self._read()[self._root][kind] if isinstance(each, str)]
        except (LookupError, TypeError, OSError, ValueError):
            return []

    def add(self, kind: str, subject: str) -> None:
        try:
            make_private_folder(self._file.parent)
            with FileLock(self._file.with_suffix(".lock")):
                everything = self._read()
                everything.setdefault(self._root, {}).setdefault(kind, []).append(subject)
                write_private(self._file, json.dumps(everything, indent=2))
        except (OSError, ValueError, AttributeError) as error:
            message = f"That is allowed only this once, as {self._file} cannot be updated: {error}."
            raise TacitError("unwritable", message) from error

    def _read(self) -> dict[str, dict[str, list[str]]]:
        return json.loads(self._file.read_bytes()) if self._file.exists() else {}


def is_covered(command: str, allowed: Iterable[str]) -> bool:
    """By the very same command, or by its first words if it is one plain command."""
    words = _plain_words(command)
    for each in allowed:
        prefix = _plain_words(each)
        if command == each or (prefix and words[: len(prefix)] == prefix):
            return True
    return False


def _plain_words(command: str) -> list[str]:
    """Empty unless it only starts one program."""
    with suppress(ValueError):
        return [] if _DOES_MORE.search(command) else shlex.split(command)
    return []
