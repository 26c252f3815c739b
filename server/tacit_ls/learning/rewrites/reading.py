"""Reading a Pattern from its text, in which `$A` is a hole and `$$$A` a run of arguments."""

import re
from collections.abc import Iterator, Mapping

from tacit_ls.learning.rewrites.layout import template_of
from tacit_ls.learning.rewrites.pattern import HOLE, RUN, Pattern
from tacit_ls.syntax.languages import Language
from tacit_ls.syntax.trees import Branch, Tree, shells_for
from tacit_ls.text.document import split_lines

_RUN = re.compile(r"\$\$\$([A-Z])\b")
_HOLE = re.compile(r"(?<![\w$])\$([A-Z])\b")
_STAND_IN = re.compile(r"\$?tacit(hole|run)([A-Z]);?")
# Places for what is no statement by itself. `@` is where it goes.
_FRAMES = ("@", "@;", "v = @", "v = @;", "f(@)", "f(@);", "try:\n    pass\n@", "try {} @")
_TYPE_FRAMES = ("v: @", "let v: @;", "var v @", "val v: @", "@ v;")

Limits = Mapping[str, tuple[str, ...]]


def read_pattern(
    text: str, language: Language, names: Limits, kinds: Limits, *, is_a_type: bool
) -> Pattern:
    def convert(branch: Branch) -> Pattern:
        if hole := _STAND_IN.fullmatch(branch.text):
            kind, name = RUN if hole[1] == "run" else HOLE, hole[2]
            return Pattern(kind, name, only=names.get(name, ()), kinds=kinds.get(name, ()))
        if not branch.children:
            return Pattern(branch.kind, branch.key if branch.is_token else branch.text)
        return template_of([branch], [convert(each) for each in branch.children])

    frames = (*_TYPE_FRAMES, *_FRAMES) if is_a_type else (*_FRAMES, *_TYPE_FRAMES)
    for branch in _readings("\n".join(split_lines(text)), language, frames):
        return convert(branch)
    raise ValueError(f"`{text}` is not {language.name} code")


def _readings(text: str, language: Language, frames: tuple[str, ...]) -> Iterator[Branch]:
    sigil = "$" if language.name == "php" else ""
    for prefix in dict.fromkeys((sigil, "")):
        code = _HOLE.sub(rf"{prefix}tacithole\1", _RUN.sub(rf"{prefix}tacitrun\1", text))
        for frame in frames if code else ():
            above, below = frame.split("@")
            lines = split_lines(above + code + below)
            for shell in shells_for(lines, language):
                tree = Tree(lines, language, shell)
                start = len(shell[0]) + 1 + len(above)
                if not tree.has_errors and (branch := tree.at(start, start + len(code))):
                    yield branch
