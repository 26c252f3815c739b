"""Folding an adapter into its base's weights. Importing this takes seconds."""

from pathlib import Path
from typing import Any

from peft import LoraConfig, PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.logging import disable_progress_bar

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.training.weights.base import config_of, weights_of


def write(base: str, adapter: Path, out: Path, listener: Listener) -> None:
    model, tokenizer = merged(base, adapter, listener)
    listener.progress("Writing the weights", None)
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)


def merged(base: str, adapter: Path | None, listener: Listener) -> tuple[Any, Any]:
    """The model and its tokenizer, in main memory and at the base's own precision."""
    config_of(base)  # Before gigabytes are downloaded for nothing.
    folder = weights_of(base, listener)
    disable_progress_bar()
    listener.progress(f"Loading {base}", None)
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    model = AutoModelForCausalLM.from_pretrained(
        folder, dtype="auto", use_safetensors=True, trust_remote_code=False
    )
    if adapter is None:
        return model, tokenizer
    listener.progress(f"Merging {adapter.name}", None)
    try:
        wrapped = PeftModel(model, LoraConfig.from_pretrained(str(adapter)))
        found = wrapped.load_adapter(str(adapter), "default", torch_device="cpu")
    except (RuntimeError, ValueError) as error:
        raise _misfit(adapter, base) from error
    if found.missing_keys or found.unexpected_keys:
        raise _misfit(adapter, base)
    return wrapped.merge_and_unload(safe_merge=True).eval(), tokenizer


def _misfit(adapter: Path, base: str) -> TacitError:
    return TacitError(
        "other_base",
        f"The adapter {adapter.name} does not fit {base}. `tacit train list` shows what it was "
        "trained on: give --base that model.",
    )
