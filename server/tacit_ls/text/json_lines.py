"""JSON Lines, and what tools make of it: one list, or records spread over several lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tacit_ls.text.document import LINE_BREAK

# Files that are joined with `cat` keep a byte order mark at the start of each.
_BETWEEN = re.compile(r"[\s\ufeff,]*")


class NotJsonError(ValueError):
    def __init__(self, line: int) -> None:
        super().__init__("it is not JSON")
        self.line = line


def records(text: str) -> Iterator[tuple[int, Any]]:
    """Each with the number of the line that it starts on."""
    text, decoder = LINE_BREAK.sub("\n", text).rstrip(), json.JSONDecoder()
    if re.match(r"\s*\[\s*[{\]]", text) and text.endswith("]"):
        text = text[:-1].replace("[", " ", 1)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise NotJsonError(line) from None
        yield line, value
