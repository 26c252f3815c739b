"""The user's own programs, run on their real files. Each run is asked for."""

import shlex
from collections.abc import Mapping, Sequence

from tacit_ls.errors import TacitError
from tacit_ls.tools.kit import Kit
from tacit_ls.workspace.programs import find_program
from tacit_ls.workspace.sandbox.process import run_outside


def require_real_files(kit: Kit) -> None:
    if kit.is_apart:
        raise TacitError("not_allowed", "A parallel task cannot do that. Leave it to the user.")
    if kit.stage.changes:
        raise TacitError(
            "edits_staged",
            "That acts on the real files, and your edits are not in them yet. Finish now: the "
            "user will review the edits, and can ask for this afterwards.",
        )


def require_program(name: str) -> None:
    if find_program(name) is None:
        raise TacitError("not_installed", f"{name} is not installed.")


def question(what: str, command: Sequence[str]) -> str:
    return f"{what}, outside the sandbox?\n{shlex.join(command)}"


async def run(kit: Kit, command: Sequence[str], more: Mapping[str, str] | None = None) -> str:
    finished = await run_outside(command, kit.stage.workspace.root, kit.settings.test_seconds, more)
    if finished.code != 0:
        raise TacitError("command_failed", str(finished))
    return str(finished)
