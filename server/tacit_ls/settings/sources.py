"""Reading settings from the editor, the environment and the two config files."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, write_private
from tacit_ls.settings.files import (
    canonical,
    misnamed,
    read_toml,
    require_inside,
    text_of,
    variable,
)
from tacit_ls.settings.keys import load_key
from tacit_ls.settings.schema import HARMLESS, Settings, with_less
from tacit_ls.settings.server import ServerSettings

# An untrusted source can only turn these down, wherever it stands in the order.
_ONLY_LESS = ("completions", "completions_off")
_NOT_SETTINGS = ("home", "event", "extension", "workspace")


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
    saved = {name: value for name, value in saved.items() if canonical(name) not in forgetting}
    sources = [*first, *_environment(), Source(str(home.settings_file), saved)]
    sources += _the_repositorys(root, warnings) if root else []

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
        values["ca_bundle"] = home.config / os.path.expanduser(settings.ca_bundle)  # noqa: PTH111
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
    document = tomlkit.parse(text_of(home.settings_file))
    for written in [name for name in document if canonical(name) in changes]:
        if written not in changes or changes[written] is None:
            del document[written]
    document.update({name: value for name, value in changes.items() if value is not None})
    write_private(home.settings_file, tomlkit.dumps(document))


def _the_repositorys(root: Path, warnings: list[str]) -> list[Source]:
    file = root / ".tacit" / "config.toml"
    try:
        require_inside(file, root)
        warnings += misnamed(file)
        return [Source(str(file), read_toml(file), trusted=False)]
    except TacitError as error:
        warnings.append(error.message)
        return []


def _environment() -> list[Source]:
    variables = {name: f"TACIT_{name.upper()}" for name in Settings.model_fields}
    return [Source(each, {name: variable(each)}) for name, each in variables.items()]


def _mistyped_variables() -> Iterator[str]:
    """Only near misses: Kubernetes, for one, sets TACIT_SERVICE_HOST by itself."""
    known = [*Settings.model_fields, *ServerSettings.model_fields, *_NOT_SETTINGS]
    for written in os.environ:
        name = written.lower().removeprefix("tacit_")
        is_right = name in known and written.isupper()
        if written.lower() != name and not is_right and (close := _nearest(name, known, 0.7)):
            yield f"There is no variable {written}. Did you mean TACIT_{close.upper()}?"


def _nearest(name: str, known: Collection[str], cutoff: float) -> str | None:
    """`url` is more like `model_url` than its letters say."""
    ending = re.sub(r"^(?:(?:api_)?base_url|api_base|server_url|endpoint)$", "url", name)
    close = get_close_matches(name, known, n=1, cutoff=cutoff)
    longer = [each for each in known if each.endswith(f"_{ending}") and name not in known]
    return next(iter(longer or close), None)


def _usable(source: Source, warnings: list[str]) -> Iterator[tuple[str, object]]:
    for written, value in source.values.items():
        name, value = canonical(written), value.strip() if isinstance(value, str) else value
        if value is None or value == "":
            continue
        if name == "tacit" and isinstance(value, dict):
            yield from _usable(Source(source.name, value, source.trusted), warnings)
        elif name not in Settings.model_fields:
            close = _nearest(name, Settings.model_fields, 0.5)
            hint = f"Did you mean `{close}`?" if close else "docs/settings.md lists them."
            hint = "It belongs in server.toml." if name in ServerSettings.model_fields else hint
            warnings.append(f"{source.name}: there is no setting `{written}`. {hint}")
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
        name, reason = str(error["loc"][0]), error["msg"].removeprefix("Value error, ")
        message = f"`{name}` in {origins[name]} is not valid: {reason}."
        raise TacitError("bad_settings", message) from None
