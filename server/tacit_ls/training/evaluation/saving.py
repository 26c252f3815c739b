"""The files that `--out` writes, and that `tacit eval compare` reads."""

import os
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.training.evaluation.comparing import Comparison
from tacit_ls.training.evaluation.report import comparison_page, run_page
from tacit_ls.training.evaluation.run import Run

_RUN = "run.json"


def make_room(folder: Path) -> None:
    """Before a run, which may take hours."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(folder, error.strerror) from error
    if not os.access(folder, os.W_OK):
        raise _unwritable(folder, "Permission denied")


def save_run(run: Run, folder: Path) -> Path:
    """Returns the page."""
    _write(folder / _RUN, run.to_json() + "\n")
    return _write(folder / "report.html", run_page(run))


def save_comparison(found: Comparison, first: Run, second: Run, folder: Path) -> Path:
    _write(folder / "comparison.json", found.model_dump_json() + "\n")
    return _write(folder / "comparison.html", comparison_page(found, first, second))


def read_run(path: Path) -> Run:
    file = path / _RUN if path.is_dir() else path
    next_step = "Give the --out folder of `tacit eval run`, or a file with what its --json printed."
    try:
        return Run.from_json(file.read_bytes())
    except OSError as error:
        message = f"{file} cannot be read: {error.strerror}. {next_step}"
        raise TacitError("bad_data", message) from error
    except ValueError as error:
        raise TacitError("bad_data", f"{file} is not a run. {next_step}") from error


def _write(file: Path, text: str) -> Path:
    make_room(file.parent)
    try:
        file.write_text(text, "utf-8", "replace")
    except OSError as error:
        raise _unwritable(file, error.strerror) from error
    return file


def _unwritable(path: Path, why: str | None) -> TacitError:
    return TacitError("unwritable", f"{path} cannot be written: {why}. Give --out another folder.")
