"""A child process that hears or speaks, so that neither a model nor a bad file can stall a node.

Each message, either way, is a line of JSON and then as many bytes as its `size` says.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Literal

from tacit_ls.errors import TacitError
from tacit_ls.logs import log

HasLeft = Callable[[], Awaitable[bool]]

_MOST_WAITING = 16
# The first job may download a model.
_JOB_SECONDS = 900


class VoiceProcess:
    def __init__(self, sense: Literal["hearing", "speaking"], model: str) -> None:
        self._sense, self._model = sense, model
        self._process: Process | None = None
        self._turn, self._waiting = asyncio.Lock(), 0

    async def run(self, content: bytes, has_left: HasLeft, **options: str | float) -> bytes:
        if self._waiting >= _MOST_WAITING:
            raise TacitError("unavailable", "Too many are waiting for voice. Try again soon.")
        self._waiting += 1
        try:
            async with self._turn:
                if await has_left():
                    raise TacitError("bad_request", "The caller hung up.")
                return await self._run(content, options)
        finally:
            self._waiting -= 1

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _run(self, content: bytes, options: dict[str, str | float]) -> bytes:
        try:
            async with asyncio.timeout(_JOB_SECONDS):
                fields, answer = await self._exchange(content, options)
        except BaseException as error:
            await self.close()  # Or the next caller would get this one's answer.
            if not isinstance(error, Exception):
                raise
            log("voice.stopped", model=self._model, cause=type(error).__name__)
            message = f"The process that runs {self._model} stopped. Try again, with less at once."
            raise TacitError("unavailable", message) from error
        if "code" in fields:
            log("voice.failed", model=self._model, code=fields["code"], cause=fields["cause"])
            raise TacitError(fields["code"], fields["message"])
        return answer

    async def _exchange(
        self, content: bytes, options: dict[str, str | float]
    ) -> tuple[dict[str, str], bytes]:
        if self._process is None or self._process.returncode is not None:
            self._process = await self._start()
        jobs, answers = self._process.stdin, self._process.stdout
        assert jobs
        assert answers
        jobs.write(b"%s\n" % json.dumps(options | {"size": len(content)}).encode() + content)
        await jobs.drain()
        while "download" in (fields := json.loads(await answers.readline())):
            log("voice.downloading", model=self._model, megabytes=round(fields["download"] / 1e6))
        return fields, await answers.readexactly(fields["size"])

    async def _start(self) -> Process:
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "tacit_ls.worker.voice", self._sense, self._model),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,  # Libraries' warnings quote what was said.
            env={name: each for name, each in os.environ.items() if not name.startswith("TACIT_")},
            start_new_session=True,  # Ctrl+C drains the node, whose last requests still need this.
        )
