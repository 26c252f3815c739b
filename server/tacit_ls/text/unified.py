"""Unified diffs that `git apply` and `patch` accept."""

from difflib import unified_diff

from tacit_ls.text.edits import lines_with_breaks

_NO_BREAK = "\n\\ No newline at end of file\n"


def unified(name: str, old: str | None, new: str | None, new_name: str | None = None) -> str:
    """A text is None where there is no such file."""
    source = "/dev/null" if old is None else f"a/{name}"
    target = "/dev/null" if new is None else f"b/{new_name or name}"
    lines = [
        *unified_diff(lines_with_breaks(old or ""), lines_with_breaks(new or ""), source, target)
    ]
    if not lines and (new_name or (old is None) != (new is None)):
        lines = [f"--- {source}\n", f"+++ {target}\n"]
    return "".join(
        line if line.endswith("\n") else line + ("\n" if line.endswith("\r") else _NO_BREAK)
        for line in lines
    )
