"""`.tacitignore`, and `.gitignore` where there is no git to read it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from tacit_ls.errors import TacitError
from tacit_ls.privacy.files import is_secret_name
from tacit_ls.text.document import split_lines
from tacit_ls.text.encoding import NOT_TEXT
from tacit_ls.workspace.files import read_file, stamp_of
from tacit_ls.workspace.spelling import folded

TACITIGNORE, GITIGNORE = ".tacitignore", ".gitignore"
# Notepad adds `.txt` unasked. Listing each folder would be too slow for a keystroke.
_MISNAMED = (f"{TACITIGNORE}.txt", ".TacitIgnore", ".Tacitignore")


@dataclass(frozen=True)
class _IgnoreFile:
    folder: str
    """With a last slash."""
    patterns: GitIgnoreSpec

    def hides(self, full_name: str) -> bool:
        return self.patterns.match_file(folded(full_name[len(self.folder) :]))


def is_ignored(path: Path) -> bool:
    """Any `.tacitignore` above a file can make it private, and no other can undo that."""
    name = path.as_posix()
    return any(each.hides(name) for each in _above(name.rpartition("/")[0]))


def not_ignored(root: Path, names: Iterable[str]) -> Iterator[str]:
    """The same for many files below `root`, looking in each folder once."""
    top = root.as_posix().rstrip("/")
    known = {"": [*_above(top)]}

    def over(folder: str) -> list[_IgnoreFile]:
        if folder not in known:
            known[folder] = [*over(folder.rpartition("/")[0]), *_in(f"{top}/{folder}")]
        return known[folder]

    for name in names:
        if not any(each.hides(f"{top}/{name}") for each in over(name.rpartition("/")[0])):
            yield name


def not_private(root: Path, names: Iterable[str]) -> Iterator[str]:
    return not_ignored(root, (name for name in names if not is_secret_name(name)))


def git_ignores(roots: Sequence[Path], names: Iterable[str]) -> set[str]:
    return set(filter(git_rules(roots), names))


def git_rules(roots: Sequence[Path]) -> Callable[[str], bool]:
    """By the `.gitignore` files below any of these roots. The nearest that speaks decides."""

    @cache
    def rules(folder: str) -> list[GitIgnoreSpec]:
        return [*filter(None, (_git_patterns(root / folder) for root in roots))]

    def is_ignored_by_git(name: str) -> bool:
        folders = [name[: at + 1] for at in range(len(name) - 2, -1, -1) if name[at] == "/"]
        verdicts = (
            each.check_file(name[len(folder) :]).include
            for folder in (*folders, "")
            for each in rules(folder)
        )
        return next((each for each in verdicts if each is not None), False)

    return is_ignored_by_git


def _git_patterns(folder: Path) -> GitIgnoreSpec | None:
    if (folder / GITIGNORE).is_symlink():  # Nor does git follow one.
        return None
    try:
        return _compiled(split_lines(read_file(folder / GITIGNORE)[0]))
    except TacitError:
        return None


def _above(folder: str) -> Iterator[_IgnoreFile]:
    parts = folder.split("/")
    top = 4 if os.name == "nt" and folder.startswith("//") else 1  # A share has no folder above it.
    for count in range(len(parts), top - 1, -1):
        yield from _in("/".join(parts[:count]))


def _in(folder: str) -> Iterator[_IgnoreFile]:
    usual = f"{folder}/{TACITIGNORE}"
    files = [usual] if os.path.lexists(usual) else []  # A broken link counts, as unreadable.
    files += [f"{folder}/{name}" for name in _MISNAMED if os.access(f"{folder}/{name}", os.F_OK)]
    for file in files:
        yield _IgnoreFile(f"{folder}/", _patterns(Path(file), stamp_of(file)))


@lru_cache(maxsize=64)
def _patterns(file: Path, _stamp: str | None) -> GitIgnoreSpec:
    """A missed pattern leaks a file, so a line hides all that it may have been meant to."""
    lines = (folded(each).strip().strip("\ufeff\u200b") for each in split_lines(_text_of(file)))
    folder = folded(file.parent.as_posix())
    return _compiled(each for line in lines for each in dict.fromkeys(_readings(line, folder)))


def _text_of(file: Path) -> str:
    try:
        text, encoding = read_file(file)
        # UTF-8 that is appended to UTF-16 reads as Chinese, in which its line ends are lost.
        if encoding.encode(text).count(b"\n") != text.count("\n"):
            raise TacitError("not_text", "")
    except TacitError as error:
        cause = f"{file}: {NOT_TEXT}." if error.code == "not_text" else error.message
        message = f"{cause} Until it can be read, no file in its folder is shown to a model."
        raise TacitError("unreadable", message) from None
    if encoding.name.startswith("utf"):
        return text
    # A code page is only a guess, so there an accent also stands for any letter.
    return "\n".join(
        each if "!" in each else f"{each}\n{re.sub('[^ -~]', '?', each.strip())}"
        for each in split_lines(text)
    )


def _readings(line: str, folder: str) -> Iterator[str]:
    """Each pattern that a line in `folder`'s file may have been meant as."""
    if line.startswith(("#", "!")):  # What makes a file public again is not read more widely.
        yield line.replace("\\", "/")
        return
    yield line
    bare = re.sub(r"\s#.*", "", line).strip()
    braces = re.fullmatch(r"([^{]*)\{([^}]*)\}(.*)", bare)
    choices = (
        [braces[1] + each.strip() + braces[3] for each in braces[2].split(",")] if braces else []
    )
    for part in (line, bare, *(choices or re.split(r"[,;]", bare))):
        path = re.sub(r"[\\/]+", "/", part.strip().strip("\"'")).removeprefix("./")
        for each in (path, path.removeprefix(folder) if path.startswith(f"{folder}/") else path):
            if not each.startswith("!"):
                yield from (each, each.replace("[", "\\["))  # As in `pages/[id].tsx`.


def _compiled(lines: Iterable[str]) -> GitIgnoreSpec:
    usable = []
    for line in lines:
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            continue
        usable.append(line)
    return GitIgnoreSpec.from_lines(usable)
