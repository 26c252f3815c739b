"""Where Tacit keeps its own files, all of which only their owner can read."""

import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import platformdirs

# Windows will not replace a file while anybody reads it, as a virus scanner does after each save.
_PAUSES_FOR_READERS = (0.01, 0.05, 0.2, 0.5, 1) if os.name == "nt" else ()


def expanded(path: str | Path) -> Path:
    """A leading `~` is a home folder. Unlike in pathlib, `~draft` is a name if no user has it."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@dataclass(frozen=True)
class Home:
    config: Path
    data: Path
    cache: Path
    logs: Path

    @classmethod
    def find(cls) -> "Home":
        if chosen := os.environ.get("TACIT_HOME", "").strip():
            root = expanded(chosen).absolute()
            return cls(root, root, root / "cache", root / "logs")
        folders = platformdirs.PlatformDirs("tacit", appauthor=False)
        return cls(
            folders.user_config_path,
            folders.user_data_path,
            folders.user_cache_path,
            folders.user_log_path,
        )

    @property
    def settings_file(self) -> Path:
        return self.config / "config.toml"

    @property
    def keys_file(self) -> Path:
        return self.config / "keys.json"

    @property
    def store_file(self) -> Path:
        return self.data / "memory.db"

    @property
    def server_file(self) -> Path:
        return self.config / "server.toml"

    @property
    def team_file(self) -> Path:
        return self.data / "team.db"

    @property
    def forgetting_file(self) -> Path:
        """The ids that are still to be taken out of backups, while a forgetting is unfinished."""
        return self.data / "forgetting.json"

    @property
    def backups_folder(self) -> Path:
        return self.data / "backups"

    @property
    def lessons_file(self) -> Path:
        return self.config / "lessons.toml"

    @property
    def lessons_folder(self) -> Path:
        return self.cache / "lessons"

    @property
    def index_folder(self) -> Path:
        return self.cache / "index"

    @property
    def scratch_folder(self) -> Path:
        return self.cache / "scratch"

    @property
    def tasks_folder(self) -> Path:
        return self.cache / "tasks"

    @property
    def adapters_folder(self) -> Path:
        return self.data / "adapters"

    @property
    def runs_folder(self) -> Path:
        """What an evaluation or a training needs to go on where it stopped."""
        return self.cache / "runs"

    @property
    def approvals_file(self) -> Path:
        return self.config / "approvals.json"


def make_private_folder(folder: Path) -> None:
    # `mkdir(parents=True)` gives the mode to the last folder only.
    for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        missing.mkdir(mode=0o700, exist_ok=True)


def make_private_file(path: Path) -> None:
    make_private_folder(path.parent)
    # Never open a file that exists: closing it would drop this process's SQLite locks on it.
    if not path.exists():
        path.touch(mode=0o600)


def why_unwritable(folder: Path) -> str | None:
    """The system's words for why a trial write there fails, if it does."""
    try:
        make_private_folder(folder)
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(200_000))  # Some file systems need no room for zeros.
    except OSError as error:
        return error.strerror or str(error)
    return None


def write_private(path: Path, text: str) -> None:
    make_private_folder(path.parent)
    write_atomically(path, text.encode(), like=None)


def write_atomically(path: Path, content: bytes, *, like: os.stat_result | None) -> None:
    """Replace `path` in one step, with the mode and owner of `like`, or else owner-only."""
    path = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".tacit-")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        if like is not None:
            _copy_owner(like, draft)
            draft.chmod(like.st_mode & 0o7777)
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    for seconds in _PAUSES_FOR_READERS:
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    draft.replace(path)


def _copy_owner(like: os.stat_result, path: Path) -> None:
    if not hasattr(os, "chown"):
        return
    # Only root may give a file away, but anyone may keep a group that they belong to.
    for user in (like.st_uid, -1):
        try:
            os.chown(path, user, like.st_gid)
        except OSError:
            continue
        return
