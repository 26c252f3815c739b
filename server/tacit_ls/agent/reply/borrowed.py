"""Definitions from other files that a model was shown, and has copied into its reply."""

import re
from collections.abc import Sequence

from tacit_ls.syntax.outline import Outline
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import join_lines, split_lines
from tacit_ls.text.likeness import essence, gist

_WANTS_A_COPY = re.compile(r"(?i)\b(?:cop(?:y|ied)|inline|move|vendor|duplicate|paste|same as)")


def without_borrowed(
    reply: str, shown: Sequence[Sequence[str]], source: Source, instruction: str
) -> str:
    """A copy would hide the import of the real one."""
    lines, said = split_lines(reply), {*essence(split_lines(reply))}
    runs = [run for run in shown if len(said.intersection(essence(run))) > 1]
    if _WANTS_A_COPY.search(instruction) or not runs:
        return reply
    for run in runs:
        outline = Outline.of_fragment(run, source.language)
        for each in outline.top_level:
            copy = gist(each.code.of(run))
            if len(copy) > 1 and not source.outline.facts.named(each.name):
                lines = _without(lines, copy)
    return join_lines(lines)


def _without(lines: list[str], copy: list[str]) -> list[str]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    said = gist(lines)
    for at in range(len(filled) - len(copy) + 1):
        if said[at : at + len(copy)] == copy:
            after = filled[at + len(copy)] if at + len(copy) < len(filled) else len(lines)
            # A body that goes on is the model's own version, and no copy.
            is_indented_below = after < len(lines) and lines[after][0].isspace()
            if not is_indented_below or lines[filled[at]][0].isspace():
                return lines[: filled[at]] + lines[after:]
    return lines
