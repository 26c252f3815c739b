"""What the commands that run on the team server's machine need."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from tacit_ls.extras import require_extra
from tacit_ls.home import Home

if TYPE_CHECKING:
    from tacit_ls.memory.team.database import Database

_MODULES_OF_THE_EXTRA = (
    "aiohttp",
    "cachetools",
    "fastapi",
    "prometheus_client",
    "psycopg",
    "redis",
    "uvicorn",
)


def require_the_extra() -> None:
    require_extra("team", *_MODULES_OF_THE_EXTRA)


@contextmanager
def team_database() -> Iterator["Database"]:
    from tacit_ls.settings.server import load_server_settings
    from tacit_ls.team.store import database_of

    require_the_extra()
    with closing(database_of(Home.find(), load_server_settings(Home.find()))) as database:
        yield database
