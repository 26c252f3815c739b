"""Keeping a long-lived process small, and its pauses short."""

import ctypes
import gc
from contextlib import suppress

_NEW_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def share_one_heap() -> None:
    """Call it before any thread starts. Otherwise glibc gives each its own, and what one thread
    frees is of no use to the next. They seldom allocate at once, since they share the GIL."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """glibc keeps what a thread has freed, and one large file's tree is 30 MB."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)


def settle_in() -> None:
    """What is loaded by now stays for good, and looking through it for garbage takes 60 ms."""
    gc.freeze()
    # Collections are this rare, so the older generations must not wait for ten of them each, as
    # they do by default: a day's dead syntax trees would pile up. Python still puts off a full
    # collection until the old objects have grown by a quarter.
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS, 0, 0)
    if _release_what_was_collected not in gc.callbacks:
        gc.callbacks.append(_release_what_was_collected)


def _release_what_was_collected(phase: str, details: dict[str, int]) -> None:
    if phase == "stop" and details["generation"] > 0 and details["collected"]:
        release_memory()
