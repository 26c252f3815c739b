"""Real `tacit` processes, forked from one that has done its importing, which takes two seconds.

Tests of starting up do without it.
"""

import asyncio
import contextlib
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

_HEAVY = """tacit_ls.lsp.server tacit_ls.lsp.actions tacit_ls.lsp.commands tacit_ls.cli.app
    tacit_ls.cli.chat alembic.command sqlalchemy.dialects.sqlite httpcore anyio._backends._asyncio"""
# Python reads these as it starts, so a test that sets one needs a new interpreter.
_READ_AT_THE_START = ("PYTHONPATH", "PYTHONIOENCODING", "PYTHONUTF8", "LANG", "LC_ALL")


class Forks:
    def __init__(self):
        self._ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._environment = dict(os.environ)
        with theirs:
            self._process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs)

    @property
    def is_usable(self):
        return all(
            os.environ.get(each) == self._environment.get(each) for each in _READ_AT_THE_START
        )

    def run(self, arguments, cwd, typing):
        with contextlib.ExitStack() as stack:
            files = [
                stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))
                for _ in range(3)
            ]
            files[0].write(typing)
            files[0].seek(0)
            with self._fork(arguments, cwd, [each.fileno() for each in files]) as news:
                _, code = map(int, news.makefile().read().split())
            for each in files:
                each.seek(0)
            return subprocess.CompletedProcess(arguments, code, files[1].read(), files[2].read())

    async def start(self, arguments):
        """As much of an asyncio Process as the tests use."""
        loop, (input, to_it), (from_it, output) = asyncio.get_running_loop(), os.pipe(), os.pipe()
        news = self._fork(arguments, Path.cwd(), [input, output, 2])
        os.close(input), os.close(output)
        stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(to_it, "wb"))
        stdout = asyncio.StreamReader()
        await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(stdout), os.fdopen(from_it, "rb")
        )
        reader, writer = await asyncio.open_unix_connection(sock=news)
        return _Process(int(await reader.readline()), stdin, stdout, reader, writer)

    def close(self):
        self._ours.close()
        self._process.wait()

    def _fork(self, arguments, cwd, streams):
        news, theirs = socket.socketpair()
        with theirs:
            order = json.dumps([arguments, str(cwd), dict(os.environ)]).encode()
            socket.send_fds(self._ours, [order], [*streams, theirs.fileno()])
        return news


class _Process:
    def __init__(self, pid, stdin, stdout, news, connection):
        self.pid, self.stdin, self.stdout, self.returncode = pid, stdin, stdout, None

        async def watch():
            self.returncode = int(await news.readline())
            connection.close()
            return self.returncode

        self._ending = asyncio.create_task(watch())

    async def wait(self):
        return await asyncio.shield(self._ending)

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)


def _serve():
    """Returns only in a new process, with its order. That one's parent reports how it ends."""
    orders = socket.socket(fileno=os.dup(0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        order, descriptors, *_ = socket.recv_fds(orders, 200_000, 4)
        if not order:
            sys.exit()
        if os.fork() == 0:
            break
        for each in descriptors:
            os.close(each)
    orders.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    *streams, news = descriptors
    if pid := os.fork():
        for each in streams:
            os.close(each)
        with contextlib.suppress(OSError):
            os.write(news, b"%d\n" % pid)
            os.write(news, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    for number, each in enumerate(streams):
        os.dup2(each, number)
    for each in descriptors:
        os.close(each)
    return json.loads(order)


if __name__ == "__main__":
    for name in _HEAVY.split():
        importlib.import_module(name)
    arguments, folder, environment = _serve()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    importlib.import_module("tacit_ls.cli").main()
