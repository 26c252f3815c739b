"""Reading many files in child processes, so that the editor's requests never queue behind them."""

import asyncio
import marshal
import math
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from tacit_ls.context.index import reader
from tacit_ls.logs import log
from tacit_ls.memory.code_cache import CodeCache, Row

_BATCH = 48
_FILES_FOR_A_PROCESS = 200
_MOST_PROCESSES = 4
_BATCH_SECONDS = 120
_MOST_FAILURES = 6

OnRows = Callable[[Sequence[Row]], None]


async def read_in_bulk(root: Path, names: Sequence[str], cache: CodeCache, on_rows: OnRows) -> None:
    count = min(math.ceil(len(names) / _FILES_FOR_A_PROCESS), os.cpu_count() or 1, _MOST_PROCESSES)
    await asyncio.gather(*(_share(root, names[at::count], cache, on_rows) for at in range(count)))


async def _share(root: Path, names: Sequence[str], cache: CodeCache, on_rows: OnRows) -> None:
    """A file that crashes its grammar, or hangs it, is found by going one by one, and left out."""
    size = _BATCH
    for _ in range(_MOST_FAILURES):
        names = names[await _run(root, names, cache, size, on_rows) :]
        if not names:
            return
        log("index.reader_failed", left=len(names))
        if size == 1:
            names = names[1:]
        size = 1


async def _run(
    root: Path, names: Sequence[str], cache: CodeCache, size: int, on_rows: OnRows
) -> int:
    """How many it got through."""
    process = await asyncio.create_subprocess_exec(
        # Without -P, a repository's own `tree_sitter.py` would be imported from its folder.
        *(sys.executable, "-P", "-m", reader.__name__),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        limit=2**24,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )
    assert process.stdin
    assert process.stdout
    done = 0
    try:
        process.stdin.write(reader.framed((str(root), str(cache.folder), [*names], size)))
        with suppress(asyncio.IncompleteReadError, TimeoutError):
            while done < len(names):
                async with asyncio.timeout(_BATCH_SECONDS):
                    length = int.from_bytes(await process.stdout.readexactly(reader.LENGTH_BYTES))
                    rows = marshal.loads(await process.stdout.readexactly(length))
                on_rows([Row(*each) for each in rows])
                done += len(rows)
    finally:
        process.stdin.close()
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    return done
