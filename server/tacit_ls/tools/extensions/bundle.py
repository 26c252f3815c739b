"""A Bundle: servers, hooks and commands from someone else, and the permissions that they need."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.tools.extensions.commands import SlashCommand, commands_in
from tacit_ls.tools.extensions.tables import (
    Origin,
    Table,
    Tables,
    checked,
    read_tables,
    read_text,
    read_toml,
)
from tacit_ls.tools.extensions.variables import variables_in

MANIFEST = "tacit-extension.toml"

_PERMISSION = r"^(run|hook:(before_tool|after_tool|accept)|host:\S+|env:[A-Za-z_][A-Za-z0-9_]*)$"


class Heading(Table):
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")]
    description: Annotated[str, Field(max_length=300)] = ""
    permissions: tuple[Annotated[str, Field(pattern=_PERMISSION)], ...] = ()


@dataclass(frozen=True)
class Bundle:
    heading: Heading
    tables: Tables
    folder: Path
    url: str
    """Without credentials."""
    commit: str

    def commands(self) -> list[SlashCommand]:
        def refuse(problem: str) -> None:
            raise _unusable(problem)

        return list(commands_in(self.folder / "commands", read_text, refuse))


def read_bundle(folder: Path, url: str, commit: str) -> Bundle:
    """All of it or none, since the user approves it as a whole."""
    file = folder / MANIFEST
    if not file.is_file():
        raise TacitError("bad_extension", f"{url} has no {MANIFEST}. Check the URL and the ref.")
    document = read_toml(file)
    rest: dict[str, object] = {
        key: document.pop(key) for key in ("mcp", "hooks") if key in document
    }
    try:
        heading = checked(Heading, document)
        given = [
            each.removeprefix("env:") for each in heading.permissions if each.startswith("env:")
        ]
        tables = read_tables(rest, Origin(file, tuple(given), commit))
        undeclared = sorted(set(_needs(tables)) - set(heading.permissions))
    except ValueError as error:
        raise _unusable(f"{file}: {error}.") from None
    if tables.problems:
        raise _unusable(" ".join(tables.problems))
    if undeclared:
        raise _unusable(
            f"{file} uses more than its `permissions` declare: {', '.join(undeclared)}."
        )
    return Bundle(heading, tables, folder, url, commit)


def _needs(tables: Tables) -> Iterator[str]:
    for server in tables.servers:
        yield "run" if server.command else f"host:{urlsplit(server.url).hostname or server.url}"
        yield from (f"env:{name}" for name in variables_in(server.texts))
    for hook in tables.hooks:
        yield from ("run", f"hook:{hook.event}")
        # A shell line has variables of its own, and gets none of the user's but those declared.
        if not isinstance(hook.command, str):
            yield from (f"env:{name}" for name in variables_in(hook.command))


def _unusable(problem: str) -> TacitError:
    return TacitError("bad_extension", f"{problem} Ask the extension's author to fix it.")
