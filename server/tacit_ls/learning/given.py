"""A lesson as people write and review it: in `lessons.toml`, from history, or by hand."""

from dataclasses import replace
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from tacit_ls.learning.ids import short_id
from tacit_ls.learning.rewrites.reading import read_pattern
from tacit_ls.learning.rewrites.rewrite import Rewrite, family_of
from tacit_ls.syntax.languages import LANGUAGES, language_called

_LONGEST_TEXT = 2000


class Given(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, str_max_length=_LONGEST_TEXT
    )

    note: str = ""
    language: str = ""
    before: str = ""
    after: str = ""
    imports: tuple[str, ...] = ()
    import_folders: tuple[str, ...] = ()
    names: dict[str, tuple[str, ...]] = {}
    kinds: dict[str, tuple[str, ...]] = {}
    only: tuple[str, ...] = ()
    never: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()

    @classmethod
    def of(cls, rewrite: Rewrite) -> "Given | None":
        """None for a rule whose text would be read back as another."""
        holes = rewrite.before.holes()
        try:
            given = cls(
                language=rewrite.language,
                before=str(rewrite.before),
                after=str(rewrite.after),
                imports=rewrite.imports,
                import_folders=rewrite.folders,
                names={name: hole.only for name, hole in holes.items() if hole.only},
                kinds={name: hole.kinds for name, hole in holes.items() if hole.kinds},
                only=tuple(filter(None, rewrite.conditions)),
                never=rewrite.exceptions,
                needs=rewrite.needs,
            )
        except ValueError:
            return None
        read = given.rewrite()
        is_the_same = (read.before.key, read.after.key) == (rewrite.before.key, rewrite.after.key)
        return given if is_the_same else None

    @property
    def id(self) -> str:
        """Any change makes another lesson, which needs its own approval."""
        return short_id(self.model_dump_json(exclude_defaults=True), length=16)

    def rewrite(self) -> Rewrite:
        language = language_called(self.language)
        if language is None:
            raise ValueError(
                f"`language` must be one of {', '.join(each.name for each in LANGUAGES)}"
            )
        is_a_type = "as a type" in self.only
        before = read_pattern(self.before, language, self.names, self.kinds, is_a_type=is_a_type)
        after = read_pattern(
            self.after, language, {}, {}, is_a_type=is_a_type or "type" in before.kind
        )
        if before.key == after.key:
            raise ValueError("`before` and `after` are the same")
        if not before.fixed:
            raise ValueError("`before` needs some code besides its holes")
        for name, hole in after.holes().items():
            if str(hole) != str(before.holes().get(name)):
                raise ValueError(f"`after` has the hole ${name}, and `before` has not")
        rule = Rewrite(
            self.id, family_of(language.name), before, after, self.imports, self.import_folders
        )
        return replace(rule, conditions=self.only, exceptions=self.never, needs=self.needs)

    def __str__(self) -> str:
        """All of it that can reach a prompt or a file."""
        rule = f"{self.before} -> {self.after}" + "".join(
            f", adding {each}" for each in self.imports
        )
        return " ".join((self.note or rule).split())

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.note) == bool(self.before or self.after):
            raise ValueError("a lesson has either a `note`, or a `language`, `before` and `after`")
        if not self.note:
            self.rewrite()
        return self
