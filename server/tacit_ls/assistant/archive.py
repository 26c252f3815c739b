"""A repository's Observations, out of the store and into it."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.memory.exchange import from_lines, to_line
from tacit_ls.memory.store import Store
from tacit_ls.privacy.mask import Mask
from tacit_ls.text.encoding import decode
from tacit_ls.workspace.git import Repository


def export_lines(folder: Path) -> Iterator[str]:
    with closing(Store(Home.find().store_file)) as store:
        yield from map(to_line, store.read(Repository(folder).checkout().keys))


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
