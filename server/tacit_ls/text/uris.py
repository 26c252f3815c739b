"""Editors spell one file's URI in several ways."""

import os
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote


@lru_cache(maxsize=1024)
def path_of(uri: str) -> Path | None:
    """The file that a URI names. An untitled buffer or a notebook cell names none."""
    # Not urlsplit: some clients leave `#` and `?` in a file's name unescaped.
    match = re.fullmatch(r"file:(?://([^/]*))?(/.*)", uri, re.IGNORECASE | re.DOTALL)
    if match is None:
        return None
    host, path = match[1], unquote(match[2], errors="surrogateescape")
    if re.match(r"/[A-Za-z]:", path):
        path = f"/{path[1].lower()}{path[2:]}".removeprefix("/" if os.name == "nt" else "")
    return Path(os.path.normpath(f"//{host}{path}" if host and host != "localhost" else path))


def home_of(uri: str) -> Path | None:
    """The file that a document is, or is a cell of."""
    # In a remote window a cell's host names the machine that we are running on.
    cell = re.match(r"vscode-notebook-cell:(?://[^/]*)?([^#]*)", uri)
    return path_of(f"file:{cell[1]}" if cell else uri)


def identity(uri: str) -> str:
    """The same string for every spelling of one document."""
    path = path_of(uri)
    return uri if path is None else os.path.normcase(path)


def last_segment(uri: str) -> str:
    """What to call a document that is not a file."""
    return re.split(r"[/:]", unquote(uri.partition("#")[0]))[-1]
