"""Putting a shelf's adapters into the model server, and taking them out."""

from contextlib import closing
from pathlib import Path

from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.adapters import Shelf
from tacit_ls.memory.store import Store
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Model
from tacit_ls.workspace.git import Repository


def open_shelf(home: Home, folder: Path) -> Shelf:
    """A repository with no Observation yet gets its id here, and keeps it when it has some."""
    with closing(Store(home.store_file)) as store:
        return Shelf(home, store.enrol(Repository(folder).checkout().keys))


async def load(client: ModelClient, shelf: Shelf, name: str, listener: Listener) -> Model:
    return await client.load_adapter(shelf.folder(name), shelf.get(name).base, listener)
