"""The workspace's files as one request sees them: a buffer's text wins over the disk's."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from tacit_ls.context.index.index import Index
from tacit_ls.context.index.listing import folder_of
from tacit_ls.context.index.record import LARGEST_FILE, SKIPPED, Record, key_of, pack
from tacit_ls.errors import TacitError
from tacit_ls.syntax.languages import Language, language_of
from tacit_ls.syntax.symbols import Facts
from tacit_ls.text.document import Document
from tacit_ls.text.uris import path_of
from tacit_ls.workspace.files import read_file, stamp_of


@dataclass(eq=False)
class File:
    name: str
    language: Language
    facts: Facts
    read: Callable[[], Document] = field(repr=False)

    @cached_property
    def document(self) -> Document:
        return self.read()

    @property
    def lines(self) -> list[str]:
        return self.document.lines

    def line_at(self, offset: int) -> int:
        return bisect_right(self.document.line_starts, offset) - 1


class Catalog:
    """Every method blocks."""

    def __init__(self, index: Index, buffers: Iterable[Document], own: File | None = None) -> None:
        """`own` is the file that the request is in, which has been parsed already."""
        self.index, self.listing, self.own = index, index.listing, own
        self._root = index.workspace.root
        self.open = dict(self._ours(buffers))
        """By name, the one last used first."""
        self._files: dict[str, File | None] = {own.name: own} if own else {}
        self._records: dict[str, Record | None] = {}

    def exists(self, name: str) -> bool:
        return name in self.listing.stamps or name in self.open

    def file(self, name: str) -> File | None:
        if name not in self._files:
            record, language = self._record(name), language_of(name)
            file = None
            if record and language:
                file = File(name, language, record.facts, lambda: self.document(name))
            self._files[name] = file
        return self._files[name]

    def in_folder(self, folder: str) -> list[str]:
        unsaved = (each for each in self.open if folder_of(each) == folder)
        return [*dict.fromkeys([*self.listing.by_folder.get(folder, ()), *unsaved])]

    def defining(self, word: str) -> list[str]:
        """The open files that define it, and those that did when the index last read them."""
        names = [*self.open, self.own.name] if self.own else [*self.open]
        return [*dict.fromkeys([*self.defining_among(word, names), *self.index.defining(word)])]

    def defining_among(self, word: str, names: Iterable[str]) -> list[str]:
        """These are read as they are now, so it works while the index is being built."""
        return [name for name in names if self._defines(name, word)]

    def mentioning(self, word: str) -> list[str]:
        """The files that may have this name or search term in them."""
        key = key_of(word)
        found = [name for name, record in [*self.index.records.items()] if record.mentions(key)]
        unsaved = (name for name, each in self.open.items() if word in each.text)
        return [*dict.fromkeys([*found, *unsaved])]

    def document(self, name: str) -> Document:
        """Empty if it has gone, or leads out of the workspace by a link."""
        if name in self.open:
            return self.open[name]
        return _from_disk(self._root, name, stamp_of(f"{self._root}/{name}"))

    def _defines(self, name: str, word: str) -> bool:
        if self.own and name == self.own.name:
            return bool(self.own.facts.named(word))
        record = self._record(name)
        return record is not None and record.defines(word)

    def _record(self, name: str) -> Record | None:
        if name not in self._records:
            buffer = self.open.get(name)
            self._records[name] = (
                _of_buffer(name, buffer.text) if buffer else self.index.record(name)
            )
        return self._records[name]

    def _ours(self, buffers: Iterable[Document]) -> Iterator[tuple[str, Document]]:
        """One that is on the disk and not listed is ignored by git, or private."""
        workspace = self.index.workspace
        for each in buffers:
            path = path_of(each.uri)
            if path and path.is_relative_to(self._root):
                name = workspace.name_of(each.uri)
                if name in self.listing.stamps or (
                    language_of(name) and not path.exists() and not workspace.is_private(each.uri)
                ):
                    yield name, each


@lru_cache(maxsize=64)
def _of_buffer(name: str, text: str) -> Record | None:
    language = language_of(name)
    if language is None or len(text) > LARGEST_FILE:
        return None
    packed = pack(text.encode("utf-8", "replace"), language)
    return None if packed == SKIPPED else Record(packed)


@lru_cache(maxsize=96)
def _from_disk(root: Path, name: str, _stamp: str | None) -> Document:
    path = root / name
    try:
        is_inside = path.resolve().is_relative_to(root.resolve())
        return Document(path.as_uri(), read_file(path)[0] if is_inside else "")
    except (TacitError, OSError, RuntimeError):
        return Document(path.as_uri(), "")
