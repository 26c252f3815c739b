"""The command line, which picks a door and starts it."""

import sys


def main() -> None:
    # An editor is waiting for `initialize`, so the server starts without the terminal libraries.
    if sys.argv[1:2] == ["lsp"] and "--help" not in sys.argv:
        from tacit_ls.lsp.server import main as serve

        serve()
    else:
        from tacit_ls.cli.app import run

        run()
