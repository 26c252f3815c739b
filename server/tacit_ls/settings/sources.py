"""Reading settings from the editor, the environment and the two config files."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tacit_ls.errors import TacitError, reworded
from tacit_ls.home import Home, expanded, write_private
from tacit_ls.settings.files import (
    canonical,
    misnamed,
    read_toml,
    require_inside,
    text_of,
    variable,
    variable_names,
)
from tacit_ls.settings.keys import load_key
from tacit_ls.settings.schema import HARMLESS, Settings, with_fewer_completions
from tacit_ls.settings.server import ServerSettings

# An untrusted source can only turn these down, wherever it stands in the order.
_ONLY_LESS = ("completions", "completions_off")
# TACIT_HOME, and the variables that Tacit itself gives to hooks and MCP servers.
_NOT_SETTINGS = ("home", "event", "extension", "workspace")
SAVED_KEY = "`tacit setup`"
"""The origin of a key that comes from the keychain or the keys file."""


@dataclass(frozen=True)
class Source:
    name: str
    values: Mapping[str, object]
    trusted: bool = True


@dataclass(frozen=True)
class Loaded:
    settings: Settings
    origins: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


def load_settings(
    home: Home, root: Path | None, *first: Source, forgetting: Collection[str] = ()
) -> Loaded:
    """`first` outrank the environment. `forgetting` are read as if the user's file lacked them."""
    warnings = [*misnamed(home.settings_file), *_mistyped_variables()]
    saved = read_toml(home.settings_file)
    _remove(saved, forgetting)
    sources = [*first, *_environment(), Source(str(home.settings_file), saved)]
    if root:
        sources += _from_repository(root, warnings)

    values: dict[str, object] = {}
    origins: dict[str, str] = {}
    limits: list[tuple[str, str, object]] = []
    for source in sources:
        for name, value in _usable(source, warnings):
            if name in _ONLY_LESS and not source.trusted:
                limits.append((source.name, name, value))
            elif name not in values:
                values[name], origins[name] = value, source.name
    settings = _validate(values, origins)
    warnings += (
        f"{origins['headers']}: `{name}` is sent as a header. If it is meant as a setting, move "
        "it above the line [headers]."
        for name in settings.headers
        if name in Settings.model_fields
    )
    if settings.ca_bundle:  # From the working folder, it would be the repository's.
        values["ca_bundle"] = home.config / expanded(settings.ca_bundle)
        settings = _validate(values, origins)
    if settings.model_url and not settings.api_key and (key := load_key(home, settings.model_url)):
        values["api_key"], origins["api_key"] = key, SAVED_KEY
        settings = _validate(values, origins)
    for origin, name, value in limits:
        limited = with_fewer_completions(settings, Settings.model_validate({name: value}))
        if limited != settings:
            settings, origins[name] = limited, origin
    return Loaded(settings, origins, tuple(warnings))


def save_settings(home: Home, changes: Mapping[str, str | None]) -> None:
    """Change the user's file, keeping its comments. None removes a setting."""
    import tomlkit

    read_toml(home.settings_file)
    document = tomlkit.parse(text_of(home.settings_file))
    values = {name: value for name, value in changes.items() if value is not None}
    _remove(document, changes, but=values)  # A line that is only updated keeps its comment.
    document.update(values)
    write_private(home.settings_file, tomlkit.dumps(document))


def _remove(
    table: MutableMapping[str, Any], names: Collection[str], but: Collection[str] = ()
) -> None:
    """Removes settings in any spelling, also from `[tacit]`. `but` are exact keys to leave."""
    for written in list(table):
        if canonical(written) == "tacit" and isinstance(table[written], MutableMapping):
            _remove(table[written], names)
        elif canonical(written) in names and written not in but:
            del table[written]


def _from_repository(root: Path, warnings: list[str]) -> list[Source]:
    file = root / ".tacit" / "config.toml"
    try:
        require_inside(file, root)
        warnings += misnamed(file)
        return [Source(str(file), read_toml(file), trusted=False)]
    except TacitError as error:
        warnings.append(error.message)
        return []


def _environment() -> list[Source]:
    variables = variable_names(Settings.model_fields)
    return [Source(each, {name: variable(each)}) for name, each in variables.items()]


def _mistyped_variables() -> Iterator[str]:
    """Only near misses: Kubernetes, for one, sets TACIT_SERVICE_HOST by itself."""
    known = [*Settings.model_fields, *ServerSettings.model_fields, *_NOT_SETTINGS]
    for written in os.environ:
        if not written.lower().startswith("tacit_"):
            continue
        name = written.lower().removeprefix("tacit_")
        is_right = name in known and written.isupper()
        if not is_right and (close := _nearest(name, known, 0.7)):
            yield f"There is no variable {written}. Did you mean TACIT_{close.upper()}?"


def _nearest(name: str, known: Collection[str], cutoff: float) -> str | None:
    """The likeliest known name. An ending counts most: `url` and `endpoint` give `model_url`."""
    ending = re.sub(r"^(?:(?:api_)?base_url|api_base|server_url|endpoint)$", "url", name)
    close = get_close_matches(name, known, n=1, cutoff=cutoff)
    longer = [each for each in known if each.endswith(f"_{ending}") and name not in known]
    return next(iter(longer or close), None)


def _hint(unknown: str) -> str:
    if unknown in ServerSettings.model_fields:
        return "It belongs in server.toml."
    if close := _nearest(unknown, Settings.model_fields, 0.5):
        return f"Did you mean `{close}`?"
    return "docs/settings.md lists them."


def _usable(source: Source, warnings: list[str]) -> Iterator[tuple[str, object]]:
    """The settings that this source may set. Each of the others adds a warning."""
    for written, value in source.values.items():
        name = canonical(written)
        if isinstance(value, str):
            value = value.strip()
        if value is None or value == "":
            continue
        if name == "tacit" and isinstance(value, dict):
            yield from _usable(Source(source.name, value, source.trusted), warnings)
        elif name not in Settings.model_fields:
            warnings.append(f"{source.name}: there is no setting `{written}`. {_hint(name)}")
        elif source.trusted:
            yield name, value
        elif name == "learn" and str(value).lower() in ("false", "no", "off", "0"):
            yield name, False  # Anyone may ask for less.
        elif name not in HARMLESS:
            warnings.append(
                f"{source.name}: `{written}` is ignored, because a repository may not set it. "
                "Set it in your own config.toml or environment."
            )
        else:
            try:
                _validate({name: value}, {name: source.name})
                yield name, value
            except TacitError as error:
                warnings.append(error.message)


def _validate(values: Mapping[str, object], origins: Mapping[str, str]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        # pydantic's own text quotes the value, which may be a key.
        error = invalid.errors()[0]
        name, reason = str(error["loc"][0]), reworded(error["msg"])
        message = f"`{name}` in {origins[name]} is not valid: {reason}."
        raise TacitError("bad_settings", message) from None
