"""`${VAR}` in a table, and which of a server's values are secret."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from tacit_ls.errors import TacitError
from tacit_ls.tools.extensions.tables import Hook, Origin, Server
from tacit_ls.workspace.programs import IS_WINDOWS, WINDOWS_VARIABLES

_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_PLACES = ("TACIT_WORKSPACE", "TACIT_EXTENSION")
_BASIC = (
    # Without the last, cmd.exe would run a repository's `ruff.bat` for a hook's `ruff`.
    (*WINDOWS_VARIABLES, "PATH", "NODEFAULTCURRENTDIRECTORYINEXEPATH")
    if IS_WINDOWS
    else ("HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER")
)
_SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|pwd|auth|credential|cookie")
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")
_SHORTEST_UNNAMED_SECRET = 8


def places(origin: Origin, root: Path) -> dict[str, str]:
    return dict(zip(_PLACES, (str(root), str(origin.file.parent)), strict=True))


def basic_environment(more: Iterable[str] = ()) -> dict[str, str]:
    return {name: os.environ[name] for name in (*_BASIC, *more) if name in os.environ}


def variables_in(texts: Iterable[str]) -> set[str]:
    """Those of the user's own, which a bundle must ask for."""
    return {name for text in texts for name in _VARIABLE.findall(text)} - {*_PLACES}


def filled(text: str, origin: Origin, root: Path) -> str:
    def value(match: re.Match[str]) -> str:
        found = places(origin, root).get(match[1], os.environ.get(match[1]))
        if found is None:
            message = f"{match[1]} is not set. Set it where your editor or terminal starts."
            raise TacitError("no_variable", message)
        return found

    return _VARIABLE.sub(value, text)


def secrets_of(table: Server | Hook) -> set[str]:
    texts = table.texts if isinstance(table, Server) else ["".join(table.command)]
    names = {*variables_in(texts), *(table.origin.given or ())} - {*_BASIC}
    values = [(name, os.environ.get(name, "").strip()) for name in names]
    if isinstance(table, Server):
        values += _written_values(table)
    return {value for name, value in values if _is_secret(name, value)}


def without_secrets(text: str, server: Server) -> str:
    for secret in sorted(secrets_of(server), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def _written_values(server: Server) -> Iterator[tuple[str, str]]:
    for name, value in (server.env | server.headers).items():
        if not _VARIABLE.search(value):
            yield name, value.strip()
            if name.lower() == "authorization":  # A token is also seen without its "Bearer".
                yield name, value.strip().partition(" ")[2]
    for option, following in pairwise([*server.args, ""]):
        name, is_joined, value = option.partition("=")
        value = value if is_joined else following
        is_written = not value.startswith("-") and not _VARIABLE.search(value)
        if name.startswith("-") and _SECRET_NAME.search(name) and is_written:
            yield name, value
    for password in re.findall(r"^\w+://(?:[^/:]*:)?([^/]+)@", server.url):
        yield from (("password", each) for each in (password, unquote(password)))
    yield from re.findall(r"[?&]([^=&]+)=([^&#]+)", server.url)


def _is_secret(name: str, value: str) -> bool:
    """Hiding the 1 of DEBUG=1, or a folder's name, would garble every file that has the same."""
    first = value.split(os.pathsep)[0]
    if name.lower() in _PLAIN_HEADERS or (Path(first).is_absolute() and os.access(first, os.F_OK)):
        return False
    if re.fullmatch(r"(?i)true|false|none|\d{1,7}", value):
        return False
    return len(value) >= (4 if _SECRET_NAME.search(name) else _SHORTEST_UNNAMED_SECRET)
