"""Finding the secrets in a text, without searching again what was searched a keystroke ago."""

from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from tacit_ls.privacy.clues import changed_part, lines_around
from tacit_ls.privacy.patterns import key_lines, values_in

Spans = tuple[tuple[int, int], ...]

_LARGE = 20_000


@dataclass(frozen=True)
class _Searched:
    text: str
    secrets: Spans


_last_held: dict[str, tuple[str, bool]] = {}
"""For each part that `holds` was asked about: the last large text, and the answer."""
_last_large: dict[bool, deque[_Searched]] = defaultdict(lambda: deque(maxlen=12))
"""By `is_code`."""


def find_secrets(text: str, *, is_code: bool = True) -> Spans:
    """Offsets of each secret, in order. None spans lines, so masking keeps line numbers.

    In code a word without quotes is a name. In configuration it is the value itself.
    """
    found = [*(_in_large(text, is_code) if len(text) > _LARGE else _in_small(text, is_code))]
    if holds(text, "PRIVATE KEY"):
        found += key_lines(text)
    return tuple(merge(found))


def holds(text: str, part: str) -> bool:
    """A large text that lacked it last time is searched only where it has changed."""
    if len(text) <= _LARGE:
        return part in text
    seen, answer = _last_held.get(part, ("", False))
    if seen is not text:
        start, end = (0, len(text)) if answer else changed_part(seen, text)
        answer = text.find(part, max(start - len(part), 0), end + len(part)) >= 0
        _last_held[part] = text, answer
    return answer


def merge(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


@lru_cache(maxsize=256)  # One file is masked for its prompt, and again for each Observation.
def _in_small(text: str, is_code: bool) -> Spans:
    return tuple(values_in(text, is_code=is_code))


def _in_large(text: str, is_code: bool) -> Spans:
    """A file that is being typed in is searched again only where it has changed."""
    recent = _last_large[is_code]
    # Going by length, since many files start with the same licence.
    kin = [each for each in [*recent] if abs(len(each.text) - len(text)) < len(text) // 20]
    earlier = min(kin, key=lambda each: abs(len(each.text) - len(text)), default=_Searched("", ()))
    if earlier.text == text:
        return earlier.secrets
    start, end = lines_around(text, *changed_part(earlier.text, text))
    first, last = lines_around(text, start, end)
    growth = len(text) - len(earlier.text)
    fresh = values_in(text[first:last], is_code=is_code)
    found = (
        *((a, b) for a, b in earlier.secrets if a < start),
        *((a + first, b + first) for a, b in fresh if start <= a + first < end),
        *((a + growth, b + growth) for a, b in earlier.secrets if a + growth >= end),
    )
    if kin and end - start < len(text) // 2:
        # One file's versions would otherwise push all the others out.
        with suppress(ValueError):
            recent.remove(earlier)
    recent.appendleft(_Searched(text, found))
    return found
