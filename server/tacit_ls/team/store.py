"""Which database is the team's."""

from tacit_ls.home import Home
from tacit_ls.memory.team.database import Database
from tacit_ls.settings.server import ServerSettings


def database_of(home: Home, settings: ServerSettings) -> Database:
    url = settings.database_url
    return Database(url.get_secret_value() if url else None, home.team_file)
