"""Which of a repository's adapters answers a request, if any."""

import asyncio
import random
import time
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.logs import log
from tacit_ls.memory.adapters import BASE, Adapter, Contents, Shelf, changes_file
from tacit_ls.memory.store import Store
from tacit_ls.model.adapters import require_fit
from tacit_ls.model.client import ModelClient
from tacit_ls.model.messages import Model
from tacit_ls.workspace.files import stamp_of
from tacit_ls.workspace.repository import Repository

Thread = str | Mapping[str, object] | None
"""What a request goes on from: a conversation's id, or the details of the Suggestion it refines."""

# These take the server long to find out, so they are not tried again with every request.
_SLOW_FAILURES = ("adapter_refused", "model_failed", "model_silent")
_REST_SECONDS = 60


@dataclass(frozen=True)
class Promoted:
    name: str
    share: float
    problem: str | None
    """Why the base answers in its place."""


def assign(contents: Contents, thread: Thread) -> tuple[str, str | None]:
    """The arm, and the id of the split that the request counts in."""
    current, split = contents.line[-1], contents.running_split
    if split is None:
        return current, None
    if isinstance(thread, Mapping):
        arm = thread.get("arm", BASE)
        is_in_it = thread.get("split") == split.id
        return split.old if arm == split.old else current, split.id if is_in_it else None
    # Seeded by the conversation, so that it stays on its arm in every window and after a restart.
    lot = random.Random(thread and f"{split.id} {thread}".encode(errors="replace")).random()
    return split.new if lot < split.share else split.old, split.id


class Arms:
    def __init__(self, home: Home, root: Path) -> None:
        self._home, self._repository = home, Repository(root)
        self._changes = str(changes_file(home))
        self._stamp: str | None = None
        self._shelved: tuple[Shelf, Contents] | None = None
        self._problems: dict[str, str] = {}
        self._untold: str | None = None
        self._resting: dict[tuple[str, ModelClient], float] = {}

    async def choose(
        self, client: ModelClient, listener: Listener, thread: Thread
    ) -> tuple[Model, dict[str, str]]:
        """The model that answers, and what Observations say of that."""
        model = await client.model(listener)
        shelved = await self._read()
        if self._untold:
            listener.notice(f"The base model answers. {self._untold}")
            self._untold = None
        if shelved is None or model.parent:  # The user has asked for an adapter by name.
            return model, {}
        shelf, contents = shelved
        arm, split = assign(contents, thread)
        if arm != BASE:
            adapted = await self._load(client, shelf, contents.adapters[arm], listener)
            if adapted is None:  # It was not chance that chose the base, so no split counts this.
                return await client.model(listener), {"arm": BASE}
            model = adapted
        return model, {"arm": arm} | ({"split": split} if split else {})

    async def promoted(self, model: Model | None) -> Promoted | None:
        """Loads nothing. `model` is None while it is not known."""
        shelved = await self._read()
        if not (shelved and (adapter := shelved[1].current)) or (model and model.parent):
            return None
        problem, split = self._problems.get(adapter.name), shelved[1].running_split
        try:
            if model:
                require_fit(adapter.name, adapter.base, model)
        except TacitError as error:
            problem = error.message
        return Promoted(adapter.name, split.share if split else 1.0, problem)

    async def _load(
        self, client: ModelClient, shelf: Shelf, adapter: Adapter, listener: Listener
    ) -> Model | None:
        name = adapter.name
        if time.monotonic() < self._resting.get((name, client), 0):
            return None
        try:
            model = await client.load_adapter(shelf.folder(name), adapter.base, listener)
        except TacitError as error:
            await client.model(listener)  # If the server is down, that is what to say.
            log("adapter.failed", code=error.code)
            if error.code in _SLOW_FAILURES:
                self._resting[name, client] = time.monotonic() + _REST_SECONDS
            if self._problems.get(name) != error.message:
                self._problems[name] = error.message
                listener.notice(f"The base model answers in place of {name}. {error.message}")
            return None
        self._problems.pop(name, None)
        return model

    async def _read(self) -> tuple[Shelf, Contents] | None:
        if (stamp := stamp_of(self._changes)) != self._stamp:
            try:
                shelved = await asyncio.to_thread(find_promoted, self._home, self._repository)
            except TacitError as error:
                shelved = None
                # Recording says what is wrong with the store.
                if error.code == "shelf_unavailable" and self._problems.get(BASE) != error.message:
                    self._problems[BASE] = self._untold = error.message
                stamp = None  # Mending the file by hand changes no stamp.
            self._stamp, self._shelved = stamp, shelved
            self._resting.clear()
        return self._shelved


def find_shelf(home: Home, repository: Repository) -> Shelf | None:
    """This blocks. A repository without an id has never had an adapter."""
    if stamp_of(home.adapters_folder) is None:
        return None
    with closing(Store(home.store_file)) as store:
        id = store.identify(repository.checkout().keys)
    return Shelf(home, id) if id else None


def find_promoted(home: Home, repository: Repository) -> tuple[Shelf, Contents] | None:
    shelf = find_shelf(home, repository)
    contents = shelf and shelf.read()
    return (shelf, contents) if shelf and contents and contents.current else None
