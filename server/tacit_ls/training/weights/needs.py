"""How much memory a training takes, and whether this machine has it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import torch
from transformers import AutoModelForCausalLM

from tacit_ls.errors import TacitError
from tacit_ls.training.job import Job

# An adapter's weight, its gradient and Adam's two moments, and DPO's frozen copy, in float32.
_ADAPTER_BYTES = 20
_FOUR_BIT_BYTES = 0.55
# How many numbers a layer keeps for each token, for each unit of its width and of its MLP's.
_KEPT_PER_WIDTH, _KEPT_PER_MLP_WIDTH = 16, 6
_WORKING_BYTES = 1e9


@dataclass(frozen=True)
class Needs:
    parameters: int
    weights: float
    training: float

    @property
    def total(self) -> float:
        return self.weights + self.training


def estimate(config: Any, job: Job, tokens: int, *, width: int, recomputes: bool) -> Needs:
    """For `tokens` at a time, with numbers of `width` bytes."""
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config)
    head = model.get_output_embeddings()
    layers = [e for e in model.modules() if isinstance(e, torch.nn.Linear) and e is not head]
    parameters = sum(each.numel() for each in model.parameters())
    packed = sum(each.weight.numel() for each in layers) if job.method.qlora else 0
    adapter = job.adapter.rank * sum(each.in_features + each.out_features for each in layers)
    text = config.get_text_config()
    hidden, depth = text.hidden_size, text.num_hidden_layers
    a_layer = _KEPT_PER_WIDTH * hidden
    a_layer += _KEPT_PER_MLP_WIDTH * getattr(text, "intermediate_size", 4 * hidden)
    kept = depth * hidden + a_layer if recomputes else depth * a_layer
    return Needs(
        parameters,
        packed * _FOUR_BIT_BYTES + (parameters - packed) * width,
        adapter * _ADAPTER_BYTES + tokens * (kept * width + text.vocab_size * 4) + _WORKING_BYTES,
    )


def free_memory(device: str) -> int:
    if device == "cuda":
        return int(torch.cuda.mem_get_info()[0])
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # A container's limit, which the system's figure ignores.
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return int(free)


def too_little(needs: Needs, free: int, job: Job, device: str, longest: int) -> TacitError:
    """`longest` is 0 until the rows have been measured."""
    ways = [] if job.method.qlora else ["--qlora"]
    if longest:
        ways.append(f"--max-tokens below {longest}")
    ways.append("a smaller model" if device == "cuda" else "a smaller model or a GPU")
    rows = f"on rows of up to {longest} tokens" if longest else "on even the shortest rows"
    return TacitError(
        "too_little_memory",
        f"Training {job.adapter.base} ({needs.parameters / 1e9:.2f} billion parameters) needs "
        f"about {needs.total / 1e9:.1f} GB: {needs.weights / 1e9:.1f} for its weights, and "
        f"{needs.training / 1e9:.1f} to train {rows}. "
        f"{'The GPU' if device == 'cuda' else 'This machine'} has {free / 1e9:.1f} GB free. "
        f"Try {', or '.join(ways)}.",
    )
