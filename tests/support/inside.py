"""The fake editor, with the server in this process, so that a test can see the server's text."""

import asyncio
import json
from types import SimpleNamespace

from tacit_ls.lsp.server import build_session
from tests.support.editor import Editor, Refused


class InsideEditor(Editor):
    """They still speak only LSP to each other, as JSON."""

    async def spawn(self):
        self.session, output = build_session(), asyncio.StreamReader()
        self.session.protocol.set_writer(SimpleNamespace(write=output.feed_data))
        self.process, self._input = SimpleNamespace(stdout=output), asyncio.Queue()
        self._reading, self._serving = map(asyncio.create_task, (self._read(), self._serve()))

    def send_raw(self, body):
        self._input.put_nowait(body)

    async def _serve(self):
        while True:
            self.session.protocol.handle_message(json.loads(await self._input.get()))
            await asyncio.sleep(0)  # As on a pipe, a request begins before the next is read.

    async def stop(self):
        await self.session.close()
        self._reading.cancel(), self._serving.cancel()

    async def settled(self):
        """The server has read all that was sent, and has no job left."""
        while True:
            if self.session.jobs:
                await asyncio.wait(self.session.jobs)
            try:
                await self.request("tacit/noSuchMethod", None)
            except Refused:
                if not self.session.jobs:
                    return
