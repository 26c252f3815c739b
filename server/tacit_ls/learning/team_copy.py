"""What this machine keeps about one repository on one team server. All of it blocks."""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tacit_ls.home import Home, write_private
from tacit_ls.learning.given import Given
from tacit_ls.learning.ids import short_id
from tacit_ls.workspace.repository import Repository


def remote_of(repository: Repository) -> str | None:
    kind, _, name = repository.checkout().keys[0].partition(":")
    return name.lower() if kind == "remote" else None


class TeamCopy:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lessons, self._cursor = folder / "lessons.json", folder / "uploaded"
        self.lock_file = folder / "uploading.lock"

    @classmethod
    def of(cls, home: Home, remote: str, url: str) -> "TeamCopy":
        return cls(_folder_of(home, remote) / short_id(url, length=16))

    @classmethod
    def every(cls, home: Home, remote: str) -> list["TeamCopy"]:
        return [cls(each) for each in _folder_of(home, remote).glob("*/")]

    def exists(self) -> bool:
        return self._lessons.exists()

    def read(self) -> tuple[str, tuple[Given, ...]]:
        """Its version, which is empty if there is no copy, and its lessons."""
        try:
            status = self._lessons.stat()
        except OSError:
            return "", ()
        return _read(self._lessons, (status.st_mtime_ns, status.st_size, status.st_ino))

    def keep(self, version: str, lessons: Sequence[object]) -> None:
        write_private(self._lessons, json.dumps({"version": version, "lessons": lessons}))

    def drop(self) -> None:
        self._lessons.unlink(missing_ok=True)

    def cursor(self) -> str | None:
        """How far Observations were uploaded. None if none ever was."""
        return self._cursor.read_text(errors="replace") if self._cursor.exists() else None

    def set_cursor(self, cursor: str) -> None:
        write_private(self._cursor, cursor)

    def forget_later(self, ids: Sequence[str]) -> None:
        if ids and self.cursor() is not None:
            write_private(self._folder / f"{uuid.uuid4().hex}.forget", "\n".join(ids))

    def to_forget(self) -> Iterator[tuple[Path, list[str]]]:
        """Delete each file once the server has deleted its Observations."""
        for file in sorted(self._folder.glob("*.forget")):
            with suppress(FileNotFoundError):
                yield file, file.read_text().split("\n")


def _folder_of(home: Home, remote: str) -> Path:
    return home.data / "team" / short_id(remote, length=16)


@lru_cache(maxsize=16)
def _read(file: Path, _stamp: object) -> tuple[str, tuple[Given, ...]]:
    try:
        content = json.loads(file.read_bytes())
        version, tables = str(content["version"]), [*content["lessons"]]
    except (OSError, ValueError, LookupError, TypeError):
        return "", ()  # The next sync replaces it.
    lessons = []
    for each in tables:
        with suppress(ValueError):  # A later release's.
            lessons.append(Given.model_validate(each))
    return version, tuple(lessons)
