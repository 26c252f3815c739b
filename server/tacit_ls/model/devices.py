"""Where a model runs, and in what precision. Importing this takes seconds."""

from typing import Any

import torch


def choose_device(wanted: str) -> str:
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted == "auto":
        return next((name for name, there in available.items() if there), "cpu")
    if not available.get(wanted, True):
        raise ValueError(f"this machine's torch has no {wanted} device; set TACIT_DEVICE to auto")
    return wanted


def precision(device: str) -> Any:
    if device == "cpu":
        # Without the instructions for it, bfloat16 is emulated and far slower than float32.
        is_supported = getattr(torch.cpu, "_is_avx512_bf16_supported", None)
        is_native = is_supported is not None and is_supported()
        return torch.bfloat16 if is_native else torch.float32
    is_native = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if is_native else torch.float16
