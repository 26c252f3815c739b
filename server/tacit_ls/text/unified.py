"""Unified diffs that `git apply` and `patch` accept."""

from difflib import unified_diff

from tacit_ls.text.edits import lines_with_breaks

_NO_BREAK = "\n\\ No newline at end of file\n"


def unified(name: str, old: str | None, new: str) -> str:
    """`old` is None for a file that does not exist yet."""
    source = "/dev/null" if old is None else f"a/{name}"
    lines = unified_diff(lines_with_breaks(old or ""), lines_with_breaks(new), source, f"b/{name}")
    return "".join(
        line if line.endswith("\n") else line + ("\n" if line.endswith("\r") else _NO_BREAK)
        for line in lines
    )
