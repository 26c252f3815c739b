"""A document with its name, language and outline."""

from dataclasses import dataclass
from functools import cached_property

from tacit_ls.syntax.languages import Language, is_code, language_of
from tacit_ls.syntax.outline import Outline
from tacit_ls.text.document import Document


@dataclass(frozen=True)
class Source:
    document: Document
    name: str
    """Its path within the workspace, with forward slashes."""

    @property
    def lines(self) -> list[str]:
        return self.document.lines

    @cached_property
    def language(self) -> Language | None:
        return language_of(self.name, self.document.language_id, self.document.line(0))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.lines, self.language)

    def with_outline(self, outline: Outline) -> "Source":
        copy = Source(self.document, self.name)
        vars(copy)["outline"] = outline
        return copy

    @property
    def extension(self) -> str:
        _, dot, extension = self.name.rpartition("/")[2].rpartition(".")
        return extension.lower() if dot else ""

    @property
    def language_name(self) -> str:
        """What to write after a code fence."""
        return self.language.name if self.language else self.document.language_id or self.extension

    @property
    def is_code(self) -> bool:
        return is_code(self.language)

    @property
    def is_prose(self) -> bool:
        prose = {"md", "markdown", "mdx", "rst", "txt", "adoc", "org", "tex"}
        return self.extension in prose or self.document.language_id in prose
