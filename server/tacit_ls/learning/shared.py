"""`lessons.toml`: lessons that a repository offers, or that a user wants in all of theirs."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.learning.given import Given
from tacit_ls.settings.files import canonical, require_inside
from tacit_ls.text.toml import parse_toml
from tacit_ls.workspace.files import read_file, write_file

FORMAT = 1
_MOST_LESSONS = 1000
_HEADER = f"""\
# Lessons for Tacit. In a repository, each acts only for those who have approved its exact text.
format = {FORMAT}
"""


def file_in(root: Path) -> Path:
    return root / ".tacit" / "lessons.toml"


def read_shared(file: Path, root: Path | None = None) -> tuple[Given, ...]:
    """With `root`, it is that repository's."""
    if root:
        require_inside(file, root)
    try:
        status = file.stat()
    except OSError:
        return ()
    return _read(file, status.st_mtime_ns, status.st_size)


def add_shared(file: Path, lessons: Iterable[Given], root: Path | None = None) -> int:
    """Appends those that it lacks, so the file's comments stay. Returns how many."""
    import tomlkit

    known = {each.id for each in read_shared(file, root)}
    new = {each.id: each for each in lessons if each.id not in known}
    tables = [each.model_dump(mode="json", exclude_defaults=True) for each in new.values()]
    if tables:
        text = read_file(file)[0] if file.exists() else _HEADER
        added = "\n" * (1 + (not text.endswith("\n"))) + tomlkit.dumps({"lesson": tables})
        write_file(file, text + (added.replace("\n", "\r\n") if "\r\n" in text else added))
    return len(new)


def remove_shared(file: Path, id: str) -> None:
    import tomlkit

    if id in (ids := [each.id for each in read_shared(file)]):
        document = tomlkit.parse(read_file(file)[0])
        tables = document[next(name for name in document if name.lower().startswith("lesson"))]
        del tables[ids.index(id)]
        write_file(file, tomlkit.dumps(document))


@lru_cache(maxsize=16)
def _read(file: Path, _modified: int, _size: int) -> tuple[Given, ...]:
    def refuse(reason: str) -> TacitError:
        return TacitError("bad_lessons", f"{file} is not used: {reason}.")

    try:
        content = parse_toml(read_file(file)[0])
    except ValueError as error:
        raise refuse(f"it is not TOML: {error}") from None
    content = {name.lower().removesuffix("s"): value for name, value in content.items()}
    if (version := content.pop("format", FORMAT)) not in (FORMAT, str(FORMAT)):
        raise refuse(f"it is in format {version!r}, and this release reads only {FORMAT}")
    tables = content.pop("lesson", [])
    if (
        content
        or not isinstance(tables, list)
        or not all(isinstance(each, dict) for each in tables)
    ):
        raise refuse("each lesson must stand under a line `[[lesson]]`")
    if len(tables) > _MOST_LESSONS:
        raise refuse(f"it has more than {_MOST_LESSONS} lessons")
    lessons = []
    for number, table in enumerate(tables, start=1):
        try:
            lessons.append(
                Given.model_validate({canonical(name): each for name, each in table.items()})
            )
        except ValidationError as invalid:
            raise refuse(f"in lesson {number}, {explain(invalid)}") from None
    return tuple(lessons)


def explain(invalid: ValidationError) -> str:
    error = invalid.errors()[0]
    if not error["loc"]:
        return error["msg"].removeprefix("Value error, ")
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        close = get_close_matches(name, Given.model_fields, n=1, cutoff=0.4)
        return f"there is no `{name}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    return f"`{name}` is not valid ({error['msg']})"
