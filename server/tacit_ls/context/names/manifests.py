"""What `tsconfig.json`, `package.json`, `go.mod` and `Cargo.toml` say of where modules are."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.index.listing import folder_of, folders_above

_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/|,(?=\s*[\]}])')
_NAMES = {
    "package.json": re.compile(r'"name"\s*:\s*"([^"]+)"'),
    "go.mod": re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE),
    "Cargo.toml": re.compile(r'^\s*name\s*=\s*"([^"]+)"', re.MULTILINE),
}
_MOST_EXTENDS = 4


class Manifests:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def within(self, manifest: str, module: str) -> Iterator[tuple[str, str]]:
        """The folder of each package that a module's name starts with, and the rest of it."""
        for kind, name, folder in self._packages:
            if kind == manifest and f"{module}/".startswith(f"{name}/"):
                yield folder, module[len(name) + 1 :]

    def aliased(self, module: str, importer: str) -> Iterator[str]:
        """Where the `paths` and `baseUrl` of the nearest configurations lead."""
        for folder in folders_above(importer):
            for name in ("tsconfig.json", "tsconfig.app.json", "jsconfig.json"):
                yield from self._by_configuration(module, joined(folder, name))

    @cached_property
    def _packages(self) -> list[tuple[str, str, str]]:
        found = []
        for file in self._catalog.listing.manifests:
            kind = file.rpartition("/")[2]
            if name := _NAMES[kind].search(self._catalog.document(file).text):
                own = name[1].replace("-", "_") if kind == "Cargo.toml" else name[1]
                found.append((kind, own, folder_of(file)))
        return sorted(found, key=lambda each: -len(each[1]))

    def _by_configuration(self, module: str, file: str) -> Iterator[str]:
        for _ in range(_MOST_EXTENDS):
            settings = _settings(self._catalog.document(file).text)
            options = _table(settings.get("compilerOptions"))
            base = joined(folder_of(file), str(options.get("baseUrl", "")))
            for pattern, targets in _table(options.get("paths")).items():
                found = re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), module)
                if found and isinstance(targets, list):
                    starred = "".join(found.groups())
                    yield from (joined(base, str(each).replace("*", starred)) for each in targets)
            if "baseUrl" in options:
                yield joined(base, module)
            if not isinstance(parent := settings.get("extends"), str):
                return
            file = joined(folder_of(file), parent.removesuffix(".json") + ".json")


def joined(folder: str, path: str) -> str:
    name = posixpath.normpath(posixpath.join(folder, path))
    return "" if name == "." else name


@lru_cache(maxsize=32)
def _settings(text: str) -> dict[str, Any]:
    try:
        for _ in range(2):  # A last comma may be in front of a comment.
            text = _NOT_JSON.sub(lambda found: found[1] or "", text)
        return _table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
