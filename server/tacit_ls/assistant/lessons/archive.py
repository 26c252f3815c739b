"""A repository's Observations, out of the store and into it."""

from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from tacit_ls.assistant.lessons.lessons import Lessons
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.memory.backups import back_up, restore
from tacit_ls.memory.exchange import from_lines, to_line
from tacit_ls.memory.store import Store
from tacit_ls.privacy.mask import Mask
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.encoding import decode
from tacit_ls.workspace.git import find_root
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.workspace import Workspace


def export_lines(folder: Path) -> Iterator[str]:
    with closing(Store(Home.find().store_file)) as store:
        yield from map(to_line, store.read(Repository(folder).checkout().keys))


def back_up_store(file: Path | None) -> tuple[Path, int]:
    home = Home.find()
    file = file or home.backups_folder / _dated("memory")
    with closing(Store(home.store_file)) as store:
        return file, back_up(store, file)


def restore_store(file: Path) -> tuple[Path, int]:
    """Where what it replaced now is, and how many Observations were restored."""
    home = Home.find()
    aside = home.backups_folder / _dated("before-restore")
    with closing(Store(home.store_file)) as store:
        return restore(store, file, aside)


def open_lessons(folder: Path, tell: Callable[[TacitError], None] = lambda _: None) -> Lessons:
    home = Home.find()
    workspace = Workspace(find_root(folder) or folder, Buffers())
    return Lessons(home, Store(home.store_file, tell), workspace)


def _dated(name: str) -> str:
    return f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}.db"


def import_lines(folder: Path, content: bytes) -> tuple[int, int]:
    """How many Observations were added, and how many were known already."""
    decoded = decode(content)
    if decoded is None:
        message = "That is not text. Import a file that `tacit memory export` wrote."
        raise TacitError("bad_import", message)
    observations = [each.masked(Mask().hide) for each in from_lines(decoded[0])]
    with closing(Store(Home.find().store_file)) as store:
        added = store.append(Repository(folder).checkout().keys, observations)
    return added, len(observations) - added
