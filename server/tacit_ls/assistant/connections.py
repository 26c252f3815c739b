"""Clients of a server, one for each Settings that has been in force."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from tacit_ls.home import Home
from tacit_ls.settings.schema import Settings


class _Closing(Protocol):
    async def aclose(self) -> None: ...


Client = TypeVar("Client", bound=_Closing)


class Connections(Generic[Client]):
    """Earlier ones stay open, since a request may still be streaming through one."""

    def __init__(self, connect: Callable[[Settings, Home], Client], home: Home) -> None:
        self._connect, self._home = connect, home
        self._open: list[tuple[Settings, Client]] = []

    def for_settings(self, settings: Settings) -> Client:
        for known, client in self._open:
            if known == settings:
                return client
        self._open.append((settings, client := self._connect(settings, self._home)))
        return client

    async def close(self) -> None:
        while self._open:
            _, client = self._open.pop()
            await client.aclose()
