"""Commands on one Stage, each under the strictest isolation that this machine has."""

import asyncio
import os
import shutil
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count, islice
from pathlib import Path

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, expanded
from tacit_ls.settings.schema import Settings
from tacit_ls.workspace.checkpoints import Checkpoint
from tacit_ls.workspace.leases import Lease, clear, leases
from tacit_ls.workspace.programs import IS_WINDOWS
from tacit_ls.workspace.sandbox import bubblewrap
from tacit_ls.workspace.sandbox.harvest import Harvest
from tacit_ls.workspace.sandbox.process import Command, Finished, Process
from tacit_ls.workspace.sandbox.scratch import Laid, Scratch
from tacit_ls.workspace.sandbox.survey import Survey, survey
from tacit_ls.workspace.sandbox.toolchains import environment, toolchains
from tacit_ls.workspace.stage import Stage

_PROBE_SECONDS = 10
_MOST_JOBS = 4
_MEGABYTE = 2**20
# So that only the first turn in a workspace has to try.
_TAKE_OVERLAYS: set[tuple[str, Path]] = set()


class Isolation(Enum):
    OVERLAY = auto()
    COPY = auto()
    """The same sandbox, on a copy of the files."""
    NONE = auto()
    """Only the copy."""


@dataclass(frozen=True)
class Ran:
    finished: Finished
    changed: Sequence[str] = ()
    left_out: Sequence[str] = ()
    """What it wrote that could not be staged, and why."""


@dataclass
class Job:
    command: str
    process: Process
    scratch: Scratch
    before: Stage
    started: float


class Sandbox:
    def __init__(
        self, stage: Stage, settings: Settings, home: Home, at: Path | None = None
    ) -> None:
        """`at` is where the project really is, if the Stage is on a worktree of it."""
        self._stage, self._settings, self._home = stage, settings, home
        self._source = Path(os.path.realpath(stage.workspace.root))
        self._at = Path(os.path.realpath(at)) if at else self._source
        self._isolation: Isolation | None = None
        self._lease: Lease | None = None
        self._scratch: Scratch | None = None
        self._numbers = count(1)
        self.jobs: dict[int, Job] = {}
        self.left_out: list[str] = []

    @property
    def environment(self) -> dict[str, str]:
        return environment(self._at, self._settings.sandbox_env)

    async def isolation(self) -> Isolation:
        """Found by trying, on this workspace: overlays depend on the kernel and the file system."""
        self._isolation = self._isolation or await self._strictest()
        return self._isolation

    async def run(self, command: str, seconds: float, megabytes: int) -> Ran:
        job = await self._start(command, megabytes, await self._shared_scratch())
        return await self._finish(job, seconds)

    async def start(self, command: str, megabytes: int) -> int:
        """It sees the files as they are now, and what it writes is staged when it is stopped."""
        if len(self.jobs) >= _MOST_JOBS:
            raise TacitError("busy", f"{_MOST_JOBS} jobs are there already. Stop one first.")
        shared, number = await self._shared_scratch(), next(self._numbers)
        scratch = await asyncio.to_thread(shared.twin, self._folder() / f"job-{number}")
        self.jobs[number] = await self._start(command, megabytes, scratch)
        return number

    async def stop(self, number: int) -> Ran:
        return await self._finish(self.jobs.pop(number), 0)

    async def close(self) -> None:
        await asyncio.gather(*(each.process.finish(0) for each in self.jobs.values()))
        self.jobs.clear()
        lease, self._lease, self._scratch = self._lease, None, None
        if lease:
            await asyncio.to_thread(lease.end)

    async def _start(self, command: str, megabytes: int, scratch: Scratch) -> Job:
        isolation, before, started = await self.isolation(), self._stage.as_of_now(), time.time()

        def prepare() -> tuple[Command, dict[str, str]]:
            found = self._lay_out(scratch, before)
            return self._wrapped(isolation, scratch, found, command, megabytes)

        try:
            words, variables = await asyncio.to_thread(prepare)
        except OSError as error:
            message = f"The files could not be laid out for the command: {error.strerror}."
            raise TacitError("not_started", message) from error
        process = await Process.start(words, scratch.folder, variables)
        return Job(command, process, scratch, before, started)

    async def _finish(self, job: Job, seconds: float) -> Ran:
        finished, stage = await job.process.finish(seconds), self._stage
        earlier = dict(stage.touched)
        harvest = Harvest(stage, job.scratch, job.before, job.started)
        await asyncio.to_thread(harvest.gather)
        if harvest.is_out_of_step and job.scratch is self._scratch:
            self._scratch = None
        self.left_out += harvest.left_out
        changed = Checkpoint.between(earlier, stage.touched).texts
        return Ran(finished, [*changed], harvest.left_out)

    async def _shared_scratch(self) -> Scratch:
        """One for all commands, so that each finds what the last one built."""
        is_a_layer = await self.isolation() is Isolation.OVERLAY
        if self._scratch is None:
            folder = self._folder() / f"files-{uuid.uuid4().hex[:8]}"
            self._scratch = Scratch(folder, self._source, is_a_layer=is_a_layer)
        return self._scratch

    def _lay_out(self, scratch: Scratch, stage: Stage) -> Survey:
        found = survey(self._source)
        files = {name: Laid(each.document.text, name) for name, each in stage.unsaved().items()}
        files |= {
            name: Laid(each.text, each.moved_from or name) for name, each in stage.touched.items()
        }
        files |= {name: Laid(None, name) for name in found.private}
        for name in stage.folders:
            scratch.make_folder(name)
        scratch.lay_out(files, () if scratch.is_a_layer else stage.files())
        return found if self._at == self._source else survey(self._at)

    def _wrapped(
        self, isolation: Isolation, scratch: Scratch, found: Survey, command: str, megabytes: int
    ) -> tuple[Command, dict[str, str]]:
        """The command as it is started, and its environment."""
        shell = _shell(command, megabytes)
        variables = self.environment | {"HOME": str(Path.home())}
        # Only a layer over the project itself shows the dependencies without our help.
        has_dependencies = scratch.is_a_layer and self._at == self._source
        lent = [] if has_dependencies else found.dependencies
        if isolation is Isolation.NONE:
            for name in lent:
                scratch.link(name, self._at / name)
            return command if IS_WINDOWS else shell, variables
        program = bubblewrap.find_bubblewrap() or "bwrap"
        options = self._bubblewrap_options(scratch, lent, command, megabytes)
        return [program, *options, "--", *shell], variables | {"XDG_CACHE_HOME": bubblewrap.CACHE}

    def _bubblewrap_options(
        self, scratch: Scratch, lent: Sequence[str], command: str, megabytes: int
    ) -> list[str]:
        """`lent` are folders of the project that the command gets as they are, read-only."""
        at, folder = self._at, self._folder()
        asked = [at / expanded(each) for each in self._settings.sandbox_paths]
        inside = [*lent, *(each.relative_to(at).as_posix() for each in asked if at in each.parents)]
        outside = [*toolchains(at, command), *(each for each in asked if at not in each.parents)]
        ours = (self._home.config, self._home.data, self._home.cache, self._home.logs)
        options = bubblewrap.outside_the_workspace(
            at, filter(Path.exists, outside), ours, megabytes * _MEGABYTE
        )
        cache, work = folder / "cache", folder / f"work-{scratch.folder.name}"
        cache.mkdir(exist_ok=True)
        options += bubblewrap.writable(cache, bubblewrap.CACHE)
        if scratch.is_a_layer:
            work.mkdir(exist_ok=True)
            options += bubblewrap.overlay(self._source, scratch.folder, work, at)
        else:
            options += bubblewrap.writable(scratch.folder, at)
        for name in inside:
            if (at / name).is_dir():
                scratch.make_folder(name)
                options += bubblewrap.read_only(at / name, at / name)
        return [*options, "--chdir", str(at)]

    async def _strictest(self) -> Isolation:
        wanted, program = self._settings.sandbox, bubblewrap.find_bubblewrap()
        if wanted == "none" or program is None:
            return Isolation.NONE
        here = program, self._source
        if wanted == "auto" and (here in _TAKE_OVERLAYS or await self._works(Isolation.OVERLAY)):
            _TAKE_OVERLAYS.add(here)
            return Isolation.OVERLAY
        return Isolation.COPY if await self._works(Isolation.COPY) else Isolation.NONE

    async def _works(self, isolation: Isolation) -> bool:
        is_a_layer = isolation is Isolation.OVERLAY
        scratch = Scratch(self._folder() / "probe", self._source, is_a_layer=is_a_layer)
        try:
            # Hiding one entry shows whether this disk takes an overlay's marks.
            scratch.lay_out(
                {each.name: Laid(None, "") for each in islice(self._source.iterdir(), 1)}, ()
            )
            words, variables = self._wrapped(isolation, scratch, Survey([], []), "true", 512)
        except OSError:
            return False
        process = await Process.start(words, scratch.folder, variables)
        finished = await process.finish(_PROBE_SECONDS)
        return finished.code == 0

    def _folder(self) -> Path:
        if self._lease is None:
            for folder, is_alive in leases(self._home.scratch_folder):
                if not is_alive:
                    clear(folder)
            self._lease = Lease(self._home.scratch_folder)
        return self._lease.folder


def _shell(command: str, megabytes: int) -> list[str]:
    # Data, and not address space, of which node and java reserve gigabytes that they never use.
    limited = f'ulimit -d {megabytes * 1024} 2>/dev/null; ulimit -c 0; exec "$@"'
    bash = shutil.which("bash", path=os.defpath) or "/bin/sh"
    return ["/bin/sh", "-c", limited, "tacit", bash, "-c", command]
