"""The scripted model server, which misbehaves on the wire for as long as it is given a fault."""

import json
import select
from contextlib import suppress
from itertools import chain, repeat

from tests.support.model_server import ModelServer, _Handler

_DRIP_SECONDS = 0.02


def event(delta, finish=None):
    """It reads as a piece of a chat, and as one character of a completion."""
    choice = {"delta": delta, "text": delta.get("content", "")[-1:], "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()


def head(status=200, kind="text/event-stream", more=""):
    return (
        f"HTTP/1.1 {status} X\r\nContent-Type: {kind}\r\nConnection: close\r\n{more}\r\n".encode()
    )


def sends(*pieces):
    return lambda handler: handler.say(b"".join(pieces))


def repeats(start, piece, pause=_DRIP_SECONDS):
    """Until the client hangs up."""

    def fault(handler):
        for each in chain([start], repeat(piece)):
            handler.say(each)
            if select.select([handler.connection], [], [], pause)[0]:
                return

    return fault


def stalls(start=b""):
    return repeats(start, b"")


def floods(start, piece):
    return repeats(start, piece * (2**16 // len(piece)), 0)


class FaultyServer(ModelServer):
    def __init__(self):
        super().__init__()
        self.on_listing = self.on_asking = None
        self._http.RequestHandlerClass = _FaultyHandler

    def recover(self):
        self.on_listing = self.on_asking = None

    def restart_with(self, name, window):
        self.base, self.window, self.loads_while_running = name, window, True


class _FaultyHandler(_Handler):
    def do_GET(self):  # noqa: N802
        self._unless(self.server.model.on_listing, super().do_GET)

    def _answer(self, model, request):
        self._unless(model.on_asking, lambda: _Handler._answer(self, model, request))

    def say(self, data):
        is_a_chat = "chat" in self.path
        self.wfile.write(data if is_a_chat else data.replace(b'"delta"', b'"other"'))

    def _unless(self, fault, answer):
        with suppress(ConnectionError):
            fault(self) if fault else answer()
