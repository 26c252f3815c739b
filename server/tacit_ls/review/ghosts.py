"""Following the completions on show through typing, and recording what became of each."""

import asyncio
import time
from collections import deque
from datetime import UTC, datetime

from pydantic import JsonValue

from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.review.ghost import Fate, Ghost
from tacit_ls.review.ghost_watch import GhostWatch, watch_taken
from tacit_ls.review.observer import Observer
from tacit_ls.syntax.languages import is_code, language_called
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.uris import identity
from tacit_ls.workspace.workspace import Workspace

# Each is looked at on every save, and edits need their share of the Observer.
_MOST_WATCHED = 8
_BATCH_SECONDS = 3


class Ghosts:
    def __init__(self, workspace: Workspace, store: Store, observer: Observer) -> None:
        self._workspace, self._store, self._observer = workspace, store, observer
        self._shown: dict[str, tuple[Ghost, Snapshot | None]] = {}
        """By file, each with the buffer as it last was."""
        self._last_ignored: tuple[str, int, Fate] | None = None
        self._waiting: list[tuple[Ghost, Observation]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._watched: deque[GhostWatch] = deque()
        workspace.buffers.watch(self._on_change)

    def shown_in(self, uri: str) -> Ghost | None:
        found = self._shown.get(identity(uri))
        return found[0] if found else None

    def show(self, ghost: Ghost) -> None:
        uri = ghost.base.document.uri
        self.withdraw(uri)
        self._shown[identity(uri)] = ghost, self._workspace.buffers.get(uri)

    def withdraw(self, uri: str) -> None:
        if ghost := self.shown_in(uri):
            self._settle(ghost, ghost.fate(time.monotonic()))

    def saved(self, uri: str) -> None:
        """Editors save on their own, so one of which nothing is taken yet stays on show."""
        if (ghost := self.shown_in(uri)) and ghost.was_pulled:
            self.withdraw(uri)
        self.write()

    def close(self) -> None:
        for ghost, _ in [*self._shown.values()]:
            self.withdraw(ghost.base.document.uri)
        self.write()

    def write(self) -> None:
        """In turn with all else that is observed, and off the event loop."""
        if self._timer:
            self._timer.cancel()
        waiting, self._waiting, self._timer = self._waiting, [], None
        if waiting:
            self._observer.in_turn(lambda: self._append(waiting))

    def _on_change(self) -> None:
        for key, (ghost, seen) in [*self._shown.items()]:
            now = self._workspace.buffers.get(ghost.base.document.uri)
            if now is not None and now is not seen:
                self._shown[key] = ghost, now
                if fate := ghost.follow(now.document.text, time.monotonic()):
                    self._settle(ghost, fate, now)

    def _settle(self, ghost: Ghost, fate: Fate, now: Snapshot | None = None) -> None:
        del self._shown[identity(ghost.base.document.uri)]
        is_used = fate in ("taken", "partly taken")
        if ghost.origin.details.get("paused") or not (is_used or self._is_news(ghost, fate)):
            return
        self._waiting.append((ghost, _observation(ghost, fate)))
        if not is_used:
            self._start_timer()
            return
        if now and fate == "taken" and (watch := watch_taken(ghost, now.document)):
            self._observer.watch(watch)
            self._watched.append(watch)
            if len(self._watched) > _MOST_WATCHED:
                self._watched.popleft().is_over = True
        self.write()

    def _is_news(self, ghost: Ghost, fate: Fate) -> bool:
        """Typing one line passes many completions, and says only one thing about them."""
        place = ghost.base.document.uri, ghost.line
        known = [(*place, fate), (*place, "passed over")]
        if ghost.is_preview or self._last_ignored in known:
            return False
        self._last_ignored = (*place, fate)
        return True

    def _start_timer(self) -> None:
        loop = asyncio.get_running_loop()
        self._timer = self._timer or loop.call_later(_BATCH_SECONDS, self.write)

    def _append(self, waiting: list[tuple[Ghost, Observation]]) -> None:
        checkout = self._workspace.repository.checkout()
        where = {"branch": checkout.branch, "commit": checkout.commit}
        self._store.record(
            checkout.keys,
            [_masked(ghost, seen).model_copy(update=where) for ghost, seen in waiting],
        )
        ids = {ghost.id for ghost, _ in waiting}
        for watch in [*self._watched]:
            if watch.key in ids:
                watch.branch = checkout.branch


def _observation(ghost: Ghost, fate: Fate) -> Observation:
    is_used = fate in ("taken", "partly taken")
    more: dict[str, JsonValue] = {
        "partly": fate == "partly taken",
        "passed_over": fate == "passed over",
        "written": ghost.written if ghost.lessons else "",
        "lessons": [each.id for each in ghost.lessons],
    }
    fields = {
        "id": ghost.id,
        "kind": "accepted" if is_used else "ignored",
        "time": datetime.now(UTC),
        "suggestion": ghost.id,
        "line": ghost.line,
        "shown_text": ghost.text,
        "final_text": ghost.arrived if is_used else None,
        "details": ghost.origin.details | {name: value for name, value in more.items() if value},
    }
    return ghost.origin.model_copy(update=fields)


def _masked(ghost: Ghost, seen: Observation) -> Observation:
    """A value is known for a secret by the name in front of it, which the user may have typed."""
    in_code = is_code(language_called(seen.language or ""))
    for text in (ghost.text, ghost.written, ghost.arrived):
        ghost.mask.study(ghost.before + text + ghost.after, is_code=in_code)
    if any(_ends_within(ghost, secret) for secret in ghost.mask.known):
        details = {name: each for name, each in seen.details.items() if name != "written"}
        seen = seen.model_copy(update={"shown_text": None, "final_text": None, "details": details})
    return seen.masked(ghost.mask.hide)


def _ends_within(ghost: Ghost, secret: str) -> bool:
    """Whether an edge of what is recorded divides this secret, so that masking would miss it."""
    whole, start = ghost.before + ghost.text + ghost.after, len(ghost.before)
    edges = (start, start + len(ghost.arrived), start + len(ghost.text))
    return any(secret in whole[max(at - len(secret) + 1, 0) : at + len(secret) - 1] for at in edges)
