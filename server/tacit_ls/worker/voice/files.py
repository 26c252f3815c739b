"""Finding a model's files: on disk, or else at Hugging Face, after saying how large they are."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tacit_ls.errors import TacitError

Announce = Callable[[int], None]

_VOICES = "rhasspy/piper-voices"
# Weights in safetensors only: a pickle can run code. Large models also come as fp32 shards.
_WHISPER_FILES = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]
_NEEDED = (
    "config.json",
    "generation_config.json",
    "*processor_config.json",
    "tokenizer.json",
    "model*.safetensors",
)


@contextmanager
def fetching(name: str, variable: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's errors share no base class with the models' libraries'.
        message = (
            f"{name} cannot be downloaded or loaded. Check the server's connection to Hugging "
            f"Face, or set {variable} there to a model's name or full path."
        )
        raise TacitError("unavailable", message) from error


def whisper_folder(name: str, announce: Announce) -> Path:
    if Path(name).is_absolute():
        return Path(name).resolve(strict=True)
    from huggingface_hub import snapshot_download

    def fetch(**options: Any) -> Any:
        return snapshot_download(name, allow_patterns=_WHISPER_FILES, **options)

    with suppress(OSError):
        folder = Path(fetch(local_files_only=True))
        if all(any(folder.glob(each)) for each in _NEEDED):  # Or it was interrupted.
            return folder
    announce(sum(each.file_size for each in fetch(dry_run=True) if each.will_download))
    return Path(fetch())


def piper_files(name: str, announce: Announce) -> list[Path]:
    """The weights, and then their configuration."""
    if Path(name).is_absolute():
        return [Path(name), Path(f"{name}.json")]
    from huggingface_hub import hf_hub_download

    locale, speaker, quality = name.split("-")
    weights = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"

    def fetch(**options: Any) -> list[Any]:
        return [hf_hub_download(_VOICES, each, **options) for each in (weights, f"{weights}.json")]

    with suppress(OSError):
        return [*map(Path, fetch(local_files_only=True))]
    announce(sum(each.file_size for each in fetch(dry_run=True) if each.will_download))
    return [*map(Path, fetch())]
