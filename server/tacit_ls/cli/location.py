"""`FILE`, `FILE:A` and `FILE:A-B`, and the workspace that such a file is in."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.audience import Audience
from tacit_ls.assistant.requests import Place
from tacit_ls.cli import terminal
from tacit_ls.context.index.index import Index
from tacit_ls.errors import TacitError
from tacit_ls.home import Home, expanded
from tacit_ls.review.delivery import Disk
from tacit_ls.text.buffers import Buffers
from tacit_ls.text.document import Position, Range
from tacit_ls.workspace.git import find_root
from tacit_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Location:
    path: Path
    lines: tuple[int, int] | None = None

    @classmethod
    def parse(cls, text: str) -> "Location":
        # A file may really be called `notes:1`.
        match = None if os.path.lexists(text) else re.fullmatch(r"(.+):(\d+)(?:[-–](\d+))?", text)
        name = match[1] if match else text
        # pathlib's would keep `..`, and raise for a name such as `~draft.py`.
        path = Path(os.path.abspath(expanded(name)))  # noqa: PTH100
        if not path.exists() and Path(name.partition(":")[0]).is_file():
            raise TacitError("bad_range", f"{text} is not FILE, FILE:LINE or FILE:FIRST-LAST.")
        if match is None:
            return cls(path)
        return cls(path, (int(match[2]), int(match[3] or match[2])))

    def place(self, assistant: Assistant) -> Place:
        snapshot = assistant.workspace.snapshot(self.path.as_uri())
        if self.lines is None:
            return Place(snapshot)
        (first, last), count = self.lines, len(snapshot.document.lines)
        if count == 0 and self.lines != (1, 1):
            raise TacitError("bad_range", f"{self.path.name} is empty. Name it without lines.")
        if not 1 <= first <= last <= max(count, 1):
            message = (
                f"{self.path.name} has lines 1 to {count}. Give two of those, the lower first."
            )
            raise TacitError("bad_range", message)
        if first == last and not snapshot.document.line(first - 1).strip():
            last -= 1  # On a blank line, as in an editor, the code is inserted.
        return Place(snapshot, Range(Position(first - 1), Position(last)))


def open_assistant(location: Location | None) -> Assistant:
    here = Path.cwd()
    folder = location.path.parent if location else here
    # Without git, `tacit memory export` must find what `tacit edit src/a.py` recorded from here.
    root = find_root(folder) or (here if folder.is_relative_to(here) else folder)
    index = Index(Workspace(root, Buffers()), Home.find().index_folder)
    return Assistant(index, Disk(), "cli", Audience(terminal.warn, alert=terminal.warn))
