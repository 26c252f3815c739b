"""One model on its way from a name to memory: found, downloaded, loaded."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from tacit_ls.logs import log_failure
from tacit_ls.model import hub
from tacit_ls.model.rendezvous import Readiness

Loaded = TypeVar("Loaded")


class Slot(Generic[Loaded]):
    def __init__(self, names: Sequence[str], load: Callable[[Path], Loaded]) -> None:
        """`names` are tried in order."""
        self._names, self._load = names, load
        self._folder: Path | None = None
        self._looked = False
        self.readiness = Readiness()
        self.loaded: Loaded | None = None

    def look(self) -> Readiness:
        if not self._looked:
            self._looked = True
            self._in_background(self._find)
        return self.readiness

    def load(self) -> Readiness:
        if self.readiness.state == "found":
            self.readiness.state = "downloading" if self.readiness.download_bytes else "loading"
            self._in_background(self._fetch_and_load)
        return self.readiness

    def reset(self) -> Readiness:
        if self.readiness.state == "failed":
            self.readiness, self._looked = Readiness(), False
        return self.readiness

    def _in_background(self, step: Callable[[], None]) -> None:
        def run() -> None:
            try:
                step()
            except Exception as error:  # Whatever torch or the hub raises, a client is waiting.
                log_failure("worker.load_failed", error)
                reason = str(error).strip().partition("\n")[0].rstrip(".")
                note = f"{self.readiness.model} could not be loaded: {reason}. Check TACIT_MODEL."
                self.readiness = Readiness(state="failed", note=note)

        threading.Thread(target=run, daemon=True).start()

    def _find(self) -> None:
        for name in self._names:
            self._folder = hub.on_disk(name)
            size = 0 if self._folder else hub.download_size(name)
            if size is not None:
                first = self._names[0]
                note = "" if name == first else f"{first} cannot be had, so Tacit uses {name}."
                self.readiness = Readiness(
                    state="found", model=name, download_bytes=size, note=note
                )
                return
        note = (
            f"{' and '.join(self._names)} cannot be downloaded. Check the connection to Hugging "
            "Face, or set TACIT_MODEL to a model's name there or to its folder's full path."
        )
        self.readiness = Readiness(state="failed", note=note)

    def _fetch_and_load(self) -> None:
        folder = self._folder or hub.download(self.readiness.model, self._count)
        self.readiness.state = "loading"
        self.loaded = self._load(folder)
        self.readiness.state = "ready"

    def _count(self, downloaded: int) -> None:
        self.readiness.downloaded_bytes = max(self.readiness.downloaded_bytes, downloaded)
