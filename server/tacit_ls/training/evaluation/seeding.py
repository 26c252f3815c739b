"""The client that an evaluation asks through."""

from tacit_ls.home import Home
from tacit_ls.model.client import ModelClient
from tacit_ls.model.filling import Filler
from tacit_ls.settings.schema import Settings


class SeededClient(ModelClient):
    """It also has a Filler with the same seed, so that one Call serves every kind of suite."""

    def __init__(self, settings: Settings, home: Home, seed: int) -> None:
        super().__init__(settings, home, seed)
        self._filler: Filler | None = None

    @property
    def filler(self) -> Filler:
        """Made when it is first wanted, since none can be made for the embedded model."""
        if self._filler is None:
            self._filler = Filler(self.settings, self._home, self._seed)
        return self._filler

    async def aclose(self) -> None:
        if self._filler:
            await self._filler.aclose()
        await super().aclose()
