"""Telling brackets from strings and comments.

Code at the cursor is half written, and there a parser gives up where a scanner does not.
"""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from tacit_ls.syntax.languages import Language

COMMENT_ENDS = ("\n", "*/")
_ONE_LINE = ('"', "'")


@dataclass(frozen=True)
class Scan:
    brackets: tuple[tuple[int, str], ...]
    """Those in code, with their offsets."""
    inside: str
    """What would end the string or comment that the text ends in. Empty in code."""
    left_at: int | None
    """Where the string that the text began in is closed."""
    broken: int
    """How many strings a line's end cut short."""


@lru_cache(maxsize=32)  # The code below the cursor is the same at each keystroke.
def scan(text: str, language: Language | None, inside: str = "") -> Scan:
    brackets: list[tuple[int, str]] = []
    at, left_at, broken = 0, None, 0
    while found := (_end_of(inside).match if inside else _marks(language).search)(text, at):
        if inside:
            if found["end"] != inside:
                broken += 1
            elif at == 0:
                left_at = found.start("end")
            inside = ""
        elif found.lastgroup == "bracket":
            brackets.append((found.start(), found[0]))
        elif found.lastgroup != "literal":
            inside = {"line": "\n", "block": "*/"}.get(found.lastgroup or "", found[0])
        at = found.end()
    return Scan(tuple(brackets), inside, left_at, broken)


@cache
def _marks(language: Language | None) -> re.Pattern[str]:
    # In prose an apostrophe opens nothing.
    quotes = language.quotes if language else '"'
    marks = {"bracket": r"[()\[\]{}]", "quote": "|".join(map(re.escape, quotes.split()))}
    if language and language.literals:
        marks["literal"] = language.literals
    if language and language.comment != "//":
        marks["line"] = r"(?<![$\{])#" if language.name == "bash" else re.escape(language.comment)
    elif language:
        marks |= {"line": "//", "block": r"/\*"}
    return re.compile("|".join(f"(?P<{kind}>{mark})" for kind, mark in marks.items()))


@cache
def _end_of(inside: str) -> re.Pattern[str]:
    end = rf"{re.escape(inside)}|\n" if inside in _ONE_LINE else re.escape(inside)
    body = "." if inside in COMMENT_ENDS else r"(?:\\.|[^\\])"
    return re.compile(rf"{body}*?(?P<end>{end})", re.DOTALL)
