"""One command's processes: bounded output, a deadline, and an end that leaves none behind."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tacit_ls.errors import TacitError

_KEPT_BYTES = 48_000
_LAST_OUTPUT_SECONDS = 1
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|\x00")
# We hold the other end of its input, so even if we are killed it learns so and ends its group.
_TETHER = 'exec 3<&0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'

Command = Sequence[str] | str
"""A program and its arguments, or on Windows a line for cmd.exe."""


@dataclass(frozen=True)
class Finished:
    code: int | None
    """None if it was stopped."""
    output: str
    """Both streams together. Of a long one, the start and the end."""

    def __str__(self) -> str:
        ending = "It was stopped." if self.code is None else f"Exit code {self.code}."
        return f"{self.output.rstrip()}\n{ending}".lstrip("\n")


class Process(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self._head, self._tail, self._has_gap = bytearray(), bytearray(), False
        self._exited, self._silent = asyncio.Event(), asyncio.Event()
        self._transport: asyncio.SubprocessTransport
        self._kill_all: Callable[[], None]

    @classmethod
    async def start(
        cls, command: Command, folder: Path, environment: Mapping[str, str]
    ) -> "Process":
        process = cls()
        try:
            process._transport, process._kill_all = await _start(
                process, command, folder, environment
            )
        except (OSError, ValueError) as error:
            raise TacitError("not_started", f"The command could not start: {error}.") from error
        return process

    @property
    def output(self) -> str:
        head, tail = bytes(self._head), bytes(self._tail)
        if self._has_gap:  # Whole lines, since half of a secret would not be recognised.
            head, tail = head.rpartition(b"\n")[0], b"\n[...]\n" + tail.partition(b"\n")[2]
        text = _ESCAPES.sub("", (head + tail).decode(errors="replace")).replace("\r\n", "\n")
        # A progress bar redraws its line, and only the last drawing counts.
        return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))

    @property
    def is_running(self) -> bool:
        return not self._exited.is_set()

    async def has_ended(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._exited.wait()
        return self._exited.is_set()

    async def finish(self, seconds: float) -> Finished:
        """When this returns or is cancelled, every process that it started has been killed."""
        try:
            has_ended = await self.has_ended(seconds)
        finally:
            await self._kill()
        return Finished(self._transport.get_returncode() if has_ended else None, self.output)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        room = _KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        self._has_gap |= len(self._tail) > _KEPT_BYTES
        del self._tail[:-_KEPT_BYTES]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd:
            self._silent.set()

    def process_exited(self) -> None:
        self._exited.set()

    async def _kill(self) -> None:
        if self._transport.is_closing():
            return
        with suppress(OSError):
            self._kill_all()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LAST_OUTPUT_SECONDS):
                    await self._exited.wait()
                    await self._silent.wait()
        finally:
            self._transport.close()


async def _start(
    process: Process, command: Command, folder: Path, environment: Mapping[str, str]
) -> tuple[asyncio.SubprocessTransport, Callable[[], None]]:
    """With a way to kill it and all that it starts."""
    if sys.platform == "win32":
        from tacit_ls.workspace.sandbox.windows import start

        return await start(process, command, folder, environment)
    else:  # noqa: RET505 - mypy then checks each branch for its own system
        transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: process,
            *("/bin/sh", "-c", _TETHER, "tacit", *command),
            cwd=folder,
            env=environment,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        return transport, partial(os.killpg, transport.get_pid(), signal.SIGKILL)


async def run_outside(
    command: Command, folder: Path, seconds: float, more: Mapping[str, str] | None = None
) -> Finished:
    """As the user would, with their environment and no sandbox. Only Tacit's own is left out."""
    theirs = {name: value for name, value in os.environ.items() if not name.startswith("TACIT_")}
    return await (await Process.start(command, folder, {**theirs, **(more or {})})).finish(seconds)
