"""Taking what a command wrote onto the Stage. This blocks."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath

from tacit_ls.errors import TacitError
from tacit_ls.text.encoding import Encoding
from tacit_ls.workspace.files import read_file
from tacit_ls.workspace.removal import is_link
from tacit_ls.workspace.sandbox.scratch import Scratch
from tacit_ls.workspace.stage import Stage

_MOST_NAMED = 5


@dataclass
class Harvest:
    stage: Stage
    scratch: Scratch
    before: Stage
    """As the command was shown it."""
    started: float
    left_out: list[str] = field(default_factory=list)
    is_out_of_step: bool = False
    """The scratch folder lacks files that the Stage still has."""

    def gather(self) -> None:
        found, folder = self.scratch.difference(), self.scratch.folder
        removed = {name for each in found.removed for name in self._below(each)}
        removed = {name for name in removed if not (folder / name).is_file()}
        ignored = self.stage.workspace.ignored(found.written, folder) - self.before.touched.keys()
        written = sorted({*found.written} - ignored)
        try:
            self.stage.require_room_for(len({*written, *removed} - self.stage.touched.keys()))
        except TacitError:
            self.left_out.append("all of it, as it is too many files for one review")
            self.is_out_of_step = True
            return
        moves = dict(self._moves(written, removed))
        dropped = [
            name for name in written if not self._try(partial(self._take, name, moves.get(name)))
        ]
        removed -= {old for new, old in moves.items() if new not in dropped}
        # What is gone from one place may be in a file that is not kept.
        held = removed if dropped else set(self._gone_into(ignored, removed))
        for name in sorted(removed - held):
            self._try(partial(self._delete, name))
        if held:
            names = ", ".join(sorted(held)[:_MOST_NAMED])
            if len(held) > _MOST_NAMED:
                names += ", ..."
            self.left_out.append(f"the removal of {names}, since what took its place is not kept")
            self.is_out_of_step = True

    def _try(self, act: Callable[[], None]) -> bool:
        """Whether it worked. If not, the reason is added to `left_out`."""
        try:
            act()
        except TacitError as error:
            reason = error.message.replace(f"{self.scratch.folder}{os.sep}", "")
            self.left_out.append(reason.partition(". ")[0].rstrip("."))
            return False
        return True

    def _below(self, name: str) -> list[str]:
        """The user's files that went with this file or folder."""
        before = self.before
        if not before.exists(name):
            return before.files(name)
        return [name] if name in before.touched or not before.workspace.ignored([name]) else []

    def _moves(self, written: Iterable[str], removed: set[str]) -> Iterator[tuple[str, str]]:
        """New names, each with the old. A move keeps a file's encoding and mode."""
        left = {name: _text(self.before.peek, name) for name in sorted(removed)}
        for new in written:
            if not left or self.before.exists(new):
                continue
            text, last = _text(self._written, new), PurePosixPath(new).name
            namesakes = [name for name in left if PurePosixPath(name).name == last]
            twins = [name for name in (*namesakes, *left) if text and left[name] == text]
            if twins or len(namesakes) == 1:
                old = (twins or namesakes)[0]
                del left[old]
                yield new, old

    def _gone_into(self, ignored: set[str], removed: set[str]) -> Iterator[str]:
        """Those that a file which git ignores is a copy of, or is named after."""
        if not removed:
            return
        texts = {name: _text(self.before.peek, name) for name in removed}
        longest = 4 * max(len(each or "") + 1 for each in texts.values())  # In bytes.
        small = (each for each in ignored if (self.scratch.folder / each).lstat().st_size < longest)
        copies = {_text(self._written, each) for each in small} - {None, ""}
        for name, text in texts.items():
            if text in copies or any(PurePosixPath(name).name in each for each in ignored):
                yield name

    def _take(self, name: str, moved_from: str | None) -> None:
        stage, path = self.stage, self.scratch.folder / name
        self._require_untouched(name)
        text, encoding = self._read(name)
        if moved_from:
            self._require_untouched(moved_from)
            stage.move(moved_from, name)
        elif not stage.exists(name):
            if encoding.encode(text) != text.encode():
                raise TacitError("not_text", f"{name} is not plain UTF-8, as a new file must be")
            if path.stat().st_mode & 0o100:
                self.left_out.append(f"the permission to run {name}")
        if not stage.exists(name) or text != stage.peek(name):
            stage.write(name, text)
        staged = stage.touched.get(name)
        own = stage.workspace.root / ((staged and staged.moved_from) or name)
        if text != stage.peek(name) or not _is_alike(text, encoding, own):
            self.left_out.append(f"the new line breaks or encoding of {name}")

    def _delete(self, name: str) -> None:
        self._require_untouched(name)
        self.stage.delete(name)

    def _read(self, name: str) -> tuple[str, Encoding]:
        path = self.scratch.folder / name
        if is_link(path):
            raise TacitError("not_text", f"{name} is a link")
        return read_file(path)

    def _written(self, name: str) -> str:
        return self._read(name)[0]

    def _require_untouched(self, name: str) -> None:
        stage, own = self.stage, self.stage.workspace.root / name
        if stage.name(name) != name:
            raise TacitError("bad_path", f"{name} is a link")
        if stage.touched.get(name) != self.before.touched.get(name):
            raise TacitError("conflict", f"{name} was edited while the command ran")
        if name in stage.touched:
            return
        if seen := self.before.unsaved().get(name):
            stage.saw(name, seen)
        elif own.is_file() and own.stat().st_mtime > self.started:
            raise TacitError("conflict", f"{name} was saved while the command ran")


def _text(read: Callable[[str], str], name: str) -> str | None:
    with suppress(TacitError):
        return read(name)
    return None


def _is_alike(text: str, encoding: Encoding, own: Path) -> bool:
    """Whether saving `text` as the user's own file is saved would give the same bytes."""
    with suppress(TacitError, UnicodeError):
        return read_file(own)[1].encode(text) == encoding.encode(text)
    return True
