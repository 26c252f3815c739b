"""Words for searching code: `parseHTTPHeaders` and "parsing a header" share two."""

import re

_PART = r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])"
_PARTS, _PARTS_OF_BYTES = re.compile(_PART), re.compile(_PART.encode())
# The start of a word does for its stem, at a fraction of a stemmer's cost.
_STEM = 4


def terms(text: str) -> list[str]:
    return [each[:_STEM].lower() for each in _PARTS.findall(text)]


def parts(text: str) -> list[str]:
    """The words themselves."""
    return [each.lower() for each in _PARTS.findall(text)]


def term_bytes(text: bytes) -> set[bytes]:
    return {each[:_STEM] for each in b" ".join(set(_PARTS_OF_BYTES.findall(text))).lower().split()}
