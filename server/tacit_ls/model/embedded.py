"""Starting the embedded model's worker, or joining one that another window started."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from pydantic import SecretStr

from tacit_ls.errors import TacitError
from tacit_ls.extras import how_to_add
from tacit_ls.home import Home, expanded, make_private_file
from tacit_ls.listener import Listener
from tacit_ls.logs import log
from tacit_ls.model.connection import Connection
from tacit_ls.model.rendezvous import Address, Readiness, Rendezvous, Role
from tacit_ls.settings.schema import Settings

_POLL_SECONDS = 0.2
_START_SECONDS = 120
_MOST_STARTS = 3
_ELSEWHERE = "Or use a model server: `tacit setup URL`, or TACIT_MODEL_URL."


def require_installed() -> None:
    if not all(find_spec(name) for name in ("torch", "transformers", "fastapi", "uvicorn")):
        raise TacitError(
            "no_model",
            "No model is set up. Point Tacit at a model server with `tacit setup URL` or "
            f"TACIT_MODEL_URL, or install the embedded model. {how_to_add('local')}",
        )


class _WorkerConnection(Connection):
    _trusts_heartbeats = True

    def _failure(self, error: Exception) -> TacitError:
        failure = super()._failure(error)
        if failure.code != "model_unreachable":
            return failure
        return TacitError(
            failure.code,
            "The embedded model stopped. Ask again, which starts it. If that goes on, it may need "
            f"more memory: set TACIT_MODEL to a smaller one. {_ELSEWHERE}",
        )


class EmbeddedWorker:
    def __init__(self, settings: Settings, home: Home, role: Role = "chat") -> None:
        self._settings, self._home = settings, home
        self._route = f"/models/{role}"
        self._model = None if settings.model_url else settings.model
        if self._model and (folder := expanded(self._model)).is_absolute():
            self._model = str(folder)
        self._rendezvous = Rendezvous.of(home, self._model, settings.device)
        self._joined: tuple[Address, Connection] | None = None
        self._said: set[str] = set()

    async def is_ready(self) -> bool:
        require_installed()
        found = await self._ask()
        return found is not None and found[1].state == "ready"

    async def ready(self, listener: Listener) -> Connection:
        require_installed()
        starts = 0
        while True:
            found = await self._ask()
            if found is None:
                starts += 1
            if starts > _MOST_STARTS:
                message = "The embedded model keeps stopping as it loads: it may need more memory."
                raise TacitError(
                    "no_model", f"{message} Set TACIT_MODEL to a smaller one. {_ELSEWHERE}"
                )
            connection, readiness = found or await self._start(listener)
            if readiness.state == "failed":
                # Asking again makes it look again, in case the network is back.
                await connection.json(f"{self._route}/reset", {})
                raise TacitError("no_model", f"{readiness.note} {_ELSEWHERE}")
            self._tell(listener, readiness)
            if readiness.state == "ready":
                return connection
            if readiness.state == "found":
                await self._begin_loading(connection)
            await asyncio.sleep(_POLL_SECONDS)

    async def close(self) -> None:
        if self._joined:
            await self._joined[1].close()

    async def _begin_loading(self, connection: Connection) -> None:
        try:
            await connection.json(f"{self._route}/load", {})
        except TacitError as error:
            if error.code != "model_unreachable":  # One that has just died is started again.
                raise

    def _tell(self, listener: Listener, readiness: Readiness) -> None:
        notices = [readiness.note]
        if readiness.state in ("found", "downloading") and readiness.download_bytes:
            size = f"{readiness.download_bytes / 1e6:,.0f} MB"
            notices.append(f"Downloading {readiness.model} ({size}) from Hugging Face, once.")
        for notice in notices:
            if notice and notice not in self._said:
                self._said.add(notice)
                listener.notice(notice)
        if readiness.state == "downloading":
            done = min(readiness.downloaded_bytes / readiness.download_bytes, 1)
            listener.progress(f"Downloading {readiness.model}", done)
        elif readiness.state != "ready":
            listener.progress(f"Loading {readiness.model or 'the embedded model'}", None)

    async def _ask(self) -> tuple[Connection, Readiness] | None:
        address = self._rendezvous.address()
        # A killed worker leaves its address behind, and another program may have that port now.
        if address is None or not self._is_alive():
            return None
        if self._joined is None or self._joined[0] != address:
            await self.close()
            ours = {"api_key": SecretStr(address.token), "headers": {}}
            url = f"http://127.0.0.1:{address.port}/v1"
            self._joined = address, _WorkerConnection(url, self._settings.model_copy(update=ours))
        connection = self._joined[1]
        try:
            return connection, Readiness.model_validate(await connection.json(self._route))
        except TacitError:
            return None

    def _is_alive(self) -> bool:
        try:
            make_private_file(self._rendezvous.lock_file)
            with FileLock(self._rendezvous.lock_file, timeout=0, mode=0o600):
                self._rendezvous.address_file.unlink(missing_ok=True)
                return False
        except Timeout:
            return True
        except OSError as error:
            message = (
                f"The embedded model needs to write in {self._home.cache}, and cannot. Set "
                f"TACIT_HOME to a folder that can be written. {_ELSEWHERE}"
            )
            raise TacitError("no_model", message) from error

    async def _start(self, listener: Listener) -> tuple[Connection, Readiness]:
        listener.progress("Starting the embedded model", None)
        errors = self._home.logs / "worker-stderr.txt"
        deadline = time.monotonic() + _START_SECONDS
        process: subprocess.Popen[bytes] | None = None
        starts = 0
        while time.monotonic() < deadline:
            # Ours exits at once if another window's got there first.
            if (process is None or process.poll() is not None) and not self._is_alive():
                if starts == _MOST_STARTS:
                    break
                starts += 1
                process = self._spawn(errors)
            await asyncio.sleep(_POLL_SECONDS)
            if found := await self._ask():
                return found
        raise TacitError(
            "no_model", f"The embedded model did not start. See {errors}. {_ELSEWHERE}"
        )

    def _spawn(self, errors: Path) -> "subprocess.Popen[bytes]":
        options = [
            f"--rendezvous={self._rendezvous.stem}",
            f"--log={self._home.logs / 'worker.jsonl'}",
            f"--model={self._model or ''}",
            f"--device={self._settings.device}",
            f"--idle={self._settings.idle_seconds}",
        ]
        with _opened_afresh(errors) as stderr:
            # -P and the working folder keep a repository's own `torch.py` from being imported.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tacit_ls.worker", *options],
                cwd=self._home.cache,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
                # On Windows, a console of its own.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.
        log("worker.started", worker=process.pid)
        return process


def _opened_afresh(log_file: Path) -> BinaryIO:
    """A log that cannot be written is no reason to go without a model."""
    try:
        make_private_file(log_file)
        return log_file.open("wb")
    except OSError:
        return Path(os.devnull).open("wb")
