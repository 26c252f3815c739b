"""Unified diffs that `git apply` and `patch` accept."""

from collections.abc import Iterator

from tacit_ls.text.document import Span
from tacit_ls.text.edits import differences, lines_with_breaks

_CONTEXT = 3
_NO_BREAK = "\n\\ No newline at end of file\n"


def unified(name: str, old: str | None, new: str | None, new_name: str | None = None) -> str:
    """A text is None where there is no such file."""
    source = "/dev/null" if old is None else f"a/{name}"
    target = "/dev/null" if new is None else f"b/{new_name or name}"
    lines = [*_hunks(lines_with_breaks(old or ""), lines_with_breaks(new or ""))]
    if lines or new_name or (old is None) != (new is None):
        lines = [f"--- {source}\n", f"+++ {target}\n", *lines]
    return "".join(
        line if line.endswith("\n") else line + ("\n" if line.endswith("\r") else _NO_BREAK)
        for line in lines
    )


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """difflib's own `unified_diff` cannot be given a faster way to compare."""
    groups: list[list[tuple[Span, Span]]] = []
    for was, now in differences(old, new):
        if not groups or was.start - groups[-1][-1][0].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append((was, now))
    for group in groups:
        above, below = min(group[0][0].start, _CONTEXT), min(len(old) - group[-1][0].end, _CONTEXT)
        before, after = (
            Span(first.start - above, last.end + below)
            for first, last in zip(group[0], group[-1], strict=True)
        )
        yield f"@@ -{_range(before)} +{_range(after)} @@\n"
        done = before.start
        for was, now in group:
            yield from (f" {line}" for line in old[done : was.start])
            yield from (f"-{line}" for line in was.of(old))
            yield from (f"+{line}" for line in now.of(new))
            done = was.end
        yield from (f" {line}" for line in old[done : before.end])


def _range(span: Span) -> str:
    return str(span.end) if len(span) == 1 else f"{span.start + bool(span)},{len(span)}"
