"""Hiding secrets in every text within a JSON value."""

from collections.abc import Callable
from typing import Any


def hidden_within(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        # Editors can send half of a surrogate pair, which neither SQLite nor UTF-8 can hold.
        return hide(value).encode("utf-8", "replace").decode()
    if isinstance(value, list):
        return [hidden_within(each, hide) for each in value]
    if isinstance(value, dict):
        return {key: hidden_within(each, hide) for key, each in value.items()}
    return value
