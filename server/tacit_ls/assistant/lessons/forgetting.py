"""The one deletion. It also clears all that was derived from what it deletes. All of it blocks."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from filelock import FileLock

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_file, write_private
from tacit_ls.learning.lesson import Lesson
from tacit_ls.learning.team_copy import TeamCopy, remote_of
from tacit_ls.memory.damage import damaged_folder
from tacit_ls.memory.index import wipe
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.pruning import Unreadable, files_in, prune, read_backup, visibly_holds
from tacit_ls.memory.store import Store
from tacit_ls.privacy.nested import texts_within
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


@dataclass(frozen=True)
class Loss:
    """What one forgetting takes."""

    stored: frozenset[str]
    """The ids of Observations in the store."""
    only_in_backups: frozenset[str]
    backups: tuple[Path, ...]
    """The sound ones, which stay."""
    files: tuple[Path, ...]
    """Those in `backups/` that go whole, because nothing can be taken out of them."""

    @property
    def ids(self) -> frozenset[str]:
        return self.stored | self.only_in_backups

    def about_files(self, verb: str) -> list[str]:
        return [
            f"{verb} {file}, which is no sound backup and may hold what is forgotten."
            for file in self.files
        ]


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


def _choose(observations: Callable[[], Iterable[Observation]], choice: Choice) -> list[str]:
    """Their ids, with all others of the same Suggestions, which hold the same code."""
    chains = chains_of(observations(), choice)
    return [each.id for each in observations() if _chain_of(each) in chains]


def chains_of(observations: Iterable[Observation], choice: Choice) -> set[str]:
    return {_chain_of(each) for each in observations if choice(each)}


def find_loss(home: Home, store: Store, keys: Sequence[str], choice: Choice) -> Loss:
    """It changes nothing. A backup may hold Observations that the store no longer has."""
    chains = chains_of(store.read(keys), choice)
    stored = frozenset(each.id for each in store.read(keys) if _chain_of(each) in chains)

    def is_chosen(seen: Observation) -> bool:
        return _chain_of(seen) in chains or choice(seen)

    backed_up, sound, unreadable = set[str](), [], []
    for file in files_in(home.backups_folder):
        try:
            backed_up.update(_choose(partial(read_backup, file, keys), is_chosen))
            sound.append(file)
        except Unreadable:
            unreadable.append(file)
    if not stored and not backed_up:
        text = choice.text if isinstance(choice, Selection) else None
        unreadable = [each for each in unreadable if text and visibly_holds(each, text)]
    return Loss(stored, frozenset(backed_up - stored), tuple(sound), tuple(unreadable))


def forget(home: Home, store: Store, repository: Repository, choice: Choice) -> Loss:
    lock = home.forgetting_file.with_suffix(".lock")
    try:
        make_private_file(lock)
        # Or of two that copy the same backup, the later would bring back what the other took out.
        with FileLock(lock, mode=0o600):
            return _forget(home, store, repository, choice)
    except OSError as error:
        message = f"{_cannot_write(home.data, error)} Then run this again."
        raise TacitError("store_unavailable", message) from error


def _forget(home: Home, store: Store, repository: Repository, choice: Choice) -> Loss:
    keys = repository.checkout().keys
    loss = find_loss(home, store, keys, choice)
    owed = loss.ids | _unfinished(home)
    if loss.ids:
        write_private(home.forgetting_file, json.dumps(sorted(owed)))
    for copy in TeamCopy.every(home, remote_of(repository) or ""):
        copy.forget_later(sorted(loss.ids))
    store.delete(sorted(loss.stored))
    # Before the scrubbing, which needs room on the disk and may fail.
    for file in loss.files:
        file.unlink(missing_ok=True)
    if loss.ids:
        shutil.rmtree(home.runs_folder, ignore_errors=True)
    _clear_logged_prompts(home)
    try:
        if id := store.identify(keys):
            wipe(home.lessons_folder, id)
        shutil.rmtree(damaged_folder(home.lessons_folder), ignore_errors=True)
        store.scrub()
        if owed:
            _prune_all(loss.backups, owed)
    except TacitError as error:
        message = "They are deleted, but traces stay until you run this again, or any other forget."
        said = [message, error.message, *loss.about_files("Deleted")]
        raise TacitError(error.code, " ".join(said)) from error
    home.forgetting_file.unlink(missing_ok=True)
    return loss


def _unfinished(home: Home) -> frozenset[str]:
    """Kept by id, because a lesson that is gone from the store cannot be chosen again."""
    with suppress(FileNotFoundError, ValueError):
        return frozenset(json.loads(home.forgetting_file.read_bytes()))
    return frozenset()


def _prune_all(backups: Iterable[Path], ids: frozenset[str]) -> None:
    """Even one without those rows, since its free pages may hold them."""
    for file in backups:
        try:
            prune(file, ids)
        except (OSError, sqlite3.Error) as error:
            raise TacitError("bad_backup", _cannot_write(file, error)) from error


def _cannot_write(path: Path, error: Exception) -> str:
    reason = getattr(error, "strerror", None) or error
    return f"{path} cannot be written: {reason}. Check the folder and the disk's room."


def _quotes(seen: Observation, text: str) -> bool:
    return any(text.casefold() in each.casefold() for each in texts_within(seen.model_dump()))


def _is_about(seen: Observation, path: str) -> bool:
    """A task is about no one file, and its steps quote many."""
    if seen.path and f"{seen.path}/".startswith(f"{path}/"):
        return True
    is_a_step = seen.detail("task") and not seen.suggestion
    return bool(is_a_step) and any(path in each for each in texts_within(seen.model_dump()))


def _chain_of(seen: Observation) -> str:
    return seen.detail("first") or seen.suggestion or seen.detail("task") or seen.id


def _clear_logged_prompts(home: Home) -> None:
    """`log_prompts` writes them. In place, because editors have their logs open."""
    marker = f"{json.dumps('prompt')}: ".encode()
    for file in home.logs.glob("*.jsonl*"):
        if marker in (content := file.read_bytes()):
            file.write_bytes(
                b"".join(line for line in content.splitlines(keepends=True) if marker not in line)
            )
