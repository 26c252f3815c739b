"""A map of the workspace: its most relied-on files, and the main names in each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.index import Index
from tacit_ls.context.index.listing import distance, folder_of, stem_of
from tacit_ls.context.test_layout import is_test_file
from tacit_ls.syntax.symbols import Symbol

_MOST_FILES = 60
_CANDIDATES = 300
_MOST_NAMES = 8
_FOLDERS_OWN = ("__init__", "index", "mod", "lib")


def repository_map(catalog: Catalog, first: Sequence[str]) -> Iterator[str]:
    """A line for each file, the weightiest first. Those `first` lead, and lift their neighbours."""
    index = catalog.index
    imports, weights = _weights(index, index.generation)

    def weight(name: str) -> float:
        steps = min((sum(distance(each, name)) for each in first[:3]), default=0)
        return weights[name] / (1 + steps)

    ranked = [*dict.fromkeys([*first, *sorted(weights, key=weight, reverse=True)])]
    for name in ranked[:_MOST_FILES]:
        file = catalog.file(name)
        if file and not index.workspace.is_private((index.workspace.root / name).as_uri()):
            named = ", ".join(f"{each.name}:{each.start + 1}" for each in _main(file, imports))
            yield f"{name}: {named}" if named else name


def _main(file: File, imports: Counter[str]) -> list[Symbol]:
    """The most imported first, then the public ones, then the longest."""
    symbols = {each.name: each for each in reversed(file.facts.symbols) if not each.owner}
    main = [each for each in symbols.values() if each.role != "value" or imports[each.name]]
    main.sort(key=lambda each: (-imports[each.name], each.name.startswith("_"), -len(each.span)))
    return main[:_MOST_NAMES]


@lru_cache(maxsize=4)
def _weights(index: Index, _generation: int) -> tuple[Counter[str], dict[str, float]]:
    """How often each name is imported, and from that how much rests on the main files.

    An import counts in equal parts for each file that it could mean.
    """
    records, by_stem = dict(index.records), index.listing.by_stem
    imports = Counter(word for each in records.values() for word in each.imported.split())
    weights = dict.fromkeys(records, 1.0)
    for word, count in imports.items():
        for names in (by_stem.get(word, ()), index.defining(word)):
            for name in weights.keys() & names:
                weights[name] += count / len(names)
    for name in weights:
        if stem_of(name) in _FOLDERS_OWN or name.endswith(".go"):
            folder = folder_of(name)
            sharers = len(index.listing.by_folder.get(folder, ())) if name.endswith(".go") else 1
            weights[name] += imports[folder.rpartition("/")[2]] / max(sharers, 1)
    main = sorted(weights, key=lambda name: (-weights[name], name))[:_CANDIDATES]
    return imports, {name: weights[name] / (10 if is_test_file(name) else 1) for name in main}
