"""A process group for short-lived programs, which ends with this process, however that ends."""

import os
import subprocess
import threading

_keepers: "list[subprocess.Popen[bytes]]" = []
_starting = threading.Lock()


def tethered_group() -> int | None:
    """For Popen's `process_group`. A shell around each program would cost more than most take."""
    if os.name != "posix":
        return None
    with _starting:
        if not _keepers or _keepers[0].poll() is not None:
            # We hold the other end of its input, which closes even if we are killed.
            _keepers[:] = [
                subprocess.Popen(
                    ["/bin/sh", "-c", "read _; kill -9 0"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    cwd="/",
                    process_group=0,
                )
            ]
        return _keepers[0].pid
