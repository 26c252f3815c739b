"""Where one repository's training is done: one at a time, in a process of its own.

That process gives its memory back before the gate needs it, and may be killed for want of more.
"""

import asyncio
import os
import shutil
import signal
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from tacit_ls.errors import TacitError
from tacit_ls.home import Home, make_private_folder, write_private
from tacit_ls.learning.ids import short_id
from tacit_ls.listener import Listener
from tacit_ls.training.data.dataset import as_lines
from tacit_ls.training.data.rows import Row
from tacit_ls.training.job import FILE, Job, News, Stage, last_checkpoint, read_job, rows_file

_MODULE = "tacit_ls.training.weights"
_LAST_LINES = 5
_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TQDM_DISABLE": "1",
    # On a CPU, each step maps its activations afresh, which huge pages make several times quicker.
    "THP_MEM_ALLOC_ENABLE": "1",
}


class Bench:
    def __init__(self, home: Home, root: Path) -> None:
        self._folder = home.runs_folder / f"training-{short_id(str(root.resolve()))}"

    @contextmanager
    def taken(self) -> Iterator[None]:
        make_private_folder(self._folder.parent)
        lock = FileLock(self._folder.with_suffix(".lock"), mode=0o600)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            message = "Another `tacit train run` is at work in this repository. Wait for it to end."
            raise TacitError("training_busy", message) from None
        try:
            yield
        finally:
            lock.release()

    def unfinished(self) -> Job | None:
        """The Job that was interrupted here, if it got as far as a checkpoint."""
        with suppress(OSError, ValidationError):
            return read_job(self._folder) if last_checkpoint(self._folder, "sft") else None
        return None

    def lay_out(self, job: Job, rows: Mapping[Stage, Sequence[Row]]) -> None:
        self.clear()
        for stage, own in rows.items():
            write_private(rows_file(self._folder, stage), "".join(as_lines(own)))
        write_private(self._folder / FILE, job.model_dump_json())

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    async def work(self, job: Job, listener: Listener) -> None:
        """Leaves the adapter's files in the Job's destination."""
        log, failure = self._folder / "training.log", None
        listener.progress("Starting", None)
        with log.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(
                *command_for(job, self._folder),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env=_ENVIRONMENT | os.environ,
                cwd=self._folder,  # In the repository, its own `torch.py` would be imported.
            )
        try:
            assert process.stdout is not None
            async for line in process.stdout:
                failure = _pass_on(line, listener) or failure
        except BaseException:
            with suppress(ProcessLookupError):
                process.terminate()
            raise
        finally:
            code = await process.wait()
        if code:
            raise failure or self._failure(code, log)

    def _failure(self, code: int, log: Path) -> TacitError:
        resuming = " `tacit train run --resume` goes on from the last checkpoint."
        more = resuming if self.unfinished() else ""
        if -code == getattr(signal, "SIGKILL", None):
            why = "Training was killed, most likely for want of memory. Close other programs."
            return TacitError("training_failed", why + more)
        if code < 0:
            return TacitError("training_failed", f"Training was stopped by signal {-code}.{more}")
        said = log.read_text(errors="replace").strip().split("\n") if log.exists() else []
        ending = "\n".join(said[-_LAST_LINES:])
        return TacitError("training_failed", f"Training failed.{more} {log} ends:\n{ending}")


def command_for(job: Job, folder: Path) -> list[str]:
    command = [sys.executable]
    if job.method.gpus > 1:
        command += ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_machines", "1"]
        command += ["--num_processes", str(job.method.gpus)]
    return [*command, "-m", _MODULE, str(folder)]


def _pass_on(line: bytes, listener: Listener) -> TacitError | None:
    try:
        news = News.model_validate_json(line)
    except ValidationError:  # A launcher's own words.
        return None
    if news.kind == "progress":
        listener.progress(news.text, news.done)
    elif news.kind == "notice":
        listener.notice(news.text)
    return TacitError(news.code, news.text) if news.kind == "error" else None
