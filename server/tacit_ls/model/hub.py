"""A model's files, from Hugging Face or a folder. All of it blocks."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tacit_ls.home import expanded
from tacit_ls.logs import log_failure

# Weights in safetensors only: a pickle, like a model's own Python, can run code.
_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "original/*"]
_ONE_OF_SEVERAL = re.compile(r"\d-of-(\d+)")


def located(name: str) -> str:
    """Makes a folder's path absolute, and leaves a name on the hub as it is."""
    folder = expanded(name)
    return str(folder.absolute()) if folder.is_dir() else name


def on_disk(name: str) -> Path | None:
    """Looks without the network. A download that was interrupted does not count."""
    try:
        folder = Path(name if Path(name).is_absolute() else _snapshot(name, local_files_only=True))
    except (OSError, ValueError):
        return None
    weights = [file.name for file in folder.glob("*.safetensors")]
    shards = [int(found[1]) for each in weights if (found := _ONE_OF_SEVERAL.search(each))]
    has_weights = len(weights) >= max(shards, default=1)
    has_tokenizer = any(folder.glob("tokenizer*.json"))
    return folder if has_weights and has_tokenizer and (folder / "config.json").exists() else None


def download_size(name: str) -> int | None:
    try:
        return sum(file.file_size for file in _snapshot(name, dry_run=True) if file.will_download)
    except Exception as error:  # The hub's errors share no base class with its HTTP library's.
        log_failure("hub.model_unavailable", error)
        return None


def download(name: str, on_bytes: Callable[[int], None]) -> Path:
    from huggingface_hub.utils.tqdm import tqdm

    class Counter(tqdm):
        """The hub reports progress only to a progress bar, and may keep more than one."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            self._counts_bytes, self._bytes = options.get("unit") == "B", 0
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            if self._counts_bytes:
                self._bytes += int(n or 0)
                on_bytes(self._bytes)

    return Path(_snapshot(name, tqdm_class=Counter))


def _snapshot(name: str, **options: Any) -> Any:
    from huggingface_hub import snapshot_download

    return snapshot_download(
        name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES, **options
    )
