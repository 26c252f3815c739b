"""What a public suite is, and where its files are."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from tacit_ls.home import Home
from tacit_ls.settings.schema import Settings
from tacit_ls.training.evaluation.case import Case


@dataclass(frozen=True)
class Setup:
    settings: Settings
    home: Home
    language: str | None = None


@dataclass(frozen=True)
class Suite:
    folders: tuple[str, ...]
    """What its folder is usually called. The suite goes by these names too."""
    patterns: tuple[str, ...]
    """Of its files' names in lower case and without `.gz`, in the order of their cases."""
    load: Callable[[Sequence[Path], Setup], list[Case]]
    has_languages: bool = False
    is_completion: bool = False

    def files_under(self, folder: Path) -> list[Path]:
        """In `folder` itself, or in the set's own folder there."""
        inner = [each for each in _listed(folder) if each.name.lower() in self.folders]
        for place in (each / below for each in (folder, *inner) for below in ("", "data")):
            names = {each.name.lower().removesuffix(".gz"): each for each in data_files(place)}
            found = [names[name] for each in self.patterns for name in names if fnmatch(name, each)]
            if found:
                return list(dict.fromkeys(found))
        return []


def data_files(folder: Path) -> list[Path]:
    return [
        each
        for each in _listed(folder)
        if each.name.lower().removesuffix(".gz").endswith((".json", ".jsonl")) and each.is_file()
    ]


def _listed(folder: Path) -> list[Path]:
    with suppress(OSError):
        return sorted(folder.iterdir())
    return []
