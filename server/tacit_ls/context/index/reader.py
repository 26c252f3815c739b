"""Reading files into Records. For more than a few, this is a process of its own."""

import marshal
import os
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from tacit_ls.context.index.record import LARGEST_FILE, SKIPPED, pack
from tacit_ls.memory.code_cache import CodeCache, Row
from tacit_ls.syntax.languages import language_of
from tacit_ls.workspace.files import stamp_of

LENGTH_BYTES = 4


def read_rows(root: Path, names: Sequence[str], cache: CodeCache) -> list[Row]:
    """One for each name. Content that was seen before, in any workspace, is not parsed again."""
    stamps = [stamp_of(f"{root}/{name}") or "" for name in names]
    contents = [_content(root / name) for name in names]
    digests = [
        sha1(Path(name).suffix.encode() + b"\0" + content, usedforsecurity=False).digest()
        for name, content in zip(names, contents, strict=True)
    ]
    known, rows = cache.records(digests), []
    for name, stamp, content, digest in zip(names, stamps, contents, digests, strict=True):
        if digest not in known:
            language = language_of(name)
            known[digest] = pack(content, language) if language else SKIPPED
        rows.append(Row(name, stamp, digest, known[digest]))
    cache.keep(rows)
    return rows


def framed(value: object) -> bytes:
    body = marshal.dumps(value)  # type: ignore[arg-type]
    return len(body).to_bytes(LENGTH_BYTES) + body


def _content(path: Path) -> bytes:
    """What cannot be read, or is too large, passes for binary."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= LARGEST_FILE:
            return path.read_bytes()
    return b"\0\xff\0"


def _exit_with_the_server(input: int) -> None:
    os.read(input, 1)
    os._exit(0)


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    input, output = sys.stdin.buffer, sys.stdout.buffer
    root, folder, names, size = marshal.loads(input.read(int.from_bytes(input.read(LENGTH_BYTES))))
    threading.Thread(target=_exit_with_the_server, args=[os.dup(0)], daemon=True).start()
    # On Windows, a grammar's library that looked at our input would wait for that thread.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    cache = CodeCache(Path(folder), Path(root))
    for start in range(0, len(names), size):
        rows = read_rows(Path(root), names[start : start + size], cache)
        output.write(framed([tuple(row) for row in rows]))  # `marshal` takes only plain tuples.
        output.flush()


if __name__ == "__main__":
    main()
