"""Swapping secrets for placeholders, and back again."""

import re
from collections.abc import Callable, Iterable

from tacit_ls.privacy.known import Search
from tacit_ls.privacy.secrets import find_secrets, holds, merge

PLACEHOLDER = re.compile(r"__SECRET_\d+__")
_REDACTED = "__SECRET_0__"
_QUOTES = ('"', "'", "`")
_UNFINISHED_PLACEHOLDER = re.compile(r"__SECRET_\d*_?$|__(?:S(?:E(?:C(?:R(?:E(?:T)?)?)?)?)?)?$|_$")


class Mask:
    """One request's secrets. A placeholder means nothing to any other Mask."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = set(filter(None, known))
        self._search = Search(self.known)
        self._placeholders: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._in_the_source: set[str] = set()

    def study(self, text: str, *, is_code: bool = True) -> list[tuple[int, int]]:
        """Learn the secrets in `text`, to hide them even where nothing marks them as secret."""
        spans = list(find_secrets(text, is_code=is_code))
        self.known.update(text[start:end] for start, end in spans)
        if holds(text, "__SECRET_"):
            ours = {_REDACTED, *self._values}
            self._in_the_source.update(set(PLACEHOLDER.findall(text)) - ours)
        return spans

    def hide(self, text: str, *, is_code: bool = True) -> str:
        return self.cover(text, self.study(text, is_code=is_code))

    def cover(self, text: str, spans: list[tuple[int, int]]) -> str:
        """Hides these parts of a text that has been studied, and every known secret."""
        known = [each for each in self._search.places(text) if _stands_as_a_value(text, *each)]
        pieces, done = [], 0
        for start, end in merge(spans + known):
            pieces += [text[done:start], self._placeholder_for(text[start:end])]
            done = end
        return "".join([*pieces, text[done:]])

    def known_in(self, text: str) -> set[str]:
        return {text[start:end] for start, end in self._search.places(text)}

    def redact(self, text: str) -> str:
        """For text that outlives this request, in which no placeholder can be restored."""
        hidden, ours = self.hide(text), self._values
        return PLACEHOLDER.sub(lambda match: _REDACTED if match[0] in ours else match[0], hidden)

    def restore(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda match: self._values.get(match[0], match[0]), text)

    def strays(self, restored: str) -> set[str]:
        """Placeholders that the model made up or mangled, so that they stand for nothing."""
        alike = r"_*SECRET_\d+_*" if self._placeholders else PLACEHOLDER.pattern
        found = {match for match in re.findall(alike, restored) if "__" in match}
        return found - self._in_the_source

    def _placeholder_for(self, value: str) -> str:
        number = len(self._placeholders)
        while value not in self._placeholders:
            number += 1
            free = f"__SECRET_{number}__"
            if free not in self._in_the_source and free not in self._values:
                self._placeholders[value], self._values[free] = free, value
        return self._placeholders[value]


class RestoringStream:
    """Passes streamed text on with its secrets back, although a placeholder may come in pieces."""

    def __init__(self, mask: Mask, send: Callable[[str], None]) -> None:
        self._mask, self._send, self._held = mask, send, ""

    def write(self, text: str) -> None:
        text = self._mask.restore(self._held + text)
        unfinished = _UNFINISHED_PLACEHOLDER.search(text)
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        if cut:
            self._send(text[:cut])

    def flush(self) -> None:
        if self._held:
            self._send(self._held)
        self._held = ""


def _stands_as_a_value(text: str, start: int, end: int) -> bool:
    """A password such as "admin" is also a word, and is hidden only where it is given as one."""
    value = text[start:end]
    if len(value) >= 16 or (len(value) >= 6 and not re.fullmatch(r"[a-z_]+|[A-Z_]+", value)):
        return True
    before, after = text[max(start - 2, 0) : start], text[end : end + 1]
    is_quoted = before.endswith(_QUOTES) and after in _QUOTES
    return is_quoted or (before.endswith(("=", ":", ": ")) and after in ("", "\r", "\n", "`"))
