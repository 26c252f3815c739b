"""What the model has seen of each file. If it replaced a file, it would drop all the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tacit_ls.errors import TacitError
from tacit_ls.text.document import split_lines
from tacit_ls.text.likeness import essence


@dataclass
class Sight:
    _versions: dict[str, set[int]] = field(default_factory=dict)
    _lines: dict[str, set[str]] = field(default_factory=dict)
    """Of the files that it has read only in part."""
    _whole: dict[str, int] = field(default_factory=dict)
    """The last version of each file that it knows from top to bottom."""
    _this_turn: set[str] = field(default_factory=set)

    def new_turn(self) -> None:
        """Within a turn the Stage follows the user's typing by itself."""
        self._this_turn.clear()

    def saw(self, name: str, text: str, part: Iterable[str] | None = None) -> None:
        self._versions.setdefault(name, set()).add(hash(text))
        self._this_turn.add(name)
        if part is None:
            self._whole[name] = hash(text)
            self._lines.pop(name, None)
        elif self._whole.get(name) != hash(text):
            self._lines.setdefault(name, set()).update(essence([*part]))

    def changed(self, name: str, old: str | None, new: str) -> None:
        self._versions.setdefault(name, set()).update((hash(old), hash(new)))
        self._this_turn.add(name)
        if old is None or self._whole.get(name) == hash(old):
            self._whole[name] = hash(new)
        if name in self._lines:
            self._lines[name] |= _lines_of(new) - _lines_of(old or "")

    def require_for_replacing(self, name: str, old: str, new: str) -> None:
        is_outdated = name in self._versions and hash(old) not in self._versions[name]
        if is_outdated and name not in self._this_turn:
            message = f"{name} has changed since you saw it. Read it again, or use edit_file."
            raise TacitError("unread", message)
        if name in self._lines and _lines_of(old) - self._lines[name] - _lines_of(new):
            message = f"That would drop lines of {name} that you have not read. Use edit_file."
            raise TacitError("unread", message)


def _lines_of(text: str) -> set[str]:
    return {*essence(split_lines(text))}
