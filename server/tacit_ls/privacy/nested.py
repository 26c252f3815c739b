"""The texts within a JSON value, and hiding the secrets in them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

# Such a key names a field, and must stay even if somebody's password is the same word.
_FIELD = re.compile(r"[a-z_]{1,24}")


def texts_within(value: object) -> Iterator[str]:
    """Its values at every depth, without the keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_within(each)


def hidden_within(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        # Editors can send half of a surrogate pair, which neither SQLite nor UTF-8 can hold.
        return hide(value).encode("utf-8", "replace").decode()
    if isinstance(value, list):
        return [hidden_within(each, hide) for each in value]
    if isinstance(value, dict):
        return {_hidden_key(key, hide): hidden_within(each, hide) for key, each in value.items()}
    return value


def _hidden_key(key: object, hide: Callable[[str], str]) -> object:
    return key if isinstance(key, str) and _FIELD.fullmatch(key) else hidden_within(key, hide)
