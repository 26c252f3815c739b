"""Comments such as "... rest unchanged ..." that stand where the user's code used to be."""

import re
from collections.abc import Iterator, Sequence

from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.text.document import Span, without_blank_edges
from tacit_ls.text.edits import LineEdit, apply_line_edits, differences
from tacit_ls.text.indent import indent_of
from tacit_ls.text.likeness import essence, is_closer, likeness, words
from tacit_ls.text.omissions import CODE, COMMENT, HINTS_AT_OMISSION, SAYS_OMITTED, is_marker

_TRAILING_COMMENT = re.compile(r"(?:\s#|\s//|/\*|<!--)(.*)")
_SAYS_REMOVED = re.compile(
    r"(?i)\b(?:removed?|deleted?|dropped|no longer|not? needed|unnecessary)\b"
)
_ONLY_A_MARKER = re.compile(
    r"(?i)\.\.\.|…|⋮|^\W*(?:rest of|existing|remaining|other) (?:the )?" + CODE
)
_FILLER = re.compile(r"\s*(?:pass|\.\.\.)\s*(?:#.*)?")
_HOLLOW = re.compile(r"(?:\{\s*(?:\.\.\.|…)\s*\}|:\s*\.\.\.)[;,]?\s*$")


def restore_elided(original: Sequence[str], code: Sequence[str], *, may_remove: bool) -> list[str]:
    """`code` with the lines back that its comments stand for. Refuses where that is a guess."""
    known, kept = set(essence(original)), set(essence(code))
    edits: list[LineEdit] = []
    marker, is_shorter_elsewhere = "", False
    for was, now in _gaps(original, code):
        old, new = was.of(original), now.of(code)
        markers = [line for line in new if line.strip() not in known and _marks(line, old)]
        written = [line for line in new if _is_code(line) and not _FILLER.fullmatch(line)]
        written = [line for line in written if line not in markers]
        lost = [line for line in old if _is_code(line) and _is_lost(line, new, kept)]
        if markers and essence(old) and not written:
            marker = markers[0]
            edits.append(LineEdit(now, tuple(_restored(old, new))))
        elif markers and (lost or len(essence(old)) > len(essence(new)) - len(markers)):
            raise _refusal(markers[0])
        elif idle := [line for line in markers if _has_no_meaning(line)]:
            marker = idle[0]
            edits.append(LineEdit(now, tuple(line for line in new if line not in idle)))
        elif lost and not may_remove:
            _require_no_stand_in(old, new, lost, known, code)
            is_shorter_elsewhere |= len(lost) > len(written)
    # A model that abbreviates in one place may have done so in another without saying.
    if marker and is_shorter_elsewhere:
        raise _refusal(marker)
    return without_blank_edges(apply_line_edits(code, edits))


def _gaps(original: Sequence[str], code: Sequence[str]) -> Iterator[tuple[Span, Span]]:
    """What lies between the lines that both have. Blank lines would pair up by chance."""
    ours = [number for number, line in enumerate(original) if line.strip()]
    theirs = [number for number, line in enumerate(code) if line.strip()]

    def between(numbers: list[int], span: Span, end: int) -> Span:
        start = numbers[span.start - 1] + 1 if span.start else 0
        return Span(start, numbers[span.end] if span.end < len(numbers) else end)

    old, new = essence(original), essence(code)
    for was, now in differences(old, new):
        while was and now and _is_revision(old[was.start], new[now.start]):
            was, now = Span(was.start + 1, was.end), Span(now.start + 1, now.end)
        # Below an ordinary comment, a new last line may be the very code that it describes.
        has_marker = any(map(is_marker, now.of(new)))
        while has_marker and was and now and _is_revision(old[was.end - 1], new[now.end - 1]):
            was, now = Span(was.start, was.end - 1), Span(now.start, now.end - 1)
        yield between(ours, was, len(original)), between(theirs, now, len(code))


def _is_revision(old: str, new: str) -> bool:
    """Lines that cannot stand side by side: two `return`s, or two signatures of one function."""
    if _TRAILING_COMMENT.search(new) or _HOLLOW.search(new):
        return False
    names = [re.match(r"return\b|[^(=]*\((?=.*[:{]$)|class \w+", line) for line in (old, new)]
    return names[0] is not None and names[1] is not None and names[0][0] == names[1][0]


def _marks(line: str, old: Sequence[str]) -> bool:
    if line.strip() == "...":
        # As a stub's body it takes the place of nothing, or of `pass`.
        return any(
            _is_code(each) and not re.match(r"\s*(?:pass|raise NotImpl)", each) for each in old
        )
    if any(is_marker(each) and likeness([line], [each]) > 0.7 for each in old):
        return False  # The user's own comment, reworded.
    trailing = _TRAILING_COMMENT.search(line)
    is_filler = _FILLER.fullmatch(line) and trailing and SAYS_OMITTED.search(trailing[1])
    return bool(line.strip()) and (is_marker(line) or bool(is_filler))


def _has_no_meaning(marker: str) -> bool:
    """With no code lost, "keep the file unchanged" is a comment, but "... existing code" is not."""
    return _ONLY_A_MARKER.search(marker) is not None


def _require_no_stand_in(
    old: Sequence[str],
    new: Sequence[str],
    lost: Sequence[str],
    known: set[str],
    code: Sequence[str],
) -> None:
    """A comment can stand for code in any words, or in any language."""
    fresh = [line for line in new if line.strip() not in known]
    comments = [
        line
        for line in fresh
        if COMMENT.match(line) and not _SAYS_REMOVED.search(line)
        if not any(_is_commented_out(line, each) for each in old)
    ]
    real = [line for line in new if _is_code(line) and not _FILLER.fullmatch(line)]
    written = [line for line in real if not any(likeness([line], [each]) >= 0.5 for each in old)]
    if comments:
        assigned = set(re.findall(r"(\w+)\s*:?=(?!=)", "\n".join(lost)))
        assigned -= set(re.findall(r"(\w+)\s*:?=(?!=)", "\n".join(code)))
        is_still_used = assigned & words([line for line in code if _is_code(line)])
        describes_nothing = not written or COMMENT.match(essence(new)[-1])
        sounds_like_it = any(map(HINTS_AT_OMISSION.search, comments))
        is_shorter = len(lost) > len(written) and (len(lost) > 1 or sounds_like_it)
        if not real or (is_shorter and (describes_nothing or sounds_like_it or is_still_used)):
            raise _refusal(comments[0])
    for line in fresh:
        trailing = _TRAILING_COMMENT.search(line)
        is_hollow = _HOLLOW.search(line) or (trailing and SAYS_OMITTED.search(trailing[1]))
        if is_hollow and len(essence(old)) > len(essence(new)):
            raise _refusal(line)


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not COMMENT.match(line) and not is_closer(line)


def _is_lost(line: str, new: Sequence[str], kept: set[str]) -> bool:
    if _FILLER.fullmatch(line) or (line.strip() in kept and len(line.strip()) > 12):
        return False
    alike = (each for each in new if likeness([line], [each]) >= 0.5 or _same_start(line, each))
    return not any(_is_code(each) or _is_commented_out(each, line) for each in alike)


def _same_start(one: str, other: str) -> bool:
    return one.split()[:1] == other.split()[:1] and indent_of(one) == indent_of(other)


def _is_commented_out(comment: str, line: str) -> bool:
    return bool(line.strip()) and line.strip() in comment


def _restored(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """The old lines, and any comment that the model wrote beside its marker."""
    notes = [line for line in new if COMMENT.match(line) and not is_marker(line)]
    return [*old, *(line for line in notes if line.strip() not in essence(old))]


def _refusal(line: str) -> Refusal:
    return Refusal(
        "code_left_out", f"the reply leaves out code and has `{line.strip()}` in its place"
    )
