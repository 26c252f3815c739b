"""Finding the model that an adapter sits on."""

from pathlib import Path
from typing import Any

from transformers import AutoConfig

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.model import hub


def config_of(name: str) -> Any:
    """Without fetching any weights. Training, merging and quantising all need the full ones."""
    try:
        config = AutoConfig.from_pretrained(hub.on_disk(name) or name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise _unavailable(name) from error
    if getattr(config, "quantization_config", None):
        raise TacitError(
            "quantised_base",
            f"{name} is quantised for serving, and this needs full weights. Give --base the model "
            "that it was made from. An adapter fits both, and --qlora trains one in less memory.",
        )
    return config


def weights_of(name: str, listener: Listener) -> Path:
    if folder := hub.on_disk(name):
        return folder
    size = hub.download_size(name)
    if size is None:
        raise _unavailable(name)
    listener.notice(f"Downloading {name} ({size / 1e9:.1f} GB) from Hugging Face.")
    step = f"Downloading {name}"
    return hub.download(name, lambda done: listener.progress(step, done / (size or 1)))


def _unavailable(name: str) -> TacitError:
    return TacitError(
        "no_weights",
        f"The weights of {name} are neither on this machine nor to be had from Hugging Face. "
        "Give --base the model's name there, or a folder with its safetensors files.",
    )
