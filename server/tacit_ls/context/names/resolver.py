"""Following a name through imports, re-exports, variables and base classes to its definition."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.listing import distance, folder_of
from tacit_ls.context.names.declarations import (
    bases_in,
    clues_to,
    embedded_in,
    mixed_into,
    returned_by,
)
from tacit_ls.context.names.modules import Module, Modules
from tacit_ls.context.names.references import Chain
from tacit_ls.syntax.languages import language_of
from tacit_ls.syntax.links import EVERYTHING, Link
from tacit_ls.syntax.symbols import Symbol

_SELF = {"self", "this", "cls", "Self", "$this", "static"}
_PARENT = {"super", "parent", "base"}
_MOST_CANDIDATES = 40
_DEEPEST = 30
# Following a value to its type branches more than following a name does.
_DEPTH_OF_A_TYPE = 5


@dataclass(frozen=True)
class Found:
    file: File
    symbol: Symbol

    def text(self, end: int | None = None) -> str:
        return "\n".join(self.file.lines[self.symbol.start : end or self.symbol.end])


class Foreign:
    """Known to come from outside the workspace, so that nothing here of that name is meant."""


FOREIGN = Foreign()
Meaning = Found | Module | Foreign | None


@dataclass(frozen=True)
class Scope:
    file: File
    owner: str = ""
    """The type that `self` is."""
    code: str = ""
    """Of the function, in which its variables are declared."""
    links: tuple[Link, ...] = ()
    """Imports inside the function."""


class Resolver:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.modules = catalog, Modules(catalog)
        self._meanings: dict[tuple[Chain, Scope], Meaning] = {}
        self._exports: dict[tuple[Module, str], Meaning] = {}
        self._bases: dict[Found, list[Found]] = {}
        self._depth = 0

    def meaning(self, chain: Chain, scope: Scope) -> Meaning:
        key = chain, scope
        if key not in self._meanings and self._depth < _DEEPEST:
            self._meanings[key] = None  # While it is being worked out, for `a = a.next`.
            self._depth += 1
            if len(chain) == 1:
                self._meanings[key] = self._first_name(chain[0], scope)
            else:
                self._meanings[key] = self._last_name(chain, scope)
            self._depth -= 1
        return self._meanings.get(key)

    def named(
        self, word: str, near: str, family: str | None, within: str | None = None
    ) -> Iterator[Found]:
        """Every definition of this name, the nearest first. `within` is its type or module."""
        names = [
            each
            for each in self.catalog.defining(word)
            if family is None or ((language := language_of(each)) and language.family == family)
        ]
        if within:
            holders = {*self.catalog.defining(within)}
            names = [each for each in names if each in holders or within in each]
        names.sort(key=lambda each: (each != near, distance(near, each), each))
        return self._defined_in(islice(names, _MOST_CANDIDATES), word)

    def bases(self, type: Found) -> list[Found]:
        if type not in self._bases:
            self._bases[type] = []
            symbol, language = type.symbol, type.file.language
            if language.name == "go":
                chains = [*embedded_in(type.text())]
            else:
                head = type.text(symbol.head_end)
                chains = [*bases_in(symbol.name, head, language), *mixed_into(type.text())]
            self._bases[type] = [
                each for each in self._types(chains, Scope(type.file)) if each != type
            ]
        return self._bases[type]

    def _first_name(self, name: str, scope: Scope) -> Meaning:
        file, language = scope.file, scope.file.language
        if language.name == "rust" and name in ("crate", "super"):
            return self.modules.find(name, file)
        if scope.owner and name in _SELF | _PARENT:
            own = self.meaning((scope.owner,), Scope(file)) or self._own(file, scope.owner, None)
            if name in _PARENT and isinstance(own, Found):
                return next(iter(self.bases(own)), FOREIGN)
            return own
        if found := self._linked(scope.links, name, file):
            return found
        if typed := next(self._types(clues_to(name, scope.code, language), scope, name), None):
            return typed
        is_implicit = scope.owner and language.implicit_this
        if is_implicit and (found := self._member(self.meaning(("this",), scope), name)):
            return found if found is not FOREIGN else self._visible(name, file)
        return self.meaning((name,), Scope(file)) if scope.code else self._visible(name, file)

    def _last_name(self, chain: Chain, scope: Scope) -> Meaning:
        return (
            self._member(self.meaning(chain[:-1], scope), chain[-1])
            or self._by_full_name(chain, scope)
            or self._extension(chain[-1], scope.file)
        )

    def _visible(self, name: str, file: File) -> Meaning:
        """What a name means at the top of a file."""
        language, facts = file.language, file.facts
        own = self._own(file, name, "")
        if language.name == "rust" and own and own.text().rstrip().endswith(f"mod {name};"):
            return self.modules.find(name, file)
        linked = self._linked(facts.links_to(name), name, file)
        # `try: from fast import parse` may have a stand-in below it, and Rust an `impl`.
        if isinstance(linked, Found):
            return linked
        if own or linked:
            return own or linked
        if language.name == "go":
            siblings = self.catalog.in_folder(folder_of(file.name))
            return self._export(Module("go", facts.package, tuple(siblings)), name)
        found: Meaning = None
        if language.has_packages:
            found = self._own(file, name, None) or self._in_package(facts.package, name, file)
        found = found or self._starred(file, name)
        if language.name == "rust":
            found = found or self.modules.find(name, file)
        return found if found or language.needs_imports else self._anywhere(name, file)

    def _anywhere(self, name: str, file: File) -> Found | None:
        """One that is inside the same module or class as this file's code comes first."""
        around = {each.name for each in file.facts.symbols if each.role == "type"}
        usable = [
            each
            for each in self.named(name, file.name, file.language.family)
            if (not each.symbol.owner or each.symbol.role == "type")
            and not (
                each.file.name.endswith((".c", ".cc", ".cpp"))
                and "static " in each.text(each.symbol.head_end)
            )
        ]
        return max(usable, key=lambda each: each.symbol.owner in around, default=None)

    def _own(self, file: File, name: str, owner: str | None) -> Found | None:
        """With no `owner`, any type. Of overloads, the one with a body."""
        symbols = [
            each
            for each in file.facts.named(name)
            if (each.role == "type" if owner is None else each.owner == owner)
        ]
        functions = [each for each in symbols if each.role == "function"]
        best = max(functions, key=lambda each: each.end - each.head_end, default=None)
        return Found(file, best or symbols[0]) if symbols else None

    def _linked(self, links: Sequence[Link], name: str, file: File) -> Meaning:
        found: Meaning = None
        for link in (each for each in links if each.alias == name and each.name != EVERYTHING):
            if not link.module:
                here = self.meaning((link.name,), Scope(file)) if link.name != name else None
                found = here or found
                continue
            module = self._module(link.module, file)
            found = (self._member(module, link.name) if link.name else module) or FOREIGN
            if isinstance(found, Found | Module):
                break
        return found

    def _module(self, module: str, file: File) -> Meaning:
        """An import may go through a type, as Java's static ones do, or through a re-export."""
        found = self.modules.find(module, file)
        if file.language.name == "rust" and found is None and "::" in module:
            return self.meaning(tuple(module.split("::")), Scope(file))
        package, _, last = module.rpartition(".")
        is_a_type = file.language.has_packages and last[:1].isupper()
        return (self._in_package(package, last, file) if is_a_type else None) or found

    def _starred(self, file: File, name: str) -> Meaning:
        for link in file.facts.links_to(EVERYTHING):
            module = self._module(link.module, file)
            found = (
                self._export(module, name)
                if isinstance(module, Module)
                else self._member(module, name)
            )
            if isinstance(found, Found) or (isinstance(found, Module) and found.files):
                return found
        return None

    def _export(self, module: Module, name: str) -> Meaning:
        key = module, name
        if key not in self._exports and self._depth < _DEEPEST:
            self._exports[key] = None  # Modules may import each other.
            self._depth += 1
            self._exports[key] = self._look_in(module, name)
            self._depth -= 1
        return self._exports.get(key)

    def _look_in(self, module: Module, name: str) -> Meaning:
        if module.is_a_package:
            return self._in_package(module.path, name, self.catalog.own)
        if module.family == "go":
            found = self._defined_in(self.catalog.defining_among(name, module.files), name)
            return next((each for each in found if not each.symbol.owner), None)
        for file in filter(None, map(self.catalog.file, module.files)):
            own = self._own(file, name, "")
            inner = self.modules.inside(module, name) if module.family == "rust" else None
            if own and not (inner and len(own.symbol.span) == 1):  # `mod name;` is no definition.
                return own
            linked = self._linked(file.facts.links_to(name), name, file)
            if linked and linked is not FOREIGN:
                return linked
            if meaning := inner or self._starred(file, name):
                return meaning
        return None

    def _in_package(self, package: str, name: str, near: File | None) -> Found | None:
        catalog, here = self.catalog, near.name if near else ""
        # These can be looked at while the index is still being built.
        likely = [
            *catalog.listing.by_stem.get(name, ())[:_MOST_CANDIDATES],
            *catalog.in_folder(folder_of(here)),
        ]
        records = catalog.index.records
        names = {*catalog.defining_among(name, likely), *catalog.defining(name)}
        names = {
            each
            for each in names
            if each in catalog.open or each not in records or records[each].package == package
        }
        for each in self._defined_in(
            sorted(names, key=lambda each: (distance(here, each), each)), name
        ):
            if each.file.facts.package == package and not each.symbol.owner:
                return each
        return None

    def _by_full_name(self, chain: Chain, scope: Scope) -> Meaning:
        if scope.file.language.family == "c":  # A namespace is in no file of its own.
            is_qualified = "::".join(chain[-2:]) in scope.file.document.text
            return self._visible(chain[-1], scope.file) if is_qualified else None
        if not scope.file.language.has_packages or not chain[-1][:1].isupper():
            return None
        return self._in_package(".".join(chain[:-1]).removeprefix("?."), chain[-1], scope.file)

    def _extension(self, name: str, file: File) -> Found | None:
        """Kotlin's `fun String.slug()`, which is imported by name and called as a member."""
        found = self._visible(name, file) if file.language.name == "kotlin" else None
        if isinstance(found, Found) and f".{name}(" in found.text(found.symbol.head_end):
            return found
        return None

    def _member(self, holder: Meaning, name: str) -> Meaning:
        if isinstance(holder, Module):
            found = self._export(holder, name)
            if found is None and holder.family == "javascript":  # CommonJS has one export.
                default = self._export(holder, "default") if name != "default" else holder
                found = self._member(default, name) if isinstance(default, Found) else default
            return found or self.modules.inside(holder, name)
        if not isinstance(holder, Found):
            return holder
        types = [holder] if holder.symbol.role == "type" else [holder, *self._types_of(holder)]
        for type in types:
            if len(types) < _MOST_CANDIDATES and type.symbol.role == "type":
                types += [each for each in self.bases(type) if each not in types]
            if found := self._declared_in(type, name):
                return found
        return None

    def _declared_in(self, type: Found, name: str) -> Found | None:
        file, owner, language = type.file, type.symbol.name, type.file.language
        own = self._own(file, name, owner)
        if own is None and language.methods_apart:
            if language.name == "go":
                siblings = self.catalog.in_folder(folder_of(file.name))
                elsewhere = self._defined_in(self.catalog.defining_among(name, siblings), name)
            else:
                elsewhere = self.named(name, file.name, language.family)
            own = next((each for each in elsewhere if each.symbol.owner == owner), None)
        if own or type.symbol.role != "type":
            return own
        if name == "new":
            return type
        code = type.text()
        clues = clues_to(name, code, language)
        return next(self._types(clues, Scope(file, owner, code), name), None)

    def _types_of(self, found: Found) -> list[Found]:
        """What a function returns, or a variable holds."""
        symbol, language = found.symbol, found.file.language
        scope = Scope(found.file, symbol.owner)
        if symbol.role == "value":
            clues = clues_to(symbol.name, found.text(), language)
            return [*islice(self._types(clues, scope, symbol.name), 1)]
        chains = [*returned_by(symbol.name, found.text(symbol.head_end), language)]
        if not chains:
            made = re.findall(r"return (?:new )?([\w.]+)\(", found.text())
            chains = [tuple(each.split(".")) for each in made[:3]]
        return [*islice(self._types(chains, scope, symbol.name), 2)]

    def _types(self, chains: Iterable[Chain], scope: Scope, but: str = "") -> Iterator[Found]:
        """The types that these chains name, return or hold. `but` is the name in question."""
        for chain in chains:
            found = self.meaning(chain, scope) if chain != (but,) else None
            if isinstance(found, Found) and found.symbol.role == "type":
                yield found
            elif isinstance(found, Found) and self._depth < _DEEPEST:
                self._depth += _DEPTH_OF_A_TYPE
                types = self._types_of(found)
                self._depth -= _DEPTH_OF_A_TYPE
                yield from types

    def _defined_in(self, names: Iterable[str], word: str) -> Iterator[Found]:
        for file in filter(None, map(self.catalog.file, names)):
            yield from (Found(file, each) for each in file.facts.named(word))
