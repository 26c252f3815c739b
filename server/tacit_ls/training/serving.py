"""Putting a shelf's adapters into the model server, and taking them out."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.adapters import Shelf
from tacit_ls.memory.store import Store
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Model
from tacit_ls.settings.sources import load_settings
from tacit_ls.workspace.repository import Repository

_RELEASE_SECONDS = 10


def open_shelf(home: Home, folder: Path) -> Shelf:
    """A repository with no Observation yet gets its id here, and keeps it when it has some."""
    with closing(Store(home.store_file)) as store:
        return Shelf(home, store.enrol(Repository(folder).checkout().keys))


async def load(client: ModelClient, shelf: Shelf, name: str, listener: Listener) -> Model:
    return await client.load_adapter(shelf.folder(name), shelf.get(name).base, listener)


async def load_here(folder: Path, name: str, listener: Listener) -> Model:
    async with _opened(folder) as (client, shelf):
        return await load(client, shelf, name, listener)


async def unload_here(folder: Path, name: str) -> bool:
    async with _opened(folder) as (client, shelf):
        return await client.unload_adapter(shelf.folder(shelf.get(name).name))


async def release(folder: Path, name: str) -> str | None:
    """Unloads an adapter that is no longer wanted. Returns what stood in the way, if anything."""
    try:
        async with asyncio.timeout(_RELEASE_SECONDS):
            await unload_here(folder, name)
    except TacitError as error:
        is_unloadable = error.code in ("no_model", "unknown_adapter", "adapter_damaged")
        return None if is_unloadable else error.message
    except TimeoutError:
        return "It did not answer in time."
    return None


@asynccontextmanager
async def _opened(folder: Path) -> AsyncIterator[tuple[ModelClient, Shelf]]:
    home = Home.find()
    settings = load_settings(home, Repository(folder).root).settings
    async with aclosing(ModelClient(settings, home)) as client:
        yield client, open_shelf(home, folder)
