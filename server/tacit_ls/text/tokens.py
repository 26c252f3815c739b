"""Counting tokens without the model's tokenizer, erring on the high side."""

import re
from collections.abc import Sequence

# Digits and punctuation cost a token each. Random letters, as in hashes and base64, break at
# every change of case.
_ASCII_TOKEN = re.compile(r"[A-Z]?[a-z]{2,4}|[A-Z]{2}| {2,8}| (?=\d)|[!-~\x00-\x1f]")


def count_tokens(text: str) -> int:
    """Outside ASCII each UTF-8 byte counts as a token, the most that a tokenizer can spend."""
    plain = len(text.encode("ascii", "ignore"))
    other_bytes = len(text.encode("utf-8", "surrogatepass")) - plain
    return max(len(_ASCII_TOKEN.findall(text)), -(-plain // 3)) + other_bytes


def count_lines(lines: Sequence[str]) -> int:
    return sum(count_tokens(line) + 1 for line in lines)


def clip(text: str, tokens: int) -> str:
    """The start of `text` that fits, ending at a line's end where there is one."""
    if count_tokens(text) <= tokens:
        return text
    text = text[: max(tokens, 0) * 3]
    while (cost := count_tokens(text)) > max(tokens, 0):
        text = text[: len(text) * tokens // cost]
    return text.rpartition("\n")[0] or text
