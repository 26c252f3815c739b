"""The export format: JSON Lines, one Observation a line, each with the format's version."""

import json
from collections.abc import Iterator
from datetime import MAXYEAR, MINYEAR

from pydantic import ValidationError

from tacit_ls.errors import TacitError, reworded
from tacit_ls.memory.observation import Observation
from tacit_ls.text.json_lines import NotJsonError, records

FORMAT = 1


def to_line(observation: Observation) -> str:
    # ASCII only: some readers take U+2028 for a line break, and some consoles are not UTF-8.
    return json.dumps({"format": FORMAT, **observation.model_dump(mode="json")})


def from_lines(text: str) -> Iterator[Observation]:
    line = 0
    try:
        for line, fields in records(text):  # noqa: B007 - the error names it
            yield _read(fields)
    except (ValueError, RecursionError) as error:
        line = error.line if isinstance(error, NotJsonError) else line
        raise TacitError(
            "bad_import",
            f"Line {line} cannot be imported: {_reason(error)}. Nothing was imported. "
            "The file must be as `tacit memory export` writes it, one JSON object a line.",
        ) from None


def _read(fields: object) -> Observation:
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if missing := [name for name in ("format", "id", "kind", "time") if name not in fields]:
        raise ValueError(f"it has no `{missing[0]}`")
    if (version := fields.pop("format")) not in (FORMAT, str(FORMAT)):
        raise ValueError(f"it is in format {version!r}, and this release reads only {FORMAT}")
    observation = Observation.model_validate(fields)
    if observation.time.year in (MINYEAR, MAXYEAR):  # It may not exist in another time zone.
        raise ValueError("its `time` is out of range")
    unknown = {name: fields[name] for name in fields.keys() - Observation.model_fields.keys()}
    return observation.model_copy(update={"details": observation.details | unknown})


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"`{first['loc'][0]}` is not valid ({reworded(first['msg'])})"
    return str(error)
