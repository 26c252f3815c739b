"""Keeping a long-lived process small, and its pauses short."""

import ctypes
import gc
from contextlib import suppress


def release_memory() -> None:
    """glibc keeps what a thread has freed, and one large file's tree is 30 MB."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def settle_in() -> None:
    """What is loaded by now stays for good, and looking through it for garbage takes 60 ms."""
    gc.freeze()
    gc.set_threshold(20_000)
