"""The command line, which picks a door and starts it."""

import os
import sys
from io import TextIOWrapper
from pathlib import Path

from tacit_ls.shadows import ignore_the_working_folder


def main() -> None:
    ignore_the_working_folder()
    # An editor is waiting for `initialize`, so the server starts without the terminal libraries.
    if sys.argv[1:2] == ["lsp"] and "--help" not in sys.argv:
        from tacit_ls.lsp.server import main as serve

        serve()
    else:
        from tacit_ls.cli.app import run

        _set_up_streams()
        run()


def _set_up_streams() -> None:
    if sys.stdin is None:  # A service may start us with it closed, which reads as no answer.
        sys.stdin = Path(os.devnull).open()  # noqa: SIM115
    # On Windows a pipe would get the old code page, which no reader of JSON or of a patch expects.
    is_ours_to_choose = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A terminal may lack a character of the code.
            errors = stream.errors if stream is sys.stdin else "backslashreplace"
            stream.reconfigure(encoding="utf-8" if is_ours_to_choose else None, errors=errors)
