"""The team's lessons."""

from tacit_ls.home import Home
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.people import Key
from tacit_ls.settings.schema import Settings
from tacit_ls.settings.server import ServerSettings
from tacit_ls.team.meter import Meter


class TeamLessons:
    def __init__(
        self,
        database: Database,
        meter: Meter,
        settings: ServerSettings,
        models: Settings,
        home: Home,
    ) -> None:
        pass

    async def for_prompt(self, key: Key, repository: str, question: str) -> list[str]:
        raise NotImplementedError

    async def tidy(self) -> None:
        pass

    async def close(self) -> None:
        pass
