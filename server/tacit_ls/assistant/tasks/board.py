"""The parallel tasks of every Tacit process, as any of them can read it. All of it blocks."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from tacit_ls.home import Home, write_private
from tacit_ls.workspace.leases import clear, leases
from tacit_ls.workspace.repository import Repository
from tacit_ls.workspace.worktree import close_worktree

TaskState = Literal["idle", "working", "needs input", "finished", "error"]
WORKTREE = "tree"
_CARD = "task.json"


class Card(BaseModel):
    id: str
    root: Path
    title: str
    state: TaskState = "idle"
    detail: str = ""
    started: float


def post(folder: Path, card: Card) -> None:
    with suppress(OSError):  # The task goes on, and its own editor still lists it.
        write_private(folder / _CARD, card.model_dump_json())


def cards(home: Home, root: Path) -> list[Card]:
    """Oldest first. What a killed process left is cleared away, and shown this once."""
    found = []
    for folder, is_alive in leases(home.tasks_folder):
        try:
            card = Card.model_validate_json((folder / _CARD).read_bytes())
        except (OSError, ValueError):
            card = None
        if card and not is_alive:
            close_worktree(Repository(card.root), folder / WORKTREE)
            card.state, card.detail = "error", "Its process ended. Start it again."
        if not is_alive:
            clear(folder)
        if card and card.root.resolve().is_relative_to(root.resolve()):
            found.append(card)
    return sorted(found, key=lambda each: each.started)
