"""Finding the files that an import names, by each language's own rules."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.listing import distance, folder_of, folders_above, stem_of
from tacit_ls.context.names.manifests import Manifests, joined

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")


@dataclass(frozen=True)
class Module:
    family: str
    path: str
    """A file without its extension, a folder, or in Java and its like a package's name."""
    files: tuple[str, ...] = ()
    is_a_package: bool = False
    """One that has no list of files, since each says that it is in it."""


class Modules:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._manifests = catalog, Manifests(catalog)
        self._found: dict[tuple[str, str], Module | None] = {}

    def find(self, module: str, importer: File) -> Module | None:
        """None for what is not in the workspace, such as a library."""
        finders: dict[str, Callable[[str, str], Module | None]] = {
            "python": self._python,
            "javascript": self._javascript,
            "go": self._go,
            "rust": self._rust,
        }
        family, key = importer.language.family, (module, importer.name)
        if importer.language.has_packages and not module.endswith(".php"):
            return Module(family, module, is_a_package=True)
        if key not in self._found:
            self._found[key] = finders.get(family, self._included)(module, importer.name)
        return self._found[key]

    def inside(self, module: Module, name: str) -> Module | None:
        if module.family == "python":
            return self._python_at(joined(module.path, name))
        if module.family == "rust":
            return self._rust_at(
                folder_of(module.path) if name == "super" else joined(module.path, name)
            )
        return None

    def _first(self, family: str, path: str, names: Iterable[str]) -> Module | None:
        name = next((each for each in names if self._catalog.exists(each)), None)
        return Module(family, path, (name,)) if name else None

    def _python(self, module: str, importer: str) -> Module | None:
        path = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(path):
            return self._python_at(joined(folder_of(importer), "../" * (dots - 1) + path))
        top, _, below = path.partition("/")
        exists, listing = self._catalog.exists, self._catalog.listing
        above = [
            each for each in folders_above(importer) if not (each and exists(f"{each}/__init__.py"))
        ]
        roots = [joined(folder, end) for folder in above for end in ("", "src", "lib")]
        if top not in sys.stdlib_module_names:
            # Another of the repository's packages, which is installed in place.
            files = [
                *listing.by_stem.get(top, ()),
                *(each for each in listing.by_folder if f"/{each}".endswith(f"/{top}")),
            ]
            nearest = sorted(files, key=lambda each: distance(importer, each))
            roots += [
                each for each in map(folder_of, nearest) if not exists(joined(each, "__init__.py"))
            ]
            roots.append(folder_of(importer))
        found = [each for root in roots if (each := self._python_at(joined(root, path)))]
        if not found and top == self._catalog.index.workspace.root.name:
            return self._python_at(below)
        return next((each for each in found if each.files), next(iter(found), None))

    def _python_at(self, path: str) -> Module | None:
        names = (joined(path, "__init__.py"), f"{path}.py", f"{path}.pyi")
        is_a_folder = (
            f"{self._catalog.index.workspace.root}/{path}" in self._catalog.listing.landmarks
        )
        return self._first("python", path, names) or (
            Module("python", path) if is_a_folder else None
        )

    def _javascript(self, module: str, importer: str) -> Module | None:
        def places() -> Iterable[str]:
            if module.startswith("."):
                yield joined(folder_of(importer), module)
                return
            yield from self._manifests.aliased(module, importer)
            for folder, rest in self._manifests.within("package.json", module):
                ends = [rest] if rest else ["", module.rpartition("/")[2], "main"]
                yield from (
                    joined(joined(folder, top), end) for top in ("src", "", "lib") for end in ends
                )
            if re.match(r"[@~#]/|src/", module):
                rest = module.partition("/")[2]
                yield from (joined(each, f"src/{rest}") for each in folders_above(importer))

        for place in places():
            # TypeScript imports `./a.ts` as `./a.js`.
            bare = re.sub(r"\.[cm]?jsx?$", "", place)
            stems = (bare, joined(place, "index"))
            names = [place, *(stem + each for stem in stems for each in _SCRIPTS)]
            if found := self._first("javascript", bare, names):
                return found
        return None

    def _go(self, module: str, _: str) -> Module | None:
        folders = [joined(*each) for each in self._manifests.within("go.mod", module)]
        folders.append(f"vendor/{module}")
        if not any(each.endswith("go.mod") for each in self._catalog.listing.manifests):
            parts = module.split("/")
            folders += ["/".join(parts[at:]) for at in range(1, len(parts))]
        for folder in folders:
            files = [each for each in self._catalog.in_folder(folder) if each.endswith(".go")]
            if files := [each for each in files if not each.endswith("_test.go")]:
                return Module("go", folder, tuple(files))
        return None

    def _rust(self, module: str, importer: str) -> Module | None:
        first, *rest = module.split("::")
        is_a_root = stem_of(importer) in ("mod", "lib", "main")
        own = folder_of(importer) if is_a_root else importer.removesuffix(".rs")
        found: Module | None = Module("rust", own, (importer,))
        if first == "crate":
            roots = (each for each in folders_above(importer) if self._is_a_crate(each))
            found = self._rust_at(next(roots, own))
        elif first != "self" and found:
            crates = (
                joined(each, "src") for each, _ in self._manifests.within("Cargo.toml", first)
            )
            others = (self._rust_at(each) for each in (*crates, joined(folder_of(importer), first)))
            found = self.inside(found, first) or next(filter(None, others), None)
        for name in rest:
            found = found and self.inside(found, name)
        return found

    def _is_a_crate(self, folder: str) -> bool:
        return any(self._catalog.exists(joined(folder, each)) for each in ("lib.rs", "main.rs"))

    def _rust_at(self, path: str) -> Module | None:
        names = (f"{path}.rs", *(joined(path, f"{each}.rs") for each in ("mod", "lib", "main")))
        return self._first("rust", path, names)

    def _included(self, path: str, importer: str) -> Module | None:
        """C's `#include`, Ruby's `require` and the like, whose search path we do not know."""
        if importer.endswith(".rb") and not path.endswith(".rb"):
            path += ".rb"
        ending = "/" + re.sub(r"^(?:\.\.?/)+", "", path)
        named = self._catalog.listing.by_stem.get(stem_of(path), ())
        others = (each for each in named if f"/{each}".endswith(ending))
        nearest = sorted(others, key=lambda each: distance(importer, each))
        return self._first("included", path, [joined(folder_of(importer), path), *nearest])
