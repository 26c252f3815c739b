"""What a Suggestion's text has become, told from the file as it was then and as it is now."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Literal

from tacit_ls.syntax.source import Source
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.document import Span
from tacit_ls.text.edits import LineEdit, apply_line_edits, diff_lines, differences, written_lines
from tacit_ls.text.likeness import essence, gist, likeness

_SPACING = re.compile(r"\\$|\s|;|,(?=\s*(?:[)\]}]|\Z))", re.MULTILINE)


@dataclass(frozen=True)
class Version:
    """One place in a file, as each hand left it."""

    original: list[str]
    written: list[str]
    """By the model."""
    shown: list[str]
    """After Tacit's rewrites."""
    beside: tuple[str, ...] = ()
    """Lines above the place that went with the change, such as the comment that asked for it."""

    def with_each(self, change: Callable[[Sequence[str]], list[str]]) -> "Version":
        return Version(change(self.original), change(self.written), change(self.shown), self.beside)


@dataclass(frozen=True)
class Became:
    kind: Literal["survived", "corrected", "undone", "lost"]
    span: Span
    """Where it is now. It takes in neighbours that changed along with it, and so does `version`."""
    version: Version


def follow(then: Sequence[str], span: Span, now: Sequence[str]) -> tuple[Span, Span]:
    """`span`, with whatever changed along with it, and where that is now."""
    changed = differences(then, now)
    inside = [(was, new) for was, new in changed if _is_in(was, span)]
    # Lines typed at either edge may belong to a correction, but alone they are only new code.
    edges = [each for each in changed if not each[0] and each[0].start in (span.start, span.end)]
    touching = sorted({*inside, *edges}) if inside or not span else []
    start = min([span.start, *(was.start for was, _ in touching)])
    end = max([span.end, *(was.end for was, _ in touching)])
    above = sum(
        len(new) - len(was)
        for was, new in changed
        if was.end <= start and (was, new) not in touching
    )
    growth = sum(len(new) - len(was) for was, new in touching)
    return Span(start, end), Span(start + above, end + above + growth)


def became(then: Source, span: Span, version: Version, now: Source) -> Became | None:
    """`span` is the accepted text in `then`. None while it does not parse."""
    was, place = follow(then.lines, span, now.lines)
    version = _widened(version, then.lines[was.start : span.start], then.lines[span.end : was.end])
    final = place.of(now.lines)
    if _is_another_file(then.lines, span, now.lines, likeness(was.of(then.lines), final)):
        return Became("lost", place, version)
    if _is_original(version, final):
        return Became("undone", place, version)
    is_formatted = _was_formatted(then.lines, span, now.lines)
    if not _is_corrected(version, final, is_formatted=is_formatted):
        return Became("survived", place, version)
    if _count(now.lines, version.shown) >= max(_count(then.lines, version.shown), 1):
        return None  # It was moved, and may be moved back.
    if not essence(final):
        return Became("lost", place, version)
    return Became("corrected", place, version) if _parses(then, was, final, now) else None


def is_undone(then: Sequence[str], span: Span, version: Version, now: Sequence[str]) -> bool:
    was, place = follow(then, span, now)
    version = _widened(version, then[was.start : span.start], then[span.end : was.end])
    return _is_original(version, place.of(now))


def written_instead(then: Source, span: Span, version: Version, now: Source) -> Became | None:
    """After a rejection, `span` holds the original. Only what the user then changed counts."""
    was, place = follow(then.lines, span, now.lines)
    version = _widened(version, then.lines[was.start : span.start], then.lines[span.end : was.end])
    original, final = version.original, place.of(now.lines)
    theirs = [
        each
        for each, new in differences(original, final)
        if gist(each.of(original)) != gist(new.of(final))
    ]

    def where_they_wrote(proposal: list[str]) -> list[str]:
        edits = diff_lines(original, proposal)
        near = [
            each
            for each in edits
            if any(each.span.start <= at.end and at.start <= each.span.end for at in theirs)
        ]
        return apply_line_edits(original, near)

    version = Version(original, where_they_wrote(version.written), where_they_wrote(version.shown))
    is_related = essence(final) and not _is_another_file(
        then.lines, span, now.lines, likeness(version.shown, final)
    )
    if (
        is_related
        and _is_corrected(version, final, is_formatted=False)
        and _parses(then, was, final, now)
    ):
        return Became("corrected", place, version)
    return None


def changed_here_and_elsewhere(
    before: Source, after: Source, place: Span, followed: Set[str]
) -> bool:
    """Whether code was replaced both in `place` and outside it, imports and `followed` aside."""
    changed = differences(before.lines, after.lines)
    return any(new.overlaps(place) for _, new in changed) and any(
        gist(was.of(before.lines)) not in ([], gist(new.of(after.lines)))
        for was, new in changed
        if not new.overlaps(place)
        and not followed >= {*was.of(before.lines)}
        and not any(map(was.overlaps, before.outline.imports))
    )


def _is_original(version: Version, final: Sequence[str]) -> bool:
    original, lines = essence(version.original), essence(final)
    extra = max(len(lines) - len(original), 0)
    is_back = lines[extra:] == original and {*lines[:extra]} <= {*essence(version.beside)}
    return is_back and original != essence(version.shown)


def _is_in(changed: Span, span: Span) -> bool:
    return changed.overlaps(span) if changed else span.start < changed.start < span.end


def _widened(version: Version, above: Sequence[str], below: Sequence[str]) -> Version:
    return version.with_each(lambda lines: [*above, *lines, *below])


def _is_corrected(version: Version, final: Sequence[str], *, is_formatted: bool) -> bool:
    ours = written_lines(version.original, version.shown)
    old, new = ([line.strip() for line in lines] for lines in (version.shown, final))
    if _bare(old, loosely=is_formatted) == _bare(new, loosely=is_formatted):
        return False
    for was, now in differences(old, new):
        is_ours = any(line in ours for line in was) if was else {was.start - 1, was.end} <= ours
        loosely = is_formatted or len(was) != len(now)
        one, other = (_bare(each, loosely=loosely) for each in (was.of(old), now.of(new)))
        # Respacing the last line makes one run of it and whatever was typed below.
        is_continued = (
            bool(was)
            and len(now) > len(was)
            and one == _bare(now.of(new)[: len(was)], loosely=loosely)
        )
        if is_ours and one != other and not is_continued:
            return True
    return False


def _was_formatted(then: Sequence[str], span: Span, now: Sequence[str]) -> bool:
    """Quotes are the user's own choice, unless spacing or other lines were restyled with them."""
    for was, new in differences(then, now):
        one, other = was.of(then), new.of(now)
        is_respaced = _SPACING.findall("\n".join(one)) != _SPACING.findall("\n".join(other))
        if _bare(one, loosely=True) == _bare(other, loosely=True) and (
            is_respaced or not span.covers(was)
        ):
            return True
    return False


def _bare(lines: Sequence[str], *, loosely: bool) -> str:
    text = _SPACING.sub("", "\n".join(lines))
    return re.sub(r"[()'\"]", "", text) if loosely else text


def _is_another_file(then: Sequence[str], span: Span, now: Sequence[str], alike: float) -> bool:
    rest = {*gist([*then[: span.start], *then[span.end :]])}
    is_gone = len(rest & {*gist(now)}) < 0.3 * len(rest)
    return is_gone and (alike < 0.5 or len(rest) >= 3) and likeness(then, now) < 0.8


def _count(lines: Sequence[str], wanted: Sequence[str]) -> int:
    text, part = (f"\n{chr(10).join(essence(each))}\n" for each in (lines, wanted))
    return text.count(part)


def _parses(then: Source, was: Span, final: Sequence[str], now: Source) -> bool:
    """What is half typed elsewhere in the file is no concern of this place."""
    alone = apply_line_edits(then.lines, [LineEdit(was, tuple(final))])
    return added_error(then, alone) is None or added_error(then, now.lines) is None
