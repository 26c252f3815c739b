"""A repository's adapters: their folders, what the gate said of each, and which one answers."""

import hashlib
import json
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

from filelock import FileLock, Timeout
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_file, make_private_folder, write_private

BASE = "base"
"""Stands where an adapter's name would, for the model without one."""

_FORMAT = 1
# Lower case only, because some file systems cannot tell `A` from `a`.
_NAME = re.compile(r"[a-z0-9](?:[a-z0-9._-]{0,62}[a-z0-9])?")
_LOCK_SECONDS = 30


class Adapter(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    base: str
    rank: int
    created: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    state: Literal["untried", "refused", "promoted"] = "untried"
    reason: str = ""
    trained_until: datetime | None = None
    trained_on: tuple[str, ...] = ()


class Split(BaseModel):
    """Each share is a split of its own: pooling two would mix up the arms with the weeks."""

    model_config = ConfigDict(frozen=True)

    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    new: str
    old: str
    share: float
    """Of the requests, those that go to `new`."""
    since: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    is_over: bool = False


class Contents(BaseModel):
    format: int = _FORMAT
    adapters: dict[str, Adapter] = Field(default_factory=dict)
    line: list[str] = Field(default_factory=list)
    """The promoted ones, oldest first. The last one answers."""
    split: Split | None = None
    """The latest, even if it is over."""

    @model_validator(mode="after")
    def _names_only_its_own(self) -> Self:
        split = self.running_split
        answering = {*self.line[-1:], *((split.new, split.old) if split else ())}
        if not answering <= {BASE, *self.adapters}:
            raise ValueError("an adapter that answers is not listed")
        return self

    @property
    def current(self) -> Adapter | None:
        return self.adapters.get(self.line[-1]) if self.line else None

    @property
    def running_split(self) -> Split | None:
        return None if self.split is None or self.split.is_over else self.split

    def share_of(self, name: str) -> float:
        """Of the requests, those that it answers."""
        if split := self.running_split:
            return {split.new: split.share, split.old: 1 - split.share}.get(name, 0.0)
        return float(name in self.line[-1:])


def changes_file(home: Home) -> Path:
    """Grows whenever any shelf changes, so one `stat` tells a request that nothing has."""
    return home.adapters_folder / "_changes"


class Shelf:
    """Every method blocks, and any process may call it."""

    def __init__(self, home: Home, repository_id: str) -> None:
        # An id may have been imported, and hold anything.
        is_safe = _NAME.fullmatch(repository_id)
        name = repository_id if is_safe else hashlib.sha256(repository_id.encode()).hexdigest()[:32]
        self._home, self._folder = home, home.adapters_folder / name
        self._file = self._folder / "_shelf.json"  # No adapter's name starts like that.

    def folder(self, name: str) -> Path:
        """Where peft's files go. It need not exist, but is within an owner-only folder."""
        if not _NAME.fullmatch(name) or name == BASE:
            raise TacitError(
                "bad_name",
                f"An adapter cannot be called {name!r}. Use up to 64 lower-case letters and "
                f"digits, with dots, dashes or underscores between them, other than `{BASE}`.",
            )
        with self._as_our_error():
            make_private_folder(self._folder)
        return self._folder / name

    def add(self, adapter: Adapter) -> None:
        """Once its files are in its folder. It starts untried."""
        folder = self.folder(adapter.name)
        with self._changing() as contents:
            if adapter.name in contents.adapters:
                raise TacitError(
                    "adapter_exists",
                    f"There is an adapter called {adapter.name} already. Choose another name, or "
                    f"run `tacit train remove {adapter.name}`.",
                )
            for path in (folder, *folder.rglob("*")):
                if path.exists() and not path.is_symlink():
                    path.chmod(0o700 if path.is_dir() else 0o600)
            contents.adapters[adapter.name] = adapter.model_copy(update={"state": "untried"})

    def find(self, name: str) -> Adapter | None:
        return self.read().adapters.get(name)

    def get(self, name: str) -> Adapter:
        return _named(self.read(), name)

    def all(self) -> list[Adapter]:
        """Oldest first."""
        return sorted(self.read().adapters.values(), key=lambda each: each.created)

    def current(self) -> Adapter | None:
        return self.read().current

    def refuse(self, name: str, reason: str) -> Adapter:
        with self._changing() as contents:
            return _refuse(contents, name, reason)

    def promote(self, name: str, reason: str, share: float = 1.0) -> Adapter:
        """Only the gate calls this. A `share` below 1 starts a split."""
        with self._changing() as contents:
            adapter = _judge(contents, name, "promoted", reason)
            contents.line = [*(each for each in contents.line if each != name), name]
            _share_out(contents, share)
            return adapter

    def roll_back(self) -> Adapter | None:
        """Returns the one that answers now, or None for the base."""
        with self._changing() as contents:
            _refuse(contents, _require_current(contents), "It was rolled back.")
            return contents.current

    def split(self, share: float) -> Split | None:
        """Between the current adapter and what it replaced. A share of 1 ends the split."""
        with self._changing() as contents:
            _require_current(contents)
            running = contents.running_split
            if running is None or running.share != share:
                _share_out(contents, share)
            return contents.running_split

    def remove(self, name: str) -> None:
        """Also the files of one that never got as far as `add`."""
        with self._changing() as contents:
            self.require_unused(name)
            if (folder := self.folder(name)).exists():
                shutil.rmtree(folder)
            contents.adapters.pop(name, None)
            contents.line = [each for each in contents.line if each != name]

    def require_unused(self, name: str) -> None:
        contents = self.read()
        if name in contents.line[-1:]:
            message = f"{name} is the adapter that answers. Run `tacit train rollback` first."
            raise TacitError("adapter_in_use", message)
        if contents.share_of(name):
            message = f"{name} is an arm of the split. End that with `tacit train split 1`."
            raise TacitError("adapter_in_use", message)
        if not self.folder(name).exists():
            _named(contents, name)

    def read(self) -> Contents:
        with self._as_our_error():
            try:
                found = json.loads(self._file.read_bytes())
            except FileNotFoundError:
                return Contents()
            if isinstance(found, dict) and found.get("format", _FORMAT) != _FORMAT:
                message = f"A later release of Tacit wrote {self._file}. Upgrade this one."
                raise TacitError("shelf_unavailable", message)
            return Contents.model_validate(found)

    @contextmanager
    def _changing(self) -> Iterator[Contents]:
        lock, changes = self._file.with_suffix(".lock"), changes_file(self._home)
        with self._as_our_error():
            make_private_file(lock)
            with FileLock(lock, timeout=_LOCK_SECONDS, mode=0o600):
                contents = self.read()
                yield contents
                write_private(self._file, contents.model_dump_json(indent=1))
                make_private_file(changes)
                with changes.open("ab") as file:
                    file.write(b".")

    @contextmanager
    def _as_our_error(self) -> Iterator[None]:
        try:
            yield
        except Timeout as error:
            message = f"Another process holds the adapters in {self._folder}. Try again."
            raise TacitError("shelf_unavailable", message) from error
        except OSError as error:
            raise TacitError(
                "shelf_unavailable",
                f"Tacit cannot use the adapters in {self._folder}: {error.strerror}. Check that "
                "the disk has room and the folder is writable, or set TACIT_HOME.",
            ) from error
        except (ValueError, RecursionError) as error:
            message = f"{self._file} is damaged. Move it aside, and Tacit starts a new one."
            raise TacitError("shelf_unavailable", message) from error


def _named(contents: Contents, name: str) -> Adapter:
    if name not in contents.adapters:
        message = f"This repository has no adapter {name!r}. `tacit train list` shows them."
        raise TacitError("unknown_adapter", message)
    return contents.adapters[name]


def _require_current(contents: Contents) -> str:
    if contents.current is None:
        raise TacitError(
            "no_adapter",
            "No adapter is promoted in this repository, so the base model answers. "
            "`tacit train run` trains one, and promotes it if it wins.",
        )
    return contents.current.name


def _judge(contents: Contents, name: str, state: str, reason: str) -> Adapter:
    judged = _named(contents, name).model_copy(update={"state": state, "reason": reason})
    contents.adapters[name] = judged
    return judged


def _refuse(contents: Contents, name: str, reason: str) -> Adapter:
    contents.line = [each for each in contents.line if each != name]
    if contents.split and name in (contents.split.new, contents.split.old):
        _share_out(contents, 1)
    return _judge(contents, name, "refused", reason)


def _share_out(contents: Contents, share: float) -> None:
    if not 0 < share <= 1:
        raise TacitError(
            "bad_share",
            "The adapter's share must be above 0 and at most 1, such as 0.5. "
            "`tacit train rollback` gives it none.",
        )
    if share < 1:
        *_, old, new = BASE, *contents.line
        contents.split = Split(new=new, old=old, share=share)
    elif contents.split:
        contents.split = contents.split.model_copy(update={"is_over": True})
