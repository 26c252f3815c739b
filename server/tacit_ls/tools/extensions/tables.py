"""The `[mcp.NAME]` and `[[hooks]]` tables, in the user's file and in a bundle's manifest alike."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from tacit_ls.errors import TacitError, reworded
from tacit_ls.text.toml import parse_toml
from tacit_ls.workspace.files import read_file

Event = Literal["before_tool", "after_tool", "accept"]
Seconds = Annotated[float, Field(gt=0, le=86_400)]

_SERVER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")


@dataclass(frozen=True)
class Origin:
    file: Path
    given: tuple[str, ...] | None = None
    """The variables that a bundle may have. None for the user's own file, which may have all."""
    commit: str = ""
    """With it, a server whose code is new differs from the one that is running."""


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


class Server(Table):
    origin: Origin
    name: str
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    start_timeout: Seconds = 20
    timeout: Seconds = 120

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if not _SERVER_NAME.fullmatch(self.name):
            raise ValueError("name it with up to 32 letters, digits, - and _")
        if bool(self.command) == bool(self.url):
            raise ValueError("give either `command` or `url`")
        if (self.url and (self.args or self.env)) or (self.command and self.headers):
            raise ValueError("`args` and `env` go with `command`, and `headers` with `url`")
        if self.url and not self.url.lower().startswith(("http://", "https://", "${")):
            raise ValueError("`url` must start with http:// or https://")
        return self

    @property
    def texts(self) -> tuple[str, ...]:
        """All in which a variable may stand."""
        return (self.command, *self.args, *self.env.values(), self.url, *self.headers.values())


class Hook(Table):
    origin: Origin
    event: Event
    command: str | tuple[str, ...]
    """A line for the shell, or a program and its arguments."""
    tools: tuple[str, ...] = ("*",)
    timeout: Seconds = 30

    @field_validator("tools", mode="before")
    @classmethod
    def _one_will_do(cls, tools: object) -> object:
        return [tools] if isinstance(tools, str) else tools

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        if not "".join(self.command).strip():
            raise ValueError("`command` is empty")
        if self.event == "accept" and "tools" in self.model_fields_set:
            raise ValueError("an accept hook has no `tools`")
        return self


@dataclass(frozen=True)
class Tables:
    servers: tuple[Server, ...] = ()
    hooks: tuple[Hook, ...] = ()
    problems: tuple[str, ...] = ()
    """One for each table that is left out."""


Kind = TypeVar("Kind", bound=Table)


def read_text(file: Path) -> str:
    return read_file(file)[0]


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return parse_toml(read_text(file))
    except ValueError as error:
        raise TacitError("bad_extension", f"{file} is not valid TOML: {error}. Fix it.") from None


def read_tables(document: Mapping[str, Any], origin: Origin) -> Tables:
    problems = list(_misplaced(document))

    def valid(kind: type[Kind], label: str, table: object, **known: object) -> list[Kind]:
        """The one table, or none."""
        try:
            return [checked(kind, table, origin=origin, **known)]
        except ValueError as error:
            problems.append(f"{label} cannot be used: {error}.")
            return []

    servers: list[Server] = []
    if isinstance(document.get("mcp"), dict):
        for name, table in document["mcp"].items():
            servers += valid(Server, f"[mcp.{name}]", table, name=name)
    hooks: list[Hook] = []
    if isinstance(document.get("hooks"), list):
        for number, table in enumerate(document["hooks"], 1):
            hooks += valid(Hook, f"hook {number}", table)
    return Tables(
        tuple(servers), tuple(hooks), tuple(f"{origin.file}: {each}" for each in problems)
    )


def checked(kind: type[Kind], table: object, **known: object) -> Kind:
    """Raises a ValueError that quotes no value, since one may be a key."""
    if not isinstance(table, dict):
        raise ValueError("it must be a table")
    keys = [each for each in kind.model_fields if each not in known]
    if unknown := [each for each in table if each not in keys]:
        raise ValueError(_no_such_key(unknown[0], keys))
    try:
        return kind.model_validate(table | known)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        reason = reworded(error["msg"])
        raise ValueError(f"`{error['loc'][0]}`: {reason}" if error["loc"] else reason) from None


def _misplaced(document: Mapping[str, Any]) -> Iterator[str]:
    for key, value in document.items():
        if key not in ("mcp", "hooks"):
            yield f"{_no_such_key(key, ('mcp', 'hooks'))}."
        elif key == "mcp" and not isinstance(value, dict):
            yield "write each server as a table, [mcp.NAME]."
        elif key == "hooks" and not isinstance(value, list):
            yield "write each hook under [[hooks]], with double brackets."


def _no_such_key(key: str, keys: Collection[str]) -> str:
    close = get_close_matches(key.lower(), keys, n=1)
    hint = f"write `{close[0]}`" if close else f"the keys are {', '.join(keys)}"
    return f"there is no `{key}`; {hint}"
