"""The export format: JSON Lines, one Observation a line, each with the format's version."""

import json
from collections.abc import Iterator

from pydantic import ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.memory.observation import Observation
from tacit_ls.text.document import split_lines

FORMAT = 1


def to_line(observation: Observation) -> str:
    # ASCII only: some readers take U+2028 for a line break, and some consoles are not UTF-8.
    return json.dumps({"format": FORMAT, **observation.model_dump(mode="json")})


def from_lines(text: str) -> Iterator[Observation]:
    for number, line in enumerate(split_lines(text), start=1):
        # Exports joined with `cat` keep a byte order mark at the start of each.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            yield _read(line)
        except (ValueError, RecursionError) as error:
            raise TacitError(
                "bad_import",
                f"Line {number} cannot be imported: {_reason(error)}. Nothing was imported. "
                "The file must be as `tacit memory export` writes it, one JSON object a line.",
            ) from None


def _read(line: str) -> Observation:
    fields = json.loads(line)
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if missing := [name for name in ("format", "id", "kind", "time") if name not in fields]:
        raise ValueError(f"it has no `{missing[0]}`")
    if (version := fields.pop("format")) != FORMAT:
        raise ValueError(f"it is in format {version!r}, and this release reads only {FORMAT}")
    observation = Observation.model_validate(fields)
    unknown = {name: fields[name] for name in fields.keys() - Observation.model_fields.keys()}
    return observation.model_copy(update={"details": observation.details | unknown})


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"`{first['loc'][0]}` is not valid ({first['msg']})"
    return "it is not JSON" if isinstance(error, json.JSONDecodeError) else str(error)
