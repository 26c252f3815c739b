"""Listening, and letting what is under way finish when told to stop."""

import asyncio
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from urllib.parse import urlsplit

import uvicorn

from tacit_ls.errors import TacitError
from tacit_ls.gateway.app import build_app
from tacit_ls.heap import settle_in
from tacit_ls.home import Home
from tacit_ls.logs import log
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.server import ServerSettings
from tacit_ls.settings.url import is_loopback
from tacit_ls.team.team import Team

# Longer than a load balancer keeps a connection idle, or it would send into one that is closing.
_KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """Returns the socket and its URL."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        message = f"{host}:{port} cannot be used: {error.strerror}. Give another --port or --host."
        raise TacitError("bad_address", message) from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = f"[{host}]" if family == socket.AF_INET6 else host
    return listening, f"http://{name}:{listening.getsockname()[1]}"


def serve(home: Home, settings: ServerSettings, models: Settings, host: str, port: int) -> None:
    for url in settings.model_urls(models):
        if is_loopback(url) and urlsplit(url).port == port:
            message = (
                f"Its model server would be itself, on port {port}. Set TACIT_MODEL_URL to vLLM's."
            )
            raise TacitError("bad_settings", message)

    async def run() -> None:
        team = Team(home, settings, models)
        async with team.at_work():
            server = Server(team)
            settle_in()
            listening, url = listen(host, port)
            log("listening", url=url, upstreams=[each.line.url for each in team.upstreams.every])
            await server.serve([listening])
        log("stopped")

    with asyncio.Runner(loop_factory=_fastest_loop()) as runner:
        runner.run(run())


class Server(uvicorn.Server):
    """It keeps listening while it drains, so that `/ready` can tell a load balancer."""

    def __init__(self, team: Team) -> None:
        config = uvicorn.Config(
            build_app(team),
            log_config=None,
            access_log=False,
            server_header=False,
            lifespan="off",
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=1,
            ws_max_size=team.settings.request_megabytes * 2**20,
        )
        super().__init__(config)
        self._team, self._deadline = team, float("inf")

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second signal does not wait."""
        seconds = 0 if self._team.is_draining else self._team.settings.drain_seconds
        self._team.is_draining, self._deadline = True, time.monotonic() + seconds

    async def on_tick(self, counter: int) -> bool:
        is_drained = self._team.is_draining and not self._team.running
        return await super().on_tick(counter) or is_drained or time.monotonic() > self._deadline


def _fastest_loop() -> Callable[[], asyncio.AbstractEventLoop]:
    with suppress(ImportError):  # Windows has none.
        import uvloop

        return uvloop.new_event_loop
    return asyncio.new_event_loop
