"""`.tacitignore`, and `.gitignore` where there is no git to read it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from tacit_ls.errors import TacitError
from tacit_ls.privacy.files import is_secret_name
from tacit_ls.text.document import split_lines
from tacit_ls.workspace.files import read_file, stamp_of

TACITIGNORE, GITIGNORE = ".tacitignore", ".gitignore"


def is_ignored(path: Path) -> bool:
    """Any `.tacitignore` above a file can make it private, and no other can undo that."""
    name = path.as_posix()
    return any(
        patterns.match_file(name[len(folder) :].lower())
        for folder, patterns in _above(name.rpartition("/")[0])
    )


def not_ignored(root: Path, names: Iterable[str]) -> Iterator[str]:
    """The same for many files below `root`, looking in each folder once."""
    top = root.as_posix().rstrip("/")
    known = {"": [*_above(top)]}

    def over(folder: str) -> list[tuple[str, GitIgnoreSpec]]:
        if folder not in known:
            known[folder] = [*over(folder.rpartition("/")[0]), *_in(f"{top}/{folder}")]
        return known[folder]

    for name in names:
        holders = over(name.rpartition("/")[0])
        if not any(each.match_file(f"{top}/{name}"[len(at) :].lower()) for at, each in holders):
            yield name


def not_private(root: Path, names: Iterable[str]) -> Iterator[str]:
    return not_ignored(root, (name for name in names if not is_secret_name(name)))


def git_ignores(roots: Sequence[Path], names: Iterable[str]) -> set[str]:
    """By the `.gitignore` files below any of these roots. The nearest that speaks decides."""

    @cache
    def rules(folder: str) -> list[GitIgnoreSpec]:
        files = (root / folder / GITIGNORE for root in roots)
        return [
            *filter(None, (git_patterns(each.parent) for each in files if not each.is_symlink()))
        ]

    def is_ignored_by_git(name: str) -> bool:
        folders = [name[: at + 1] for at in range(len(name), -1, -1) if name[at : at + 1] == "/"]
        verdicts = (
            each.check_file(name[len(folder) :]).include
            for folder in (*folders, "")
            for each in rules(folder)
        )
        return next((each for each in verdicts if each is not None), False)

    return set(filter(is_ignored_by_git, names))


def git_patterns(folder: Path) -> GitIgnoreSpec | None:
    try:
        return _compiled(split_lines(read_file(folder / GITIGNORE)[0]))
    except TacitError:
        return None


def _above(folder: str) -> Iterator[tuple[str, GitIgnoreSpec]]:
    parts = folder.split("/")
    for count in range(len(parts), 0, -1):
        yield from _in("/".join(parts[:count]))


def _in(folder: str) -> Iterator[tuple[str, GitIgnoreSpec]]:
    if stamp := stamp_of(f"{folder}/{TACITIGNORE}"):
        yield f"{folder}/", _patterns(f"{folder}/{TACITIGNORE}", stamp)


@lru_cache(maxsize=64)
def _patterns(file: str, _stamp: str) -> GitIgnoreSpec:
    """More forgiving than git about case, spaces and slashes: a missed pattern leaks a file."""
    text = read_file(Path(file))[0]
    lines = [line.strip().lower().removeprefix("./") for line in split_lines(text)]
    return _compiled(
        spelling
        for line in lines
        for spelling in dict.fromkeys((line, line.replace("\\", "/").removeprefix("./")))
    )


def _compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    usable = []
    for line in lines:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            continue
        usable.append(line)
    return GitIgnoreSpec.from_lines(usable)
