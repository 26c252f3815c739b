"""Commands, in the sandbox."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from pydantic import Field

from tacit_ls.errors import TacitError
from tacit_ls.tools.kit import Kit
from tacit_ls.tools.runners import is_a_test_run
from tacit_ls.tools.tool import Action, Permission, tool
from tacit_ls.workspace.programs import IS_WINDOWS
from tacit_ls.workspace.sandbox.sandbox import Isolation, Job, Ran

# More than anyone reads before they allow it.
Command = Annotated[str, Field(min_length=1, max_length=4000)]
_MOST_NAMED = 20


@tool("shell", Permission.RUN)
async def run_command(kit: Kit, command: Command) -> Action:
    """Run a shell command in the project's root. It sees your edits, and has no network."""
    return await running(kit, command.strip(), is_a_check=is_a_test_run(command))


@tool("jobs", Permission.RUN)
async def start_job(kit: Kit, command: Command) -> Action:
    """Start a long command in the background. No other command can connect to it."""

    async def start() -> str:
        return f"Started job {await kit.sandbox.start(command, kit.settings.test_megabytes)}."

    return await _asking(kit, "Start this in the background", command.strip(), start)


@tool("jobs", Permission.READ)
async def job_output(kit: Kit, job: int, wait: Annotated[float, Field(ge=0, le=60)] = 2) -> str:
    """Show a job's output, after waiting so many seconds for it to end."""
    process = _job(kit, job).process
    if await process.has_ended(wait):
        return _report(await kit.sandbox.stop(job))
    return f"{process.output.rstrip()}\nIt is still running.".lstrip()


@tool("jobs", Permission.STAGE)
async def stop_job(kit: Kit, job: int) -> str:
    """Stop a job, and keep the files that it wrote."""
    _job(kit, job)
    return _report(await kit.sandbox.stop(job))


@tool("jobs", Permission.READ)
def list_processes(kit: Kit) -> str:
    """List your jobs. No other process can be seen."""
    lines = (
        f"{number}: {each.command} ({'running' if each.process.is_running else 'ended'})"
        for number, each in kit.sandbox.jobs.items()
    )
    return "\n".join(lines) or "There are no jobs."


@tool("jobs", Permission.READ)
def show_environment(kit: Kit) -> str:
    """Show the environment variables that commands get."""
    return "\n".join(f"{name}={value}" for name, value in sorted(kit.sandbox.environment.items()))


async def running(kit: Kit, command: str, *, is_a_check: bool, procedure: str = "") -> Action:
    """`procedure` is what a lesson should name, if `command` is narrowed to one file this once."""
    settings = kit.settings
    seconds, megabytes = (
        (settings.test_seconds, settings.test_megabytes)
        if is_a_check
        else (settings.command_seconds, settings.command_megabytes)
    )

    async def run() -> str:
        ran = await kit.sandbox.run(command, seconds, megabytes)
        kit.exits[procedure or command] = ran.finished.code
        if ran.finished.code is None:
            limit = f"Its time limit is {seconds:g} seconds."
            raise TacitError("command_failed", f"{_report(ran)} {limit}")
        if ran.finished.code:
            raise TacitError("command_failed", _report(ran))
        return _report(ran)

    return await _asking(kit, "Run this", command, run)


async def _asking(kit: Kit, verb: str, command: str, act: Callable[[], Awaitable[str]]) -> Action:
    where = (
        "with no sandbox? It runs in a temporary copy of the project, but can reach your other "
        "files and the network."
        if await kit.sandbox.isolation() is Isolation.NONE
        else "in the sandbox?"
    )
    return Action(f"{verb} {where}\n{command}", act, command)


def _job(kit: Kit, number: int) -> Job:
    if number not in kit.sandbox.jobs:
        raise TacitError("unknown_job", f"There is no job {number}. list_processes shows them.")
    return kit.sandbox.jobs[number]


def _report(ran: Ran) -> str:
    lines = [str(ran.finished)]
    if "not a git repository" in ran.finished.output:
        lines.append("Commands cannot see .git. Use git tools.")
    if IS_WINDOWS and ran.finished.code:
        lines.append("The shell is cmd.exe.")
    if ran.changed:
        lines.append(f"It changed {', '.join(ran.changed[:_MOST_NAMED])}.")
    if ran.left_out:
        lines.append(f"Not kept: {'; '.join(ran.left_out[:_MOST_NAMED])}.")
    return "\n".join(lines).strip()
