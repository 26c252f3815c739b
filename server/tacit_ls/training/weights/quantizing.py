"""4-bit AWQ weights, by llm-compressor. Importing this takes seconds."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from jinja2 import TemplateError

from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.training.weights.merging import merged

# vLLM's kernels take these. The largest costs least, but must divide each layer's width.
_GROUP_SIZES = (128, 64, 32)


def write(
    base: str,
    adapter: Path | None,
    rows: Sequence[dict[str, Any]],
    tokens: int,
    out: Path,
    listener: Listener,
) -> None:
    model, tokenizer = merged(base, adapter, listener)
    weights = {
        "num_bits": 4,
        "type": "int",
        "symmetric": False,
        "strategy": "group",
        "group_size": _group_size(model, base),
    }
    samples = Dataset.from_list([_encoded(tokenizer, row, tokens) for row in rows])
    listener.progress("Calibrating", None)
    with redirect_stdout(sys.stderr):  # It sends its log to the stdout of the time it is imported.
        from llmcompressor import oneshot
        from llmcompressor.modifiers.quantization import QuantizationModifier
        from llmcompressor.modifiers.transform import AWQModifier
        from llmcompressor.pipelines.cache import IntermediatesCache

        if not torch.cuda.is_available():
            # In 0.15 AWQ always pins memory for copies to a GPU, which fails where there is none.
            IntermediatesCache.pin_memory = lambda *_, **__: None
        groups = {"group_0": {"targets": ["Linear"], "weights": weights}}
        oneshot(
            model=model,
            processor=tokenizer,
            dataset=samples,
            recipe=[AWQModifier(), QuantizationModifier(config_groups=groups, ignore=["lm_head"])],
            num_calibration_samples=len(samples),
            shuffle_calibration_samples=False,
        )
        listener.progress("Writing the weights", None)
        model.save_pretrained(out, save_compressed=True)
    tokenizer.save_pretrained(out)


def _group_size(model: Any, base: str) -> int:
    widths = {each.in_features for each in model.modules() if isinstance(each, torch.nn.Linear)}
    for size in _GROUP_SIZES:
        if all(width % size == 0 for width in widths):
            return size
    message = f"The layers of {base} do not divide into groups of {size}. Serve it as it is."
    raise TacitError("cannot_quantise", message)


def _encoded(tokenizer: Any, row: dict[str, Any], tokens: int) -> dict[str, list[int]]:
    try:
        encoded = tokenizer.apply_chat_template(row["messages"], tools=row.get("tools") or None)
    except (TemplateError, TypeError, ValueError) as error:
        message = f"The model's chat template cannot show one of the rows: {error}. Leave it out."
        raise TacitError("bad_rows", message) from error
    # The end holds the answer, and the start is the same in every row.
    ids = list(encoded["input_ids"])[-tokens:]
    return {"input_ids": ids, "attention_mask": [1] * len(ids)}
