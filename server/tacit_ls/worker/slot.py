"""One model on its way from a name to memory: found, downloaded, loaded."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from tacit_ls.logs import log_failure
from tacit_ls.model.rendezvous import Readiness

Loaded = TypeVar("Loaded")

# Weights in safetensors only: a pickle, like a model's own Python, can run code.
_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "original/*"]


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
            self._folder = _on_disk(name)
            size = 0 if self._folder else _download_size(name)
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
        folder = self._folder or _download(self.readiness)
        self.readiness.state = "loading"
        self.loaded = self._load(folder)
        self.readiness.state = "ready"


def _snapshot(name: str, **options: Any) -> Any:
    from huggingface_hub import snapshot_download

    return snapshot_download(
        name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES, **options
    )


def _on_disk(name: str) -> Path | None:
    """Looks without the network. A download that was interrupted does not count."""
    try:
        folder = Path(name if Path(name).is_absolute() else _snapshot(name, local_files_only=True))
    except (OSError, ValueError):
        return None
    weights = [file.stem for file in folder.glob("*.safetensors")]
    shards = max((int(stem.partition("-of-")[2] or 1) for stem in weights), default=1)
    has_words = any(folder.glob("tokenizer*.json")) and (folder / "config.json").exists()
    return folder if has_words and len(weights) >= shards else None


def _download_size(name: str) -> int | None:
    try:
        return sum(file.file_size for file in _snapshot(name, dry_run=True) if file.will_download)
    except Exception as error:  # The hub's errors share no base class with its HTTP library's.
        log_failure("worker.model_unavailable", error)
        return None


def _download(readiness: Readiness) -> Path:
    from huggingface_hub.utils.tqdm import tqdm

    class Counter(tqdm):
        """The hub reports progress only to a progress bar, and may keep more than one."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            self._counts_bytes, self._bytes = options.get("unit") == "B", 0
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            if self._counts_bytes:
                self._bytes += int(n or 0)
                readiness.downloaded_bytes = max(readiness.downloaded_bytes, self._bytes)

    return Path(_snapshot(readiness.model, tqdm_class=Counter))
