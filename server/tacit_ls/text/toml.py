"""TOML as people type it, with the cause of what they most often get wrong."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from tacit_ls.text.document import LINE_BREAK

_BACKSLASHES = "write a Windows path in 'single quotes', or with / for \\"
_CAUSES = {
    r"[“”‘’]": "use straight quotes",
    r"[^\S \t]|[\u200b\ufeff]": "type its spaces again, as one is of another kind",
    r'"[^"]*\\': _BACKSLASHES,
    r"=\s*(?:True|False|TRUE|FALSE)\b": "write true and false in small letters",
    r"^\s*(?:;|//)": "start a comment with #",
    r"^\s*(?:export |set )?[\w-]+\s*:|^\s*(?:export|set) ": 'write `name = "value"`',
    r"=\s*\[?\s*[^\s\"'\[{]": "put text in quotes, and write numbers like 1000 or 0.5",
}
# In double quotes, C:\temp is valid TOML, and has a tab in it.
_DAMAGED_PATH = re.compile(r"[A-Za-z]:[\b\t\n\f\r]\S")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises a ValueError that quotes no value, since one may be a key."""
    lines = LINE_BREAK.split(text)
    try:
        document = tomllib.loads("\n".join(lines))
        damaged = next(_damaged_paths(document), None)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = lines[int(place[1]) - 1 if place else -1][:1000]
        causes = (cause for sign, cause in _CAUSES.items() if re.search(sign, line))
        is_syntax = not str(error).startswith("Cannot ")  # The other kind is a name given twice.
        cause = next(causes, None) if is_syntax else "give each name only once"
        raise ValueError(f"{error}; {cause}" if cause else str(error)) from None
    if damaged is not None:
        raise ValueError(f"the backslashes in `{damaged}` are read as escapes; {_BACKSLASHES}")
    return document


def _damaged_paths(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _damaged_paths(each, key)
    elif isinstance(value, list):
        for each in value:
            yield from _damaged_paths(each, name)
    elif isinstance(value, str) and _DAMAGED_PATH.match(value):
        yield name
