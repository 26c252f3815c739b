"""Counting tokens without the model's tokenizer, erring on the high side."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Digits and punctuation cost a token each. Random letters, as in hashes and base64, break at
# every change of case.
_ASCII_TOKEN = re.compile(r"[A-Z]?[a-z]{2,4}|[A-Z]{2}| {2,8}| (?=\d)|[!-~\x00-\x1f]")
_SHORT = 400
_CUT = "\n[... the middle is left out ...]\n"


def count_tokens(text: str) -> int:
    """Outside ASCII each UTF-8 byte counts as a token, the most that a tokenizer can spend."""
    if "\n" not in text and len(text) < _SHORT:
        return _in_a_line(text)[1]
    pieces = sum(
        _in_a_line(each)[0] if len(each) < _SHORT else len(_ASCII_TOKEN.findall(each))
        for each in text.split("\n")
    )
    return _tokens(text, pieces + text.count("\n"))


@lru_cache(maxsize=8192)  # A request counts each line several times, and so does the next one.
def _in_a_line(line: str) -> tuple[int, int]:
    pieces = len(_ASCII_TOKEN.findall(line))
    return pieces, _tokens(line, pieces)


def _tokens(text: str, pieces: int) -> int:
    plain = len(text.encode("ascii", "ignore"))
    other_bytes = len(text.encode("utf-8", "surrogatepass")) - plain
    return max(pieces, -(-plain // 3)) + other_bytes


def count_lines(lines: Sequence[str]) -> int:
    return sum(count_tokens(line) + 1 for line in lines)


def abridge(text: str, tokens: int) -> str:
    """Without its middle: the end of a command's output says the most."""
    if len(text) <= tokens * 8 and count_tokens(text) <= tokens:
        return text
    room = tokens - count_tokens(_CUT)
    start, end = clip(text[: room * 3], room // 3), text[-room * 3 :]
    while end and count_tokens(end) > room - count_tokens(start):
        end = end[len(end) // 10 + 1 :]
    return start + _CUT + (end.partition("\n")[2] or end)


def clip(text: str, tokens: int) -> str:
    """The start of `text` that fits, ending at a line's end where there is one."""
    if count_tokens(text) <= tokens:
        return text
    text = text[: max(tokens, 0) * 3]
    while (cost := count_tokens(text)) > max(tokens, 0):
        text = text[: len(text) * tokens // cost]
    return text.rpartition("\n")[0] or text
