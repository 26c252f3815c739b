"""Running a hook, outside the sandbox."""

import json
import shlex
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.tools.extensions.tables import Hook
from tacit_ls.tools.extensions.variables import basic_environment, filled, places
from tacit_ls.workspace.programs import IS_WINDOWS
from tacit_ls.workspace.sandbox.process import Command, Finished, Process, run_outside

_EVENT_AS_INPUT = ("/bin/sh", "-c", 'exec "$@" <"$TACIT_EVENT"', "tacit")


@dataclass(frozen=True)
class Ran:
    output: str
    failure: str = ""
    """Empty if it went well. Otherwise it names the hook, and ends with its output."""


def command_line(hook: Hook) -> str:
    return hook.command if isinstance(hook.command, str) else shlex.join(hook.command)


async def run_hook(hook: Hook, root: Path, event: Mapping[str, object]) -> Ran:
    try:
        finished = await _run(hook, root, event)
    except (TacitError, OSError) as error:
        how, output = "could not start", str(error)
    else:
        output = finished.output.strip()
        if finished.code == 0:
            return Ran(output)
        how = (
            f"was stopped after {hook.timeout:g} s"
            if finished.code is None
            else f"failed with exit code {finished.code}"
        )
    # Its command line is left out, since the model reads this and a key may stand there.
    return Ran(output, f"The {hook.event} hook in {hook.origin.file} {how}.\n{output}".strip())


async def _run(hook: Hook, root: Path, event: Mapping[str, object]) -> Finished:
    command = _command(hook, root)
    with tempfile.TemporaryDirectory(prefix="tacit-hook-", ignore_cleanup_errors=True) as private:
        file = Path(private) / "event.json"
        whole = {"event": hook.event, "workspace": str(root), **event}
        file.write_text(json.dumps(whole, default=str) + "\n", encoding="ascii")
        ours = places(hook.origin, root) | {"TACIT_EVENT": str(file)}
        if hook.origin.given is None:
            return await run_outside(command, root, hook.timeout, ours)
        process = await Process.start(command, root, basic_environment(hook.origin.given) | ours)
        return await process.finish(hook.timeout)


def _command(hook: Hook, root: Path) -> Command:
    if isinstance(hook.command, str):  # The shell fills in its variables, so values stay text.
        return hook.command if IS_WINDOWS else [*_EVENT_AS_INPUT, "/bin/sh", "-c", hook.command]
    words = [filled(each, hook.origin, root) for each in hook.command]
    return words if IS_WINDOWS else [*_EVENT_AS_INPUT, *words]
