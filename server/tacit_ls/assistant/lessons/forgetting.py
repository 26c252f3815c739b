"""The one deletion. It also clears all that was derived from what it deletes. All of it blocks."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.lesson import Lesson
from tacit_ls.learning.team_copy import TeamCopy, remote_of
from tacit_ls.memory.damage import damaged_folder
from tacit_ls.memory.index import wipe
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.workspace.repository import Repository

Choice = Callable[[Observation], bool]


@dataclass(frozen=True)
class Selection:
    """All of these at once. With none, it is the whole repository."""

    text: str | None = None
    path: str | None = None
    before: date | None = None

    def __call__(self, seen: Observation) -> bool:
        path = (self.path or "").strip("/")
        return (
            (not self.text or _quotes(seen, self.text))
            and (not path or _is_about(seen, path))
            and (not self.before or seen.time.astimezone().date() < self.before)
        )


def behind(lesson: Lesson) -> Choice:
    """Its evidence, what was decided about it, what it wrote, and whatever quotes a note."""
    quotes = Selection(lesson.text) if lesson.kind == "note" and len(lesson.text) >= 12 else None

    def is_chosen(seen: Observation) -> bool:
        is_its_work = lesson.kind == "rewrite" and lesson.id in seen.listed("lessons")
        is_evidence = not {seen.id, _chain_of(seen)}.isdisjoint(lesson.sources)
        return (
            is_evidence
            or is_its_work
            or seen.detail("lesson") == lesson.id
            or bool(quotes and quotes(seen))
        )

    return is_chosen


def choose(observations: Callable[[], Iterable[Observation]], choice: Choice) -> list[str]:
    """Their ids, with all others of the same Suggestions, which hold the same code."""
    chains = chains_of(observations(), choice)
    return [each.id for each in observations() if _chain_of(each) in chains]


def chains_of(observations: Iterable[Observation], choice: Choice) -> set[str]:
    return {_chain_of(each) for each in observations if choice(each)}


def forget(home: Home, store: Store, repository: Repository, choice: Choice) -> int:
    keys = repository.checkout().keys
    ids = choose(lambda: store.read(keys), choice)
    for copy in TeamCopy.every(home, remote_of(repository) or ""):
        copy.forget_later(ids)
    store.delete(ids)
    # Before the scrubbing, which needs room on the disk and may fail.
    for folder in (home.backups_folder, home.runs_folder):
        shutil.rmtree(folder, ignore_errors=True)
    _clear_logged_prompts(home)
    try:
        if id := store.identify(keys):
            wipe(home.lessons_folder, id)
        shutil.rmtree(damaged_folder(home.lessons_folder), ignore_errors=True)
        store.scrub()
    except TacitError as error:
        message = f"They are deleted, but traces stay until you run this again. {error.message}"
        raise TacitError(error.code, message) from error
    return len(ids)


def _quotes(seen: Observation, text: str) -> bool:
    return any(text.casefold() in each.casefold() for each in _texts(seen.model_dump()))


def _is_about(seen: Observation, path: str) -> bool:
    """A task is about no one file, and its steps quote many."""
    if seen.path and f"{seen.path}/".startswith(f"{path}/"):
        return True
    is_a_step = seen.detail("task") and not seen.suggestion
    return bool(is_a_step) and any(path in each for each in _texts(seen.model_dump()))


def _chain_of(seen: Observation) -> str:
    return seen.detail("first") or seen.suggestion or seen.detail("task") or seen.id


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _clear_logged_prompts(home: Home) -> None:
    """`log_prompts` writes them. In place, because editors have their logs open."""
    marker = f"{json.dumps('prompt')}: ".encode()
    for file in home.logs.glob("*.jsonl*"):
        if marker in (content := file.read_bytes()):
            file.write_bytes(
                b"".join(line for line in content.splitlines(keepends=True) if marker not in line)
            )
