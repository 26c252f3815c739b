"""An Order: a comment such as `# tacit: make this async`, for editors with no input box."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Document, Span
from tacit_ls.text.edits import LineEdit, apply_edits, apply_line_edits, diff_lines, to_edit
from tacit_ls.text.indent import indent_of
from tacit_ls.text.likeness import is_closer

_MARK = re.compile(r"tacit ?[:：]", re.IGNORECASE)
# A pattern that starts with the colon is searched for much faster than one that ignores case.
_QUICK_MARK = re.compile(r"[:：](?:(?<=acit.)|(?<=ACIT.)|(?<=acit .)|(?<=ACIT .))")
_COMMENT = re.compile(
    r"""(?:(?P<block>\{?/\*+|<!--|\(\*|\{[-#]|<\#|--\[\[)
    |\#+|//[/!]?|--+|;+|%+|!|REM\b|^\s*["'])
    [ \t]*tacit[ ]?[:：][ \t]*(?P<words>\S.*?)
    (?(block)\s*(?:\*+/\}?|-->|\*\)|[-#]\}|\#>|\]\]))\s*$""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_FOR_NEW_CODE = re.compile(
    r"(?:write|create|generate|define|insert|add an?(?: [\w-]+){0,2} (?:function|method|class"
    r"|struct|test|type|endpoint|helper))\b(?!.*\b(?:this|these|it|below|doc\w*)\b)",
    re.IGNORECASE,
)
_LONGEST_LINE = 2000
_MOST_LINES = 10


@dataclass(frozen=True)
class Order:
    instruction: str
    removal: LineEdit
    """Takes the comment out. What shared its line stays, as does a blank line for new code."""

    @property
    def span(self) -> Span:
        return self.removal.span

    def without_comment(self, document: Document) -> Document:
        """What the model is shown, so that it cannot copy the comment."""
        text = apply_edits(document.text, [to_edit(document, self.removal)])
        is_cut_short = len(Document("", text).lines) < self.span.start + len(self.removal.lines)
        return replace(document, text=text + document.line_break if is_cut_short else text)

    def target_in(self, bare: Source) -> Span:
        """The code that it is about, in the file without the comment."""
        first = self.span.start
        if self.removal.lines and not self.removal.lines[0].strip():
            return Span(first, first + 1)
        first = next(line for line in range(first, len(bare.lines)) if bare.lines[line].strip())
        for each in bare.outline.definitions:
            if each.span.start <= first < each.head.end:
                return each.span
        if self.removal.lines:
            return next(iter(bare.outline.statements_at(first)), Span(first, first + 1))
        return _paragraph(bare, first)

    def with_removal(self, change: Change, document: Document) -> Change:
        """A Change to the file without the comment, as one to `document` that removes it too."""
        bare, span, at = self.without_comment(document).lines, change.span, self.span.start
        gone = len(self.span) - len(self.removal.lines)
        if self.removal.lines:
            whole = Span(min(span.start, at), max(span.end, at + 1))
            start = whole.start
        else:
            whole = Span(span.start, max(span.end, at))
            start = whole.start + gone if whole.start >= at else whole.start
        lines = (*bare[whole.start : span.start], *change.lines, *bare[span.end : whole.end])
        above = apply_line_edits(bare[: whole.start], change.imports)
        imports = tuple(diff_lines(document.lines[:start], above))
        return Change(Span(start, whole.end + gone), lines, imports, change.warnings)


def marked_lines(document: Document, within: Span | None) -> Span:
    """From the first line that may hold an Order to the last. It needs no parse."""
    start, end = 0, len(document.text)
    if within:  # An Order that starts here may go on below.
        start, end = document.start_of(within.start), document.start_of(within.end + _MOST_LINES)
    marks = [each.start() for each in _QUICK_MARK.finditer(document.text, start, end)]
    if not marks:
        return Span(0, 0)
    starts = document.line_starts
    return Span(bisect_right(starts, marks[0]) - 1, bisect_right(starts, marks[-1]))


def find_orders(source: Source, within: Span | None = None) -> list[Order]:
    """Comments on lines that follow each other are one Order."""
    orders: list[Order] = []
    for number in within or range(len(source.lines)):
        line = source.lines[number]
        found = _MARK.search(line) and len(line) < _LONGEST_LINE and _COMMENT.search(line)
        if not found or not _is_comment(source, number, found):
            continue
        code, words, span = line[: found.start()].rstrip(), found["words"], Span(number, number + 1)
        last = orders[-1] if orders else None
        if last and last.span.end == number and not code and not last.removal.lines:
            words, span = f"{last.instruction} {words}", Span(orders.pop().span.start, span.end)
        while not code and (more := _continuation(words, found, source.document.line(span.end))):
            words, span = f"{words} {more}", Span(span.start, span.end + 1)
        orders.append(Order(words, LineEdit(span, (code,) if code else ())))
    return [_with_room_for_new_code(each, source) for each in orders]


def _continuation(words: str, found: re.Match[str], line: str) -> str | None:
    """Any other comment below may be the code's own, which must stay."""
    mark = found.string[: found.start("words")].lower().rpartition("tacit")[0].rstrip()
    more = line[len(mark) :].strip()
    goes_on = words.endswith(",") or re.match(r"(?:and|but|then|or) ", more)
    is_alike = line.lower().startswith(mark) and not found["block"] and not _MARK.search(more)
    return more if goes_on and is_alike else None


def _is_comment(source: Source, number: int, found: re.Match[str]) -> bool:
    before = found.string[: found.start()]
    if source.language:
        return source.outline.is_comment_at(number, found.string[: found.start("words")])
    if source.is_prose:
        return found["block"] == "<!--"
    is_vim = source.language_name in ("vim", "vb")
    is_quoted = found[0].lstrip()[0] in "\"'" or any(before.count(each) % 2 for each in "\"'")
    return (is_vim or not is_quoted) and not before[-1:].strip()


def _with_room_for_new_code(order: Order, source: Source) -> Order:
    if order.removal.lines:
        return order
    indent, below = indent_of(source.lines[order.span.start]), source.lines[order.span.end :]
    code = next((line for line in below if line.strip()), None)
    is_last = code is None or (len(indent_of(code)) < len(indent) and not _is_directive(code))
    if is_last or (code != below[0] and _ASKS_FOR_NEW_CODE.match(order.instruction)):
        return replace(order, removal=LineEdit(order.span, (indent,)))
    return order


def _is_directive(line: str) -> bool:
    return re.match(r"#(?:if|define|pragma)", line) is not None


def _closes_more(above: Sequence[str], line: str) -> bool:
    """Whether a line ends something that began before those above it."""
    text = "".join(above)
    if line.strip()[0] in ")]}":
        return sum(map(text.count, "([{")) <= sum(map(text.count, ")]}"))
    return is_closer(line) and indent_of(above[-1]) == indent_of(line)


def _paragraph(source: Source, first: int) -> Span:
    """Statements up to a blank line, a definition, or the end of their block."""
    lines, depth, end = source.lines, len(indent_of(source.lines[first])), first
    starts = {each.span.start for each in source.outline.definitions}
    while end < len(lines):
        filled = next((line for line in range(end, len(lines)) if lines[line].strip()), None)
        if filled is None:
            break
        width = len(indent_of(lines[filled]))
        if width < depth or (width == depth and end > first and (filled > end or end in starts)):
            break
        if width == depth and end > first and _closes_more(lines[first:end], lines[filled]):
            break
        own = [each for each in source.outline.statements_at(filled) if each.start == filled]
        end = own[-1].end if own else filled + 1
    return Span(first, end)
