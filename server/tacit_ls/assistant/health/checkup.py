"""What `tacit doctor` finds in Tacit's own files. All of it blocks."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tacit_ls.assistant.health.finding import Finding
from tacit_ls.errors import TacitError
from tacit_ls.home import Home, why_unwritable
from tacit_ls.memory.damage import damaged_folder, is_damaged
from tacit_ls.memory.store import Store
from tacit_ls.workspace.repository import Repository


def examine_memory(home: Home, repository: Repository) -> Iterator[Finding]:
    if fault := _unwritable(home.data):
        yield Finding("problem", "Memory", f"Nothing can be recorded. {fault}")
        return
    told: list[TacitError] = []
    try:
        with closing(Store(home.store_file, told.append)) as store:
            if is_damaged(store.file):
                raise store.damaged()
            count = sum(1 for _ in store.read(repository.checkout().keys))
            store.append([], [])  # The file may be read-only in a folder that is not.
        yield Finding("ok", "Memory", f"{count} observations of this repository in {store.file}")
    except TacitError as error:
        yield Finding("problem", "Memory", error.message)
    yield from (Finding("note", "Memory", each.message) for each in told)


def examine_caches(home: Home) -> Iterator[Finding]:
    if fault := _unwritable(home.cache):
        yield Finding("problem", "Caches", f"Nothing new can be learned. {fault}")
        return
    for folder in (home.lessons_folder, home.index_folder):
        for file in filter(is_damaged, sorted(folder.glob("*.db"))):
            text = f"{file} is damaged. Tacit sets it aside and makes it again when it is needed."
            yield Finding("note", "Caches", text)
        kept = damaged_folder(folder)
        if any(kept.glob("*")):
            text = f"{kept} holds caches that were damaged and replaced. You may delete it."
            yield Finding("note", "Caches", text)


def examine_logs(home: Home) -> Finding:
    fault = _unwritable(home.logs)
    return Finding("note" if fault else "ok", "Logs", fault or str(home.logs))


def _unwritable(folder: Path) -> str | None:
    if reason := why_unwritable(folder):
        return (
            f"{folder} cannot be written: {reason}. Make room or mend its permissions, "
            "or set TACIT_HOME."
        )
    return None
