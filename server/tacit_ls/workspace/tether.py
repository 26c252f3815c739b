"""A process group for short-lived programs, which ends with this process, however that ends."""

import os
import subprocess
import threading

_keeper: subprocess.Popen[bytes] | None = None
_starting = threading.Lock()


def tethered_group() -> int | None:
    """For Popen's `process_group`. A shell around each program would cost more than most take."""
    global _keeper
    if os.name != "posix":
        return None
    with _starting:
        if _keeper is None or _keeper.poll() is not None:
            # We hold the other end of its input, which closes even if we are killed.
            _keeper = subprocess.Popen(
                ["/bin/sh", "-c", "read _; kill -9 0"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                process_group=0,
            )
        return _keeper.pid
