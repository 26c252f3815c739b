"""The cursor and the code near it. However long the file is, only this much is looked at."""

import re
from dataclasses import dataclass
from functools import cached_property

from tacit_ls.agent.completion.scanning import COMMENT_ENDS, Scan, scan
from tacit_ls.syntax.languages import Language
from tacit_ls.text.document import LINE_BREAK
from tacit_ls.text.indent import indent_of

_REACH_UP, _REACH_DOWN = 4000, 2000
_DEFINITION = re.compile(
    r"^[ \t]*(?:(?:export|default|async|pub(?:\(\w+\))?) )*"
    r"(?:def|class|fn|func|fun|function|impl|public|private|protected) [\w(<].*[:{(,)]$",
    re.MULTILINE,
)
_CLOSER = re.compile(r"\s*(?:[)\]}]|(?:end|fi|done)\b)")


@dataclass(frozen=True)
class Site:
    """Its line breaks are `\\n`, whatever the file's are."""

    head: str
    """Up to the cursor, from the start of the definition around it if that is near."""
    tail: str
    language: Language | None
    ends_the_file: bool = True

    @classmethod
    def at(cls, text: str, offset: int, language: Language | None) -> "Site":
        head = with_newlines(text[max(offset - _REACH_UP, 0) : offset])
        tail = with_newlines(text[offset : offset + _REACH_DOWN])
        # A definition's first line is outside any string, so a scan can start there.
        if starts := [each.start() for each in _DEFINITION.finditer(head)]:
            head = head[starts[-1] :]
        elif offset > _REACH_UP:
            head = head.partition("\n")[2] or head
        ends_the_file = offset + _REACH_DOWN >= len(text)
        if not ends_the_file:
            tail = tail.rpartition("\n")[0] or tail
        return cls(head, tail, language, ends_the_file)

    @cached_property
    def before(self) -> str:
        """On the cursor's line."""
        return self.head.rpartition("\n")[2]

    @cached_property
    def after(self) -> str:
        return self.tail.partition("\n")[0]

    @cached_property
    def above(self) -> list[str]:
        return self.head.split("\n")[:-1]

    @cached_property
    def below(self) -> list[str]:
        return self.tail.split("\n")[1:]

    @cached_property
    def rest_of_definition(self) -> list[str]:
        """The lines below that belong with `head`, so that the two parse together."""
        depths = [len(indent_of(line)) for line in self.above if line.strip()]
        if self.before:
            depths.append(len(indent_of(self.before + self.after)))
        outer = min(depths, default=0)
        for number, line in enumerate(self.below):
            if line.strip() and (depth := len(indent_of(line))) <= outer:
                is_closer = depth == outer and _CLOSER.match(line)
                if is_closer and not line.rstrip().endswith(("(", "[", "{", ":")):
                    return self.below[: number + 1]
                if not is_closer and (depth < outer or is_definition(line)):
                    return self.below[:number]
        return self.below

    @cached_property
    def scanned(self) -> Scan:
        return scan(self.head, self.language)

    @property
    def situation(self) -> str:
        """The kind of place that this is, in words that finish "completions ..."."""
        if inside := self.scanned.inside:
            return "in comments" if inside in COMMENT_ENDS else "in strings"
        if not self.before.strip():
            return "on new lines"
        return "within lines" if re.search(r"\w", self.after) else "at line ends"


def is_definition(line: str) -> bool:
    return _DEFINITION.match(line) is not None


def with_newlines(text: str) -> str:
    return LINE_BREAK.sub("\n", text) if "\r" in text else text


def line_break_near(text: str, offset: int) -> str:
    found = LINE_BREAK.search(text, offset) or LINE_BREAK.search(text)
    return found[0] if found else "\n"
