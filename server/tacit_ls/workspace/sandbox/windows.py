"""What Windows has in place of process groups and of links to folders."""

import asyncio
import ctypes
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tacit_ls.workspace.programs import changed_by_cmd, find_program
from tacit_ls.workspace.removal import remove

assert sys.platform == "win32"

import _winapi  # noqa: E402

import pywintypes  # noqa: E402
import win32api  # noqa: E402
import win32con  # noqa: E402
import win32job  # noqa: E402


async def start(
    protocol: asyncio.SubprocessProtocol,
    command: Sequence[str] | str,
    folder: Path,
    environment: Mapping[str, str],
) -> tuple[asyncio.SubprocessTransport, Callable[[], None]]:
    loop = asyncio.get_running_loop()
    options: dict[str, Any] = {
        "cwd": folder,
        "env": environment,
        "stdin": subprocess.DEVNULL,
        "stderr": subprocess.STDOUT,
        # Held until it is in its job, or its first child could be quicker than we are.
        "creationflags": win32con.CREATE_SUSPENDED | win32con.CREATE_NO_WINDOW,
    }
    if not isinstance(command, str):
        words = _found(command, folder, environment.get("PATH"))
        transport, _ = await loop.subprocess_exec(lambda: protocol, *words, **options)
    elif "\n" in command.strip():
        raise ValueError("cmd.exe would run only its first line. Join the lines with &&")
    else:  # As one of a list of words, its quotes would be escaped in a way that cmd.exe lacks.
        transport, _ = await loop.subprocess_shell(lambda: protocol, command.strip(), **options)
    try:
        return transport, _run_in_a_job(transport.get_pid())
    except pywintypes.error as error:
        transport.close()
        raise OSError(error.strerror) from error


def link_to_folder(path: Path, to: Path) -> None:
    """A junction, since a symbolic link takes an administrator."""
    try:
        _winapi.CreateJunction(str(to), str(path))
    except OSError:  # Some disks have none, and many commands do without what is behind it.
        remove(path)


def _found(command: Sequence[str], folder: Path, path: str | None) -> list[str]:
    """Windows would go by our PATH and our folder, and find only an `.exe`."""
    name, *arguments = command
    program = find_program(name if Path(name).name == name else str(folder / name), path)
    if program is None:
        raise ValueError(f"there is no program {name}")
    if (argument := changed_by_cmd(program, arguments)) is not None:
        raise ValueError(f"{program} is a script, and cmd.exe would act on {argument!r}")
    return [program, *arguments]


def _run_in_a_job(pid: int) -> Callable[[], None]:
    """Windows kills all in a job when its handle closes, and so also when we are killed."""
    job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
    limits = win32job.QueryInformationJobObject(job, kind)
    limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
    win32job.SetInformationJobObject(job, kind, limits)
    process = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, pid)
    win32job.AssignProcessToJobObject(job, process)
    ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(int(process)))
    return partial(win32job.TerminateJobObject, job, 1)
