"""Taking what a command wrote onto the Stage. This blocks."""

from collections.abc import Iterator
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.workspace.files import read_file
from tacit_ls.workspace.sandbox.scratch import Scratch
from tacit_ls.workspace.stage import Stage


def harvest(stage: Stage, scratch: Scratch, before: Stage, started: float) -> Iterator[str]:
    """Yields why each file was left out. `before` is the Stage as the command was shown it."""
    found = scratch.difference()
    removed = {name for each in found.removed for name in _below(before, each)}
    removed = {name for name in removed if not (scratch.folder / name).is_file()}
    ignored = stage.workspace.ignored(found.written, scratch.folder)
    for name in sorted({*found.written} - (ignored - before.touched.keys()) | removed):
        try:
            _require_untouched(stage, before, name, started)
            if name in removed:
                stage.delete(name)
            else:
                _take(stage, name, scratch.folder / name)
        except TacitError as error:
            yield error.message.replace(f"{scratch.folder}/", "").partition(". ")[0].rstrip(".")


def _below(stage: Stage, name: str) -> list[str]:
    if not stage.exists(name):
        return stage.files(name)
    is_the_projects = name in stage.touched or not stage.workspace.ignored([name])
    return [name] if is_the_projects else []


def _take(stage: Stage, name: str, path: Path) -> None:
    if path.is_symlink():
        raise TacitError("not_text", f"{name} is a link")
    text = read_file(path)[0]
    if not stage.exists(name) or text != stage.peek(name):
        stage.write(name, text)


def _require_untouched(stage: Stage, before: Stage, name: str, started: float) -> None:
    if stage.name(name) != name:
        raise TacitError("bad_path", f"{name} is a link")
    if stage.touched.get(name) != before.touched.get(name):
        raise TacitError("conflict", f"{name} was edited while the command ran")
    own = stage.workspace.root / name
    if name in stage.touched:
        return
    if seen := before.unsaved().get(name):
        stage.saw(name, seen)
    elif own.is_file() and own.stat().st_mtime > started:
        raise TacitError("conflict", f"{name} was saved while the command ran")
