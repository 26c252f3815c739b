"""A `*.tacit.md` buffer: a chat, in which a heading says who speaks next."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tacit_ls.text.document import Document, Span, filled_span, split_lines
from tacit_ls.text.edits import LineEdit
from tacit_ls.text.uris import last_segment

_HEADING = re.compile(r"\ufeff?## +(You|Tacit) *", re.IGNORECASE)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)")


@dataclass(frozen=True)
class Speech:
    is_the_users: bool
    span: Span
    text: str


@dataclass(frozen=True)
class Block:
    """Code in a reply. `span` takes in its fences."""

    span: Span
    code: str


def is_transcript(uri: str) -> bool:
    return last_segment(uri).lower().endswith(".tacit.md")


def speeches(document: Document) -> list[Speech]:
    """What is above the first heading is the user's. Empty ones are left out."""
    lines = document.lines
    fenced = {line for span in _fenced(lines) for line in span}
    headings = [
        (number, found[1].lower() == "you")
        for number, line in enumerate(lines)
        if number not in fenced and (found := _HEADING.fullmatch(line))
    ]
    found_speeches = []
    ends = [*(number for number, _ in headings), len(lines)]
    for (heading, is_the_users), end in zip([(-1, True), *headings], ends, strict=True):
        if span := filled_span(lines[heading + 1 : end]).moved(heading + 1):
            text = "\n".join(span.of(lines)).lstrip("\ufeff")
            found_speeches.append(Speech(is_the_users, span, text))
    return found_speeches


def blocks_in(document: Document, speech: Speech) -> list[Block]:
    spans = (each.moved(speech.span.start) for each in _fenced(speech.span.of(document.lines)))
    return [Block(each, "\n".join(each.of(document.lines)[1:-1])) for each in spans]


def reply_below(document: Document, message: Span, reply: str) -> LineEdit:
    """With a heading for the user's next message, which takes in what they have typed since."""
    lines = split_lines(reply.strip() or "(no answer)")
    fenced = {line for span in _fenced(lines) for line in span}
    left_open = [
        found[1]
        for number, line in enumerate(lines)
        if number not in fenced and (found := _FENCE.fullmatch(line))
    ]
    lines = [
        f"#{line}" if number not in fenced and _HEADING.fullmatch(line) else line
        for number, line in enumerate(lines)
    ]
    below = document.lines[message.end :]
    said = ("", "## Tacit", "", *lines, *left_open[:1], "", "## You")
    if not below:
        said += ("", "")
    elif below[0].strip():
        said += ("",)
    return LineEdit(Span(message.end, message.end), said)


def _fenced(lines: Sequence[str]) -> Iterator[Span]:
    """Only those that close, and before a reply begins: a stray fence must not swallow the chat."""
    start, opening = 0, ""
    for number, line in enumerate(lines):
        found = _FENCE.fullmatch(line)
        if found and not opening:
            start, opening = number, found[1]
        elif found and found[1].startswith(opening) and not found[2].strip():
            yield Span(start, number + 1)
            opening = ""
        elif line == "## Tacit":
            opening = ""
