"""Taking an applied Suggestion back out of a file."""

import re
from dataclasses import replace

from tacit_ls.syntax.imports import bound_by
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document
from tacit_ls.text.edits import Edit, apply_edits, diff_lines, to_edit
from tacit_ls.text.likeness import essence
from tacit_ls.text.merge import taken_back


def undoing(before: Document, then: Document, now: Document, name: str) -> list[Edit] | None:
    """An import that it added stays, if later code has come to need it."""
    edits = taken_back(before, then, now)
    if edits is None or now.text == then.text:
        return edits
    rest = apply_edits(now.text, edits)
    imports = Source(then, name).outline.imports
    names = (each for span in imports for each in bound_by("\n".join(span.of(then.lines))))
    needed = {each for each in names if _uses(each, rest) > _uses(each, before.text)}
    staying = [
        to_edit(before, each)
        for each in diff_lines(before.lines, then.lines)
        if not each.span
        and needed & bound_by("\n".join(each.lines))
        and any(essence(each.lines) == essence(span.of(then.lines)) for span in imports)
    ]
    return taken_back(replace(before, text=apply_edits(before.text, staying)), then, now)


def _uses(name: str, text: str) -> int:
    return len(re.findall(rf"(?<![\w.]){re.escape(name)}\b", text))
