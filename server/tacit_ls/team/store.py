"""Which database is the team's, and not waiting for it for ever."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from tacit_ls.home import Home
from tacit_ls.memory.team.database import Database, is_down
from tacit_ls.settings.server import ServerSettings

Result = TypeVar("Result")


async def in_time(work: Callable[[], Result], seconds: float) -> Result:
    """A database that has frozen still takes packets, so its connection never times out."""
    try:
        return await asyncio.wait_for(asyncio.to_thread(work), seconds)
    except TimeoutError:
        raise is_down() from None


def database_of(home: Home, settings: ServerSettings) -> Database:
    url = settings.database_url
    return Database(url.get_secret_value() if url else None, home.team_file)
