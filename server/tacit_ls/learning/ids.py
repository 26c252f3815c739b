"""Ids that come out the same from the same facts, in any process and after any rebuild."""

import hashlib


def short_id(*facts: str, length: int = 8) -> str:
    return hashlib.sha256("\0".join(facts).encode("utf-8", "replace")).hexdigest()[:length]


def mark(*facts: str) -> str:
    """A word for the index, whatever characters the facts hold."""
    return f"m{short_id(*facts, length=12)}"
