"""Running a model's code against tests, in the sandbox.

An exit status proves nothing, since the code can exit by itself. So it passes only if the
harness, after the last test, writes a random word that is new each time.
"""

import asyncio
import os
import secrets
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_folder
from tacit_ls.settings.schema import Settings
from tacit_ls.training.evaluation.languages import TOOLCHAINS
from tacit_ls.workspace.leases import Lease, clear, leases
from tacit_ls.workspace.programs import find_program
from tacit_ls.workspace.sandbox import bubblewrap
from tacit_ls.workspace.sandbox.process import Finished, Process
from tacit_ls.workspace.sandbox.toolchains import environment, toolchains

_MEMORY_KILOBYTES = 2**20
_SCRATCH_BYTES = 64 * 2**20
_BUILD_SCRATCH_BYTES = 2**30
# The first build of Go compiles its standard library.
_BUILD_SECONDS = 600
# The limit is on CPU time, which a busy machine does not stretch. This ends code that only waits.
_CLOCK_SECONDS_FOR_EACH = 4
_INSIDE = Path("/var/lib/case")
_OR_NONE = 'To run a model\'s code with no sandbox, set `sandbox = "none"` (TACIT_SANDBOX).'


class Judge:
    def __init__(self, language: str, settings: Settings, home: Home, seconds: int) -> None:
        """`seconds` of CPU time are for all the tests of one solution."""
        self.toolchain, self._home, self._seconds = TOOLCHAINS[language], home, seconds
        self._bubblewrap = None if settings.sandbox == "none" else bubblewrap.find_bubblewrap()
        if self._bubblewrap is None and settings.sandbox != "none":
            raise TacitError(
                "no_sandbox",
                "This suite runs code that a model wrote, so it needs the sandbox: install "
                f"bubblewrap, on Linux. {_OR_NONE}",
            )
        self._shown = sorted(
            {each for name in self.toolchain.programs for each in self._folders_for(name)}
        )
        self._cores, self._trying = asyncio.Semaphore(os.cpu_count() or 1), asyncio.Lock()
        self._works = False

    async def make_sure(self) -> None:
        """Otherwise a fault of this machine would count against the model."""
        async with self._trying:
            if self._works:
                return
            for folder, is_alive in leases(self._home.scratch_folder):
                if not is_alive:
                    clear(folder)
            if fault := await self._fault(*self.toolchain.trial):
                where = " in the sandbox" if self._bubblewrap else ""
                raise TacitError(
                    "no_sandbox" if "bwrap:" in fault else "no_toolchain",
                    f"Not even an empty test passes with {self.toolchain.needs}{where}: {fault}. "
                    + (_OR_NONE if self._bubblewrap else "Check how it is installed."),
                )
            self._works = True

    async def fault(self, solution: str, tests: str) -> str:
        """Why the solution does not pass, or nothing if it does."""
        await self.make_sure()
        return await self._fault(solution, tests)

    async def _fault(self, solution: str, tests: str) -> str:
        toolchain, proof = self.toolchain, secrets.token_hex(16)
        files = {**toolchain.harness, toolchain.solution: solution, toolchain.tests: tests}
        async with self._cores:
            lease = Lease(self._home.scratch_folder)
            try:
                _lay_out(files, lease.folder)
                if toolchain.build and (built := await self._build(lease.folder)).code != 0:
                    lines = [each for each in _lines(built) if not each.startswith("# ")]
                    return f"it does not compile: {lines[0] if lines else built}"
                finished = await self._test(lease.folder, proof)
            finally:
                lease.end()
        if finished.code == 0:
            return "" if proof[::-1] in _lines(finished) else "it exited before the tests were over"
        if finished.code is None or _is_out_of_time(finished.code):
            return f"it ran for more than {self._seconds} seconds"
        return (_lines(finished) or [f"it exited with status {finished.code}"])[-1]

    async def _build(self, folder: Path) -> Finished:
        """None of the model's code runs yet, so this alone may write to the shared cache."""
        make_private_folder(cache := self._home.runs_folder / "builds")
        mounts = bubblewrap.writable(folder, _INSIDE) + bubblewrap.writable(cache, bubblewrap.CACHE)
        command = [*self._walls(mounts, _BUILD_SCRATCH_BYTES), *self.toolchain.build]
        variables = self._variables(folder)
        if not self._bubblewrap:
            variables |= {
                name: str(cache) for name, each in variables.items() if each == bubblewrap.CACHE
            }
        return await (await Process.start(command, folder, variables)).finish(_BUILD_SECONDS)

    async def _test(self, folder: Path, proof: str) -> Finished:
        limits = f"ulimit -t {self._seconds}; ulimit -d {_MEMORY_KILOBYTES}; ulimit -c 0"
        limited = ["/bin/sh", "-c", f'{{ {limits}; }} 2>/dev/null; exec "$@" >/dev/null', "tacit"]
        command = [
            *self._walls(bubblewrap.read_only(folder, _INSIDE), _SCRATCH_BYTES),
            *(limited if os.name == "posix" else []),
            *self.toolchain.run,
        ]
        process = await Process.start(command, folder, self._variables(folder) | {"PROOF": proof})
        return await process.finish(self._seconds * _CLOCK_SECONDS_FOR_EACH)

    def _walls(self, mounts: Sequence[str], scratch_bytes: int) -> list[str]:
        if not self._bubblewrap:
            return []
        home = self._home
        ours = (home.config, home.data, home.cache, home.logs)
        options = bubblewrap.outside_the_workspace(_INSIDE, self._shown, ours, scratch_bytes)
        # Both are in memory and have no size, so a program could fill the machine through them.
        sealed = ["--remount-ro", "/dev", "--remount-ro", "/"]
        return [self._bubblewrap, *options, *mounts, *sealed, "--chdir", str(_INSIDE), "--"]

    def _variables(self, folder: Path) -> dict[str, str]:
        home = Path.home() if self._bubblewrap else folder
        return environment(folder, ()) | {"HOME": str(home), **self.toolchain.variables}

    def _folders_for(self, program: str) -> list[Path]:
        if (found := find_program(program)) is None:
            raise TacitError(
                "no_toolchain",
                f"These tests need `{program}`, which is not on the PATH. Install "
                f"{self.toolchain.needs}, or choose another --language.",
            )
        real = Path(found).resolve()
        top = real.parent.parent
        is_a_whole_kit = (top / "VERSION").is_file() or (top / "release").is_file()  # Go, a JDK.
        return [*toolchains(_INSIDE, str(real)), real, *([top] if is_a_whole_kit else [])]


def _lay_out(files: dict[str, str], folder: Path) -> None:
    try:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(text.encode(errors="replace"))
    except OSError as error:
        message = f"{folder} cannot be written: {error.strerror}. Check it, or set TACIT_HOME."
        raise TacitError("unwritable", message) from error


def _lines(finished: Finished) -> list[str]:
    return [each.strip()[:300] for each in finished.output.split("\n") if each.strip()]


def _is_out_of_time(code: int) -> bool:
    if sys.platform == "win32":
        return False
    # Python reports a signal as its negative, and bubblewrap as a shell does.
    return any(code in (-each, 128 + each) for each in (signal.SIGKILL, signal.SIGXCPU))
