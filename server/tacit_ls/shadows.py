"""Keeping a repository's `git` or `typer.py` from being taken for the real one."""

import os
import sys
from pathlib import Path


def ignore_the_working_folder() -> None:
    """A relative or empty entry in PATH or PYTHONPATH leads into it, and `python -m` adds it."""
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # Windows looks there first.
    _take_relative("PATH")
    ours = os.path.realpath(Path(__file__).parents[1])
    relative = {*map(os.path.realpath, _take_relative("PYTHONPATH"))}
    if ours in relative:  # Our own children must still find us.
        rest = os.environ.get("PYTHONPATH")
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (ours, rest)))
    needed = {ours, os.path.realpath(Path(os.__file__).parent)}
    unwanted = {os.path.realpath(os.curdir), *relative} - needed
    sys.path[:] = [each for each in sys.path if os.path.realpath(each) not in unwanted]


def _take_relative(variable: str) -> list[str]:
    """With none left it is unset, since an empty one means the working folder again."""
    entries = os.environ.pop(variable).split(os.pathsep) if variable in os.environ else []
    if kept := [each for each in entries if Path(each.strip('"')).is_absolute()]:
        os.environ[variable] = os.pathsep.join(kept)
    return [each for each in entries if each not in kept]
