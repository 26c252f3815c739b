"""The files and variables that hold settings."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.text.document import LINE_BREAK
from tacit_ls.text.encoding import NOT_TEXT, decode
from tacit_ls.text.toml import parse_toml

_MOST_BYTES = 1_000_000


def canonical(name: str) -> str:
    """`modelUrl`, `model-url` and `TACIT_MODEL_URL` are all `model_url`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name.strip()).lower().removeprefix("tacit_")


def variable(name: str) -> str:
    """Its value, without the quotes that Windows' `set` and Docker's `--env-file` keep."""
    return re.sub(r"""\A(["'])([^"']*)\1\Z""", r"\2", os.environ.get(name, "").strip())


def variable_names(settings: Iterable[str]) -> dict[str, str]:
    return {name: f"TACIT_{name.upper()}" for name in settings}


def require_inside(file: Path, root: Path) -> None:
    """Refuses a repository's file if a link leads it out of the repository, or into `.git`."""
    real, top = Path(os.path.realpath(file)), os.path.realpath(root)
    if not real.is_relative_to(top) or ".git" in map(str.lower, real.relative_to(top).parts):
        message = f"{file} is not used: a link leads out of the repository. Put a copy there."
        raise TacitError("outside_workspace", message)


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return parse_toml(text_of(file))
    except (OSError, ValueError) as error:
        message = f'{file} cannot be read: {error}. A setting looks like `model = "name"`.'
        raise TacitError("bad_settings", message) from error


def text_of(file: Path) -> str:
    if not file.is_file():
        return ""
    if file.stat().st_size > _MOST_BYTES:
        raise ValueError(f"it is over {_MOST_BYTES // 10**6} MB")
    if (decoded := decode(file.read_bytes())) is None:
        raise ValueError(NOT_TEXT)
    return LINE_BREAK.sub("\n", decoded[0])


def misnamed(file: Path) -> list[str]:
    """Warnings for `Config.toml` and Notepad's `config.toml.txt`, where the real one is missing."""
    try:
        beside = [] if file.exists() else sorted(file.parent.iterdir())
    except OSError:
        return []
    return [
        f"{each} is not read. Rename it to {file.name}."
        for each in beside
        if each.name.lower() in (file.name, f"{file.name}.txt")
    ]
