"""The optional parts of an install."""

import json
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tacit_ls.errors import TacitError


def require_extra(extra: str, *modules: str, who: str = "This") -> None:
    """`modules` are those of the extra that are about to be imported."""
    if not all(map(find_spec, modules)):
        raise TacitError("not_installed", f"{who} needs the extra `{extra}`. {how_to_add(extra)}")


def how_to_add(extra: str) -> str:
    """Names this Python, which the `pip` on PATH may not belong to, and Tacit's own files.

    Never the package's name: in an index that would be a stranger's.
    """
    source = _installed_from()
    is_a_package = source is not None and source.is_file()
    wanted = f"{source if is_a_package else '.'}[{extra}]"
    command = (
        [sys.executable, "-m", "pip", "install", wanted]
        if find_spec("pip")
        else ["uv", "pip", "install", wanted, "--python", sys.executable]
    )
    line = subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)
    folder = source or "Tacit's checkout"
    return f"Run: {line}" if is_a_package else f"In {folder}, run: {line}"


def _installed_from() -> Path | None:
    """The folder or the package file, if it is still there."""
    from importlib.metadata import PackageNotFoundError, distribution
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    try:
        url = urlsplit(
            json.loads(distribution("tacit-ls").read_text("direct_url.json") or "")["url"]
        )
    except (PackageNotFoundError, ValueError):
        return None
    source = Path(url2pathname(url.path))
    return source if url.scheme == "file" and source.exists() else None
