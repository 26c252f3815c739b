"""Editors spell one file's URI in several ways."""

import os
import re
import sys
import unicodedata
from functools import lru_cache
from pathlib import Path, PurePath
from urllib.parse import unquote


@lru_cache(maxsize=1024)
def path_of(uri: str) -> Path | None:
    """The file that a URI names. An untitled buffer or a notebook cell names none."""
    path = written_path(uri, has_drives=os.name == "nt")
    return None if path is None else Path(os.path.normpath(path))


def written_path(uri: str, *, has_drives: bool) -> str | None:
    # Not urlsplit: some clients leave `#` and `?` in a file's name unescaped.
    match = re.fullmatch(r"file:(?://([^/]*))?(/.*)", uri, re.IGNORECASE | re.DOTALL)
    if match is None:
        return None
    # A host is escaped too: VS Code writes `\\wsl$` as `wsl%24`.
    host, path = (unquote(each or "", errors="surrogateescape") for each in match.groups())
    if host.lower() not in ("", "localhost"):
        path = f"/{host}{path}" if re.fullmatch(r"[A-Za-z]:", host) else f"//{host}{path}"
    if drive := re.match(r"/([A-Za-z]):(?:/|$)", path):
        path = f"{'' if has_drives else '/'}{drive[1].lower()}:/{path[4:]}"
    return path


def without_host(path: PurePath) -> str:
    """A URI for SQLite, which takes a Windows share only as part of the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


def home_of(uri: str) -> Path | None:
    """The file that a document is, or is a cell of."""
    # In a remote window a cell's host names the machine that we are running on.
    cell = re.match(r"vscode-notebook-cell:(?://[^/]*)?([^#]*)", uri)
    return path_of(f"file:{cell[1]}" if cell else uri)


def identity(uri: str) -> str:
    """The same string for every spelling of one document."""
    path = path_of(uri)
    if path is None:
        return uri
    # A Mac takes a composed `é` and a decomposed one for the same, and hands out either.
    name = os.path.normcase(path)
    return unicodedata.normalize("NFC", name) if sys.platform == "darwin" else name


def last_segment(uri: str) -> str:
    """What to call a document that is not a file."""
    return re.split(r"[/:]", unquote(uri.partition("#")[0]))[-1]
