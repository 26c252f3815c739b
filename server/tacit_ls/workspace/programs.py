"""Finding a program, and writing a command line for this system's shell."""

import os
import re
import shlex
from pathlib import Path

IS_WINDOWS = os.name == "nt"
# Without these a program there finds no temporary folder, no home and no compiler.
WINDOWS_VARIABLES = """APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROGRAMDATA
    PROGRAMFILES PROGRAMFILES(X86) SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE
    WINDIR""".split()  # noqa: SIM905
_SCRIPTS = (".cmd", ".bat")
_RUNNABLE = (".exe", ".com", *_SCRIPTS)
# No quoting hides these from cmd.exe in every place.
_READ_BY_CMD = re.compile(r'["%!^&|<>\r\n]')


def find_program(name: str, path: str | None = None) -> str | None:
    """Never in the current folder, which may be a repository. `shutil.which` does look there."""
    needs_an_ending = IS_WINDOWS and not name.lower().endswith(_RUNNABLE)
    names = [name + each for each in _RUNNABLE] if needs_an_ending else [name]
    folders = os.get_exec_path() if path is None else path.split(os.pathsep)
    files = (Path(folder.strip('"'), each) for folder in folders for each in names)
    found = (each for each in files if each.is_absolute() and os.access(each, os.X_OK))
    return next((str(each) for each in found if each.is_file()), None)


def changed_by_cmd(program: str, arguments: list[str]) -> str | None:
    """Windows gives a script, such as `npm.cmd`, to cmd.exe, which would act on this argument."""
    is_a_script = program.lower().endswith(_SCRIPTS)
    return next((each for each in arguments if is_a_script and _READ_BY_CMD.search(each)), None)


def quoted(word: str) -> str:
    """cmd.exe knows only double quotes."""
    if not IS_WINDOWS:
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w./:-]+", word) else '"' + word.replace('"', '""') + '"'
