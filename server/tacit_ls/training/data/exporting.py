"""A Dataset as files, with an account of what is in them and what is not."""

import json
from collections.abc import Sequence
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import write_private
from tacit_ls.training.data.dataset import Dataset, as_lines
from tacit_ls.training.data.rows import Format, Row

# `datasets` takes every other JSON file in a folder for rows.
ACCOUNT = ".export.json"
_SPLITS = ("train", "test")


def write_dataset(dataset: Dataset, format: Format, folder: Path) -> None:
    files = {name: folder / f"{name}.jsonl" for name in _SPLITS}
    if any(each.exists() for each in files.values()) and _format_in(folder) != format:
        message = f"{folder} holds other rows, which this would overwrite. Give --out a new folder."
        raise TacitError("bad_request", message)
    splits = {"train": dataset.train, "test": dataset.test}
    account = {
        "format": format,
        "held_out_from": dataset.cutoff.isoformat() if dataset.cutoff else None,
        "dropped": {drop.name.lower(): count for drop, count in dataset.dropped.most_common()},
    } | {name: _described(rows) for name, rows in splits.items()}
    try:
        write_private(folder / ACCOUNT, json.dumps(account, indent=1))
        for name, rows in splits.items():
            if rows:
                write_private(files[name], "".join(as_lines(rows)))
            else:  # `datasets` cannot load an empty file.
                files[name].unlink(missing_ok=True)
    except OSError as error:
        message = f"{folder} cannot be written: {error.strerror}. Give --out another folder."
        raise TacitError("bad_request", message) from error


def _format_in(folder: Path) -> object:
    try:
        return json.loads((folder / ACCOUNT).read_bytes())["format"]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _described(rows: Sequence[Row]) -> list[dict[str, object]]:
    return [
        {"from": each.origin, "quality": each.quality, "time": each.time and each.time.isoformat()}
        for each in rows
    ]
