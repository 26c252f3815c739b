"""The documents open in an editor, and what has been typed in each since any given moment."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from tacit_ls.limits import FILE_BYTES
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit, apply_edits, common_edges, diff_text, lines_with_breaks
from tacit_ls.text.uris import identity


@dataclass(eq=False)
class _Moment:
    """Moments link forwards only, so history is freed once no Snapshot looks back at it."""

    next: "_Moment | None" = field(default=None, repr=False)
    at: int = 0
    removed: str = ""
    added: str = ""


@dataclass(frozen=True)
class Snapshot:
    document: Document
    _moment: _Moment = field(default_factory=_Moment)

    def edits_until(self, later: "Snapshot") -> list[Edit]:
        """What happened in between, as edits to apply one after another."""
        edits: list[Edit] = []
        moment = self._moment
        while moment is not later._moment:
            if moment.next is None:
                # Nobody saw the typing: the file was closed meanwhile, or never open.
                return list(_one_by_one(0, self.document.text, later.document.text))
            edits += _one_by_one(moment.at, moment.removed, moment.added)
            moment = moment.next
        return edits


class Buffers:
    def __init__(self) -> None:
        self._open: dict[str, Snapshot] = {}
        self._first: dict[str, Document] = {}
        self._too_large: dict[str, Document | None] = {}
        """Nothing sees these. Those that could be read are followed, in case they shrink."""
        self._watchers: list[Callable[[], None]] = []

    def watch(self, on_change: Callable[[], None]) -> None:
        self._watchers.append(on_change)

    @contextmanager
    def watching(self, on_change: Callable[[], None]) -> Iterator[None]:
        self.watch(on_change)
        try:
            yield
        finally:
            self._watchers.remove(on_change)

    def as_of_now(self) -> "Buffers":
        """A copy that later typing does not reach."""
        copy = Buffers()
        copy._open = dict(self._open)
        return copy

    def get(self, uri: str) -> Snapshot | None:
        return self._open.get(identity(uri))

    def documents(self) -> list[Document]:
        """The one last opened or typed in comes first."""
        return [each.document for each in reversed([*self._open.values()])]

    def as_opened(self, uri: str) -> Document | None:
        return self._first.get(identity(uri))

    def is_too_large(self, uri: str) -> bool:
        return identity(uri) in self._too_large

    def followed(self, uri: str) -> Document | None:
        """The text that the editor's next change refers to."""
        found = self.get(uri)
        return found.document if found else self._too_large.get(identity(uri))

    def open(self, document: Document) -> None:
        self.close(document.uri)
        if len(document.text) > FILE_BYTES:
            self._too_large[identity(document.uri)] = document
        else:
            self._first[identity(document.uri)] = document
            self._open[identity(document.uri)] = Snapshot(document)

    def lose(self, uri: str) -> None:
        """A change could not be read, so any edit to our text might overwrite typing."""
        self.close(uri)
        self._too_large[identity(uri)] = None

    def close(self, uri: str) -> None:
        for each in (self._open, self._first, self._too_large):
            each.pop(identity(uri), None)

    def change(self, uri: str, version: int, edit: Edit) -> None:
        before, old = self.get(uri), self.followed(uri)
        assert old, "only a document that is followed can change"
        if before is None or len(old.text) + len(edit.text) - (edit.end - edit.start) > FILE_BYTES:
            self.open(replace(old, text=apply_edits(old.text, [edit]), version=version))
            return
        text, moment = before.document.text, before._moment
        # A client that sends the whole text on each keystroke must not fill the history with it.
        removed = lines_with_breaks(text[edit.start : edit.end])
        added = lines_with_breaks(edit.text)
        head, tail = common_edges(removed, added)
        moment.at = edit.start + sum(map(len, removed[:head]))
        moment.removed = "".join(removed[head : len(removed) - tail])
        moment.added = "".join(added[head : len(added) - tail])
        moment.next = _Moment()
        after = before.document.edited(edit.start, edit.end, edit.text, version)
        del self._open[identity(uri)]
        self._open[identity(uri)] = Snapshot(after, moment.next)
        for watcher in self._watchers:
            watcher()


def _one_by_one(at: int, removed: str, added: str) -> Iterator[Edit]:
    """A formatter replaces a whole region, most of whose lines it did not really touch."""
    for edit in reversed(diff_text(removed, added)):
        yield Edit(at + edit.start, at + edit.end, edit.text)
