"""Reading settings from the editor, the environment and the two config files."""

import json
import os
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, write_private
from tacit_ls.settings.keys import load_key
from tacit_ls.settings.schema import HARMLESS, Settings, with_less

# An untrusted source can only turn these down, wherever it stands in the order.
_ONLY_LESS = ("completions", "completions_off")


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
    warnings: list[str] = []
    saved = read_toml(home.settings_file)
    saved = {name: value for name, value in saved.items() if canonical(name) not in forgetting}
    sources = [*first, *_environment(), Source(str(home.settings_file), saved)]
    if root is not None:
        file = root / ".tacit" / "config.toml"
        try:
            sources.append(Source(str(file), read_toml(file), trusted=False))
        except TacitError as error:
            warnings.append(error.message)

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
    if settings.model_url and not settings.api_key and (key := load_key(home, settings.model_url)):
        values["api_key"], origins["api_key"] = key, "`tacit setup`"
        settings = _validate(values, origins)
    for origin, name, value in limits:
        if (less := with_less(settings, Settings.model_validate({name: value}))) != settings:
            settings, origins[name] = less, origin
    return Loaded(settings, origins, tuple(warnings))


def save_settings(home: Home, changes: Mapping[str, str | None]) -> None:
    """Change the user's file, keeping its comments. None removes a setting."""
    import tomlkit

    read_toml(home.settings_file)
    document = tomlkit.parse(_text_of(home.settings_file))
    for written in [name for name in document if canonical(name) in changes]:
        if written not in changes or changes[written] is None:
            del document[written]
    document.update({name: value for name, value in changes.items() if value is not None})
    write_private(home.settings_file, tomlkit.dumps(document))


def _environment() -> list[Source]:
    variables = {name: f"TACIT_{name.upper()}" for name in Settings.model_fields}
    return [Source(each, {name: os.environ.get(each)}) for name, each in variables.items()]


def _usable(source: Source, warnings: list[str]) -> Iterator[tuple[str, object]]:
    for written, value in source.values.items():
        name, value = canonical(written), value.strip() if isinstance(value, str) else value
        if value is None or value == "":
            continue
        if name == "tacit" and isinstance(value, dict):
            yield from _usable(Source(source.name, value, source.trusted), warnings)
        elif name not in Settings.model_fields:
            close = get_close_matches(name, Settings.model_fields, n=1, cutoff=0.5)
            hint = f"Did you mean `{close[0]}`?" if close else "docs/settings.md lists them."
            warnings.append(f"{source.name}: there is no setting `{written}`. {hint}")
        elif source.trusted or (name == "learn" and value is False):  # Anyone may ask for less.
            yield name, value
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


def canonical(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name.strip()).lower().removeprefix("tacit_")


def _validate(values: Mapping[str, object], origins: Mapping[str, str]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        # pydantic's own text quotes the value, which may be a key.
        error = invalid.errors()[0]
        name, reason = str(error["loc"][0]), error["msg"].removeprefix("Value error, ")
        message = f"`{name}` in {origins[name]} is not valid: {reason}."
        raise TacitError("bad_settings", message) from None


def read_toml(file: Path) -> dict[str, object]:
    try:
        return tomllib.loads(_text_of(file))
    except (OSError, ValueError) as error:
        message = f'{file} cannot be read: {error}. Fix it; a setting looks like `model = "name"`.'
        raise TacitError("bad_settings", message) from error


def _text_of(file: Path) -> str:
    if not file.is_file():
        return ""
    content = file.read_bytes()
    try:
        # JSON's rule for telling UTF-8, 16 and 32 apart fits any text that starts in ASCII.
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252")
    return re.sub(r"\r\n?", "\n", text)
