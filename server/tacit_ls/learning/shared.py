"""`lessons.toml`: lessons that a repository offers, or that a user wants in all of theirs."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from tacit_ls.errors import TacitError, reworded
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
    """Adds those that it lacks, and keeps the file's comments. Returns how many."""
    known = {each.id for each in read_shared(file, root)}
    new = {each.id: each for each in lessons if each.id not in known}
    if new:
        text = read_file(file)[0] if file.exists() else _HEADER
        tables = [each.model_dump(mode="json", exclude_defaults=True) for each in new.values()]
        write_file(file, _with_tables(text, tables))
    return len(new)


def remove_shared(file: Path, id: str) -> None:
    import tomlkit

    if all(each.id != id for each in read_shared(file)):
        return
    document = tomlkit.parse(read_file(file)[0])
    for tables in [document[name] for name in document if _is_for_lessons(name)]:
        for at, table in reversed([*enumerate(tables.unwrap())]):
            if _given(table).id == id:
                del tables[at]
    write_file(file, tomlkit.dumps(document))


def _with_tables(text: str, tables: list[dict[str, Any]]) -> str:
    import tomlkit

    added = ("\n" if text.endswith("\n") else "\n\n") + tomlkit.dumps({"lesson": tables})
    appended = text + (added.replace("\n", "\r\n") if "\r\n" in text else added)
    try:
        parse_toml(appended)
    except ValueError:  # No `[[lesson]]` may follow `lesson = [...]`.
        document = tomlkit.parse(text)
        document["lesson"].extend(tables)
        return tomlkit.dumps(document)
    return appended


def _is_for_lessons(name: str) -> bool:
    return name.lower() in ("lesson", "lessons")


def _are_tables(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _given(table: dict[str, Any]) -> Given:
    return Given.model_validate({canonical(name): each for name, each in table.items()})


@lru_cache(maxsize=16)
def _read(file: Path, _modified: int, _size: int) -> tuple[Given, ...]:
    def refuse(reason: str) -> TacitError:
        return TacitError("bad_lessons", f"{file} is not used: {reason}.")

    try:
        content = parse_toml(read_file(file)[0])
    except ValueError as error:
        raise refuse(f"it is not TOML: {error}") from None
    tables = []
    for name, value in content.items():
        if name.lower() == "format":
            if value not in (FORMAT, str(FORMAT)):
                raise refuse(f"it is in format {value!r}, and this release reads only {FORMAT}")
        elif _is_for_lessons(name) and _are_tables(value):
            tables += value
        else:
            raise refuse("each lesson must stand under a line `[[lesson]]`")
    if len(tables) > _MOST_LESSONS:
        raise refuse(f"it has more than {_MOST_LESSONS} lessons")
    lessons = []
    for number, table in enumerate(tables, start=1):
        try:
            lessons.append(_given(table))
        except ValidationError as invalid:
            raise refuse(f"in lesson {number}, {explain(invalid)}") from None
    return tuple(lessons)


def explain(invalid: ValidationError) -> str:
    error = invalid.errors()[0]
    if not error["loc"]:
        return reworded(error["msg"])
    name = str(error["loc"][0])
    if error["type"] == "extra_forbidden":
        close = get_close_matches(name, Given.model_fields, n=1, cutoff=0.4)
        return f"there is no `{name}`" + (f" (did you mean `{close[0]}`?)" if close else "")
    return f"`{name}` is not valid ({reworded(error['msg'])})"
