"""Logs as JSON lines. A line holds an event's name, numbers and ids, and never code."""

import json
import logging
import sys
import time
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from tacit_ls.home import make_private_file

_trace: ContextVar[str] = ContextVar("trace", default="")
_logger = logging.getLogger("tacit")


def start_logging(file: Path | None) -> None:
    """Send our events, and other libraries' warnings, to `file`, or else to stderr."""
    handler = logging.StreamHandler() if file is None else _PrivateFile(file)
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _logger.setLevel(logging.INFO)


def new_trace(given: str | None = None) -> str:
    """Give everything that the current task goes on to log one id."""
    _trace.set(given or uuid.uuid4().hex[:16])
    return _trace.get()


def current_trace() -> str:
    return _trace.get()


def log(event: str, **fields: object) -> None:
    _logger.info(event, extra={"fields": fields})


@contextmanager
def timed(event: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    log(event, milliseconds=round((time.perf_counter() - started) * 1000, 2))


def log_failure(event: str, error: BaseException) -> None:
    _logger.error(event, exc_info=error)


class _PrivateFile(RotatingFileHandler):
    """On a full or read-only disk lines are dropped, until it can be written again."""

    def __init__(self, file: Path) -> None:
        super().__init__(file, maxBytes=5_000_000, backupCount=2, encoding="utf-8", delay=True)
        with suppress(OSError):
            self.stream = self._open()

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802 - logging's name
        if not isinstance(sys.exception(), OSError):
            super().handleError(record)

    def doRollover(self) -> None:  # noqa: N802
        with suppress(PermissionError):  # Windows will not rename it while another window has it.
            super().doRollover()

    def _open(self) -> TextIOWrapper:
        make_private_file(Path(self.baseFilename))
        return super()._open()


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Other libraries' messages, and every exception's, may quote the user's code.
        ours = record.name == _logger.name
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "pid": record.process,
            "trace": _trace.get(),
            "event": record.msg if ours else f"{record.name}:{record.lineno}",
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            line["stack"] = [
                f"{Path(frame.filename).name}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return json.dumps(line, default=str)
