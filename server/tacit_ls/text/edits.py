"""Changes to text: by whole lines for people to review, by characters for editors to apply."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from tacit_ls.text.anchors import anchors_of
from tacit_ls.text.document import Document, Span

# difflib finds what people expect, but takes minutes over thousands of lines with many changes.
_MOST_FOR_DIFFLIB = 200 * 200


@dataclass(frozen=True)
class Edit:
    """Replaces the characters from offset `start` up to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class LineEdit:
    span: Span
    lines: tuple[str, ...]

    def moved(self, lines: int) -> "LineEdit":
        return LineEdit(self.span.moved(lines), self.lines)


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Edits that start at one offset apply in the order given, as in LSP."""
    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])


def apply_line_edits(lines: Sequence[str], edits: Iterable[LineEdit]) -> list[str]:
    result: list[str] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        result += [*lines[done : edit.span.start], *edit.lines]
        done = edit.span.end
    return [*result, *lines[done:]]


def differences(old: Sequence[str], new: Sequence[str]) -> list[tuple[Span, Span]]:
    """Each run of lines that differs, as where it is in `old` and where in `new`."""
    found: list[tuple[Span, Span]] = []
    waiting = [(0, old, 0, new)]
    while waiting:
        was, old, now, new = waiting.pop()
        head, tail = common_edges(old, new)
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        was, now = was + head, now + head
        if len(old) * len(new) > _MOST_FOR_DIFFLIB and (anchors := anchors_of(old, new)):
            waiting += [
                (was + a + 1, old[a + 1 : a_end], now + b + 1, new[b + 1 : b_end])
                for (a, b), (a_end, b_end) in pairwise([(-1, -1), *anchors, (len(old), len(new))])
                if a + 1 < a_end or b + 1 < b_end
            ]
        elif old or new:
            found += [
                (Span(a, a_end).moved(was), Span(b, b_end).moved(now))
                for kind, a, a_end, b, b_end in SequenceMatcher(None, old, new, False).get_opcodes()
                if kind != "equal"
            ]
    return sorted(found)


def diff_lines(old: Sequence[str], new: Sequence[str]) -> list[LineEdit]:
    return [LineEdit(was, tuple(now.of(new))) for was, now in differences(old, new)]


def written_lines(old: Sequence[str], new: Sequence[str]) -> set[int]:
    """The lines of `new` that are not `old`'s, even moved or indented differently."""
    old, new = ([line.strip() for line in lines] for lines in (old, new))
    changed = differences(old, new)
    moved = Counter(line for was, _ in changed for line in was.of(old))
    written = set()
    for number in (number for _, now in changed for number in now):
        moved[new[number]] -= 1
        if moved[new[number]] < 0 and new[number]:
            written.add(number)
    return written


def diff_text(old: str, new: str) -> list[Edit]:
    """The edits, each of whole lines, that turn `old` into `new`."""
    old_lines, new_lines = lines_with_breaks(old), lines_with_breaks(new)
    starts = [0, *accumulate(map(len, old_lines))]
    return [
        Edit(starts[edit.span.start], starts[edit.span.end], "".join(edit.lines))
        for edit in diff_lines(old_lines, new_lines)
    ]


def to_edit(document: Document, edit: LineEdit) -> Edit:
    """New lines take the file's line break, and a file that ends without one still does."""
    start, end = document.start_of(edit.span.start), document.start_of(edit.span.end)
    line_break = document.line_break
    if edit.span.end < len(document.lines) or document.text[-1:] in "\r\n":
        return Edit(start, end, "".join(line + line_break for line in edit.lines))
    text = line_break.join(edit.lines)
    if not edit.span:
        return Edit(start, end, line_break + text)
    if not edit.lines and (above := edit.span.start - 1) >= 0:
        start = document.start_of(above) + len(document.lines[above])
    return Edit(start, end, text)


def minimal_edits(document: Document, edits: Iterable[LineEdit]) -> list[Edit]:
    """Only the characters that differ, so that cursors, folds and marks stay where they are."""
    in_order = sorted(edits, key=lambda edit: edit.span)
    trimmed = (edit for lines in in_order for edit in _trimmed(document, lines))
    return _unjoined(
        document.text, [each for each in trimmed if each.text or each.start < each.end]
    )


def _unjoined(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """A bare CR that came to stand before an LF would make one line break of two."""
    result = []
    last, done = "", 0
    for number, edit in enumerate(edits):
        before, new = text[done : edit.start][-1:] or last, edit.text
        is_followed = number + 1 < len(edits) and edits[number + 1].start == edit.end
        after = "" if is_followed else text[edit.end : edit.end + 1]
        if before == "\r" and new.startswith("\n"):
            new = f"\n{new}"
        if (before + new).endswith("\r") and after == "\n":
            new = f"{new}\n"
        result.append(Edit(edit.start, edit.end, new))
        last, done = (before + new)[-1:], edit.end
    return result


def _trimmed(document: Document, edit: LineEdit) -> Iterator[Edit]:
    if len(edit.span) != len(edit.lines):
        yield to_edit(document, edit)
        return
    for number, new in zip(edit.span, edit.lines, strict=True):
        old, start = document.lines[number], document.start_of(number)
        head, tail = common_edges(old, new)
        yield Edit(start + head, start + len(old) - tail, new[head : len(new) - tail])


def common_edges(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items the two share at the start, and how many more at the end."""
    if type(old) is not type(new):  # Slices of a list and of a tuple are never equal.
        old, new = list(old), list(new)
    most, one, other = min(len(old), len(new)), len(old), len(new)
    head = _longest(most, lambda start, end: old[start:end] == new[start:end])
    tail = _longest(
        most - head,
        lambda start, end: old[one - end : one - start] == new[other - end : other - start],
    )
    return head, tail


def _longest(most: int, is_same: Callable[[int, int], bool]) -> int:
    """In strides, since comparing slices is far faster than comparing items."""
    done = 0
    for stride in (512, 16, 1):
        while done + stride <= most and is_same(done, done + stride):
            done += stride
    return done


def lines_with_breaks(text: str) -> list[str]:
    starts = Document("", text).line_starts[:]
    lines = (text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True))
    return [line for line in lines if line]
