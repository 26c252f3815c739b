"""What a command gets of the user's machine: its programs, and an environment with no secrets."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from tacit_ls.workspace.programs import IS_WINDOWS, WINDOWS_VARIABLES

# Never a folder that also holds a login: `.cargo`, `.m2` and `.gradle` do.
_IN_THE_HOME_FOLDER = """
    .asdf .bun/bin .cargo/bin .cargo/git .cargo/registry .deno/bin .dotnet .gradle/caches
    .gradle/wrapper .local/bin .local/lib .local/pipx .local/share/fnm .local/share/gem
    .local/share/mise .local/share/pipx .local/share/pnpm .local/share/uv/python
    .local/share/uv/tools .local/share/virtualenvs .cache/pypoetry/virtualenvs .m2/repository
    .m2/wrapper .nuget/packages .nvm .pyenv .rbenv .rustup .rvm .sdkman .tool-versions .volta
    go/bin go/pkg/mod
""".split()  # noqa: SIM905
_HOMES = """CONDA_PREFIX DOTNET_ROOT GOROOT JAVA_HOME NVM_DIR PYENV_ROOT RBENV_ROOT RUSTUP_HOME
    VIRTUAL_ENV""".split()  # noqa: SIM905
_HARMLESS = """CARGO_HOME GOPATH LANG LANGUAGE LC_ALL LC_CTYPE LOGNAME PYENV_VERSION TZ
    USER""".split()  # noqa: SIM905
_QUIET = {
    "CI": "true",  # Test runners would otherwise wait for changes.
    "NO_COLOR": "1",
    "PAGER": "cat",
    "TERM": "dumb",
    # A cached module goes by its source's size and second, which two quick edits can share.
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",
}
_THE_PROJECTS = (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts", "node_modules/.bin")
_A_PROGRAM = re.compile(r"""(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*["']?(/[^\s"';&|]+)""")


def environment(root: Path, passed: Iterable[str]) -> dict[str, str]:
    """Only what is named here or by the user: no list of secrets' names could be complete."""
    kept = {name: os.environ[name] for name in (*_HOMES, *_HARMLESS, *passed) if name in os.environ}
    if IS_WINDOWS:
        kept |= {name: os.environ[name] for name in WINDOWS_VARIABLES if name in os.environ}
        kept |= {"PYTHONIOENCODING": "utf-8"}
    own = [str(root / each) for each in _THE_PROJECTS if (root / each).is_dir()]
    return _QUIET | {"PATH": os.pathsep.join([*own, *os.get_exec_path()])} | kept


def toolchains(root: Path, command: str) -> list[Path]:
    """Folders of programs and libraries, to be shown read-only."""
    named = [Path(each) for each in _A_PROGRAM.findall(command)]
    folders = [
        *(Path(each) for each in os.get_exec_path()),
        *(each.parent for each in named if each.parent.name == "bin" and os.access(each, os.X_OK)),
    ]
    pythons = (each / "python" for each in (*folders, *(root / name for name in _THE_PROJECTS)))
    home = Path.home()
    found = [
        *(home / each for each in _IN_THE_HOME_FOLDER),
        *(Path(os.environ[name]) for name in _HOMES if name in os.environ),
        *(each for folder in folders for each in _around(folder)),
        *(each for python in pythons for each in _behind(python)),
    ]
    theirs = (home, root, Path(tempfile.gettempdir()))
    too_wide = {str(above) for each in theirs for above in (each, *each.parents)}
    there = [each for each in set(found) if each.is_absolute() and os.access(each, os.F_OK)]
    return sorted(
        each
        for each in there
        if root not in each.parents and os.path.realpath(each) not in too_wide
    )


def _around(folder: Path) -> Iterator[Path]:
    yield folder.parent if folder.name == "shims" else folder  # Those of pyenv and its like.
    if folder.name == "bin" and folder.parent != Path.home():
        yield from (folder.parent / each for each in ("lib", "lib64", "libexec", "include"))
        yield folder.parent / "pyvenv.cfg"


def _behind(python: Path) -> Iterator[Path]:
    """A virtual environment links to its Python. A repository may link anywhere, so check."""
    if os.path.islink(python):  # noqa: PTH114
        real = Path(os.path.realpath(python))
        if real.parent.name == "bin" and any(real.parent.parent.glob("lib/python3*/os.py")):
            yield from _around(real.parent)
