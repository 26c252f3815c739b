"""Writing a model that stands by itself: with an adapter merged in, or quantised."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.extras import require_extra
from tacit_ls.home import expanded
from tacit_ls.listener import Listener
from tacit_ls.memory.adapters import Shelf
from tacit_ls.model.adapters import served_name
from tacit_ls.model.hub import located
from tacit_ls.training.data.own import own_rows
from tacit_ls.training.data.rows import Row


def merge(shelf: Shelf, name: str, base: str | None, out: Path, listener: Listener) -> None:
    base, adapter = _base_and_adapter(shelf, name, base)
    require_extra("local", "torch", "transformers", "peft", who="Merging")
    with _new_folder(out) as draft:
        from tacit_ls.training.weights import merging

        merging.write(base, adapter, draft, listener)


def quantize(
    shelf: Shelf,
    name: str,
    base: str | None,
    rows: list[dict[str, Any]],
    tokens: int,
    out: Path,
    listener: Listener,
) -> None:
    """`name` is an adapter's, or else a whole model's."""
    is_a_model = shelf.find(name) is None and ("/" in name or Path(name).is_dir())
    base, adapter = (located(name), None) if is_a_model else _base_and_adapter(shelf, name, base)
    require_extra("quantize", "llmcompressor", "peft", who="Quantising")
    with _new_folder(out) as draft:
        from tacit_ls.training.weights import quantizing

        quantizing.write(base, adapter, rows, tokens, draft, listener)


def calibration_rows(file: Path, most: int) -> list[dict[str, Any]]:
    """Spread over the whole file, which is in order of time."""
    rows = [each.fields for each in own_rows(file, "sft") if isinstance(each, Row)]
    if not rows:
        message = f"{file} has no SFT rows. `tacit train export --format sft` writes them."
        raise TacitError("bad_rows", message)
    count = min(most, len(rows))
    return [rows[n * len(rows) // count] for n in range(count)]


def _base_and_adapter(shelf: Shelf, name: str, base: str | None) -> tuple[str, Path]:
    adapter, folder = shelf.get(name), shelf.folder(name)
    served_name(folder)  # Without its files, peft would look for the folder's name on the hub.
    return located(base) if base else adapter.base, folder


@contextmanager
def _new_folder(out: Path) -> Iterator[Path]:
    """`out` appears whole or not at all, and only its owner can read it."""
    out = expanded(out).resolve()
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            message = f"{out} exists, and Tacit overwrites nothing. Give --out a new folder."
            raise TacitError("exists", message)
        out.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=out.parent, prefix=".tacit-"))
        try:
            yield draft
            if out.exists():
                out.rmdir()  # It fails if something has been put there since.
            draft.rename(out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        message = f"{out} cannot be written: {error.strerror or error}. Give --out another folder."
        raise TacitError("cannot_write", message) from error
