"""On Windows and macOS one file has many names, and some names are no file's."""

import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePath, PureWindowsPath

_DEVICES = r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\..*)?"
# A colon names a hidden stream of a file, and a last dot or space is dropped.
_NOT_FOR_WINDOWS = re.compile(rf'{_DEVICES}|.*[<>:"|?*].*|.*[. ]', re.IGNORECASE)


def is_possible(path: PurePath) -> bool:
    """Whether writing there would make a file of that very name."""
    if not isinstance(path, PureWindowsPath):
        return True
    parts = [each for each in path.parts if each not in (path.anchor, "..")]
    return not any(map(_NOT_FOR_WINDOWS.fullmatch, parts))


def is_on_another_drive(path: PurePath, *roots: PurePath) -> bool:
    r"""Merely looking for `\\host\share\file` makes Windows log in to that host."""
    return all(path.drive.lower() != each.drive.lower() for each in roots)


def ignores_case(folder: Path) -> bool:
    """Asked of the disk: a Mac's may be formatted either way, and Linux can mount a Windows one."""
    for each in (folder, *folder.parents):
        if each.name != each.name.swapcase():
            with suppress(OSError):
                return each.samefile(each.with_name(each.name.swapcase()))
            break
    return False


def as_spelled(root: Path, name: str, new: Iterable[str]) -> str:
    """Where case is ignored: the name as the disk has it, or as one of the `new` names does."""
    others, parts = [each.split("/") for each in new], list[str]()
    for part in name.split("/"):
        depth = len(parts)
        known = [each[depth] for each in others if len(each) > depth and each[:depth] == parts]
        with suppress(OSError):
            known += os.listdir(root.joinpath(*parts))  # noqa: PTH208
        alike = (each for each in known if folded(each) == folded(part))
        parts.append(part if part in known else next(alike, part))
    return "/".join(parts)


def folded(name: str) -> str:
    """For comparing. macOS spells an accent as a letter and a mark, and a keyboard as one."""
    return unicodedata.normalize("NFC", name).casefold()
