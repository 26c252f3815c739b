"""A Rewrite: a rule, with the record that says whether it may act."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from tacit_ls.learning.rewrites import circumstances
from tacit_ls.learning.rewrites.conditions import condition, locals_added
from tacit_ls.learning.rewrites.pattern import Match, Pattern, match
from tacit_ls.syntax.imports import bound_by
from tacit_ls.syntax.languages import DIALECTS
from tacit_ls.syntax.trees import Branch


@dataclass(frozen=True)
class Rewrite:
    id: str
    language: str
    before: Pattern
    after: Pattern
    imports: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    """Where its relative imports were written, and so where they hold."""
    conditions: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """Local names that it adds, and that the function must have."""
    state: Literal["active", "silent", "retired"] = "active"
    evidence: tuple[str, ...] = ()
    """The Suggestions in which the user made this change."""
    since: str = ""
    until: str = ""
    """The times of its first and last evidence."""
    kept: int = 0
    reversed: int = 0
    """How often the user kept what it wrote, and how often not."""
    contested: int = 0
    """How often, at any time, the user made something else of code that it allows."""

    def __str__(self) -> str:
        return f"{self.before} -> {self.after}"

    @property
    def key(self) -> tuple[str, str, str]:
        """The same for all rules that make the same change, whatever their record."""
        return self.language, self.before.key, self.after.key

    @property
    def inverse(self) -> "Rewrite":
        return replace(self, before=self.after, after=self.before)

    @cached_property
    def removes(self) -> frozenset[str]:
        return self.before.fixed - self.after.fixed

    @cached_property
    def adds(self) -> frozenset[str]:
        return self.after.fixed - self.before.fixed

    def names_from(self, statement: str) -> set[str]:
        """Those that it adds and this import gives. A Rust macro is imported without its `!`."""
        return bound_by(statement) & {each.removesuffix("!") for each in self.adds}

    def find(self, site: Branch) -> Match | None:
        """Whatever its record says about such a site."""
        found = match(self.before, site)
        if found is None or (not self.before.children and site.kind != self.before.kind):
            return None
        return None if self.is_done(found) or self._defines_what_it_adds(site) else found

    def allows(self, found: Match, path: str) -> bool:
        site, before, after = found.site, self.before, self.after
        if self.conditions and condition(site, before, after) not in self.conditions:
            return False
        if self.needs and not locals_added(site, before, after).issuperset(self.needs):
            return False
        if not self.exceptions:
            return True
        return circumstances.all_about(found, path).isdisjoint(self.exceptions)

    def is_done(self, found: Match) -> bool:
        """Code that a rule only adds to still matches it afterwards."""
        if self.removes:
            return False
        site = found.site
        for around in (site, *site.ancestors())[:4]:
            again = match(self.after, around) if self.adds else None
            if again and (around is site or again.contents == found.contents):
                return True
        # `timeout=3` is no reason to add `timeout=5`.
        names = {each for each in self.adds if each.isidentifier()}
        direct = (each for bound in found.bound.values() for each in bound if not each.is_block)
        return any(each.children and each.children[0].key in names for each in direct) or any(
            each.head and names & {leaf.key for part in each.head for leaf in part.leaves()}
            for bound in found.bound.values()
            for each in bound
        )

    def _defines_what_it_adds(self, site: Branch) -> bool:
        """`LIMIT = 500` must not become `LIMIT = LIMIT`, nor a wrapper call itself."""
        written, tree = str(self.after), site.tree
        if constant := re.fullmatch(r"(?:\w+(?:\.|::))*(\w+)", written):
            before = tree.text[tree.text.rfind("\n", 0, site.start) : site.start]
            return re.search(rf"\b{constant[1]}\b(?:[^=,(]*=)?\s*$", before) is not None
        called = re.match(r"(?:self\.|this\.)?(\w+)\(", written)
        if called is None or called[1] not in self.adds:
            return False
        around = (each for each in site.ancestors() if not each.is_block and not each.head)
        return any(
            child.field == "name" and child.text == called[1]
            for each in around
            for child in each.children
        )


def family_of(language: str) -> str:
    """Languages whose lessons are the same."""
    return DIALECTS.get(language, language)
