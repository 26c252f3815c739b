"""HTTP to the team server's lessons, from a member's machine."""

from contextlib import suppress
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.model.connection import Connection, as_json, settings_for
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.schema import Settings


def team_url(settings: Settings) -> str | None:
    return settings.team_url or settings.model_url


class TeamServer(Connection):
    def __init__(self, settings: Settings, home: Home) -> None:
        """This blocks, since it may ask the keychain."""
        if (url := team_url(settings)) is None:
            message = "No team server is set. Set TACIT_TEAM_URL to the address of `tacit serve`."
            raise TacitError("no_team", message)
        super().__init__(url, settings_for(url, settings, home, settings.team_api_key))
        self._is_known = settings.team_url is not None

    async def ask(
        self, method: str, path: str, body: object = None, **query: str | int | None
    ) -> Any:
        """A model server is told nothing until its list of models shows it to be a team's."""
        if not self._is_known:
            listing = await self._answer("GET", "models")
            if not isinstance(listing, dict) or listing.get("server") != "tacit":
                raise self._not_a_team_server()
            self._is_known = True
        return await self._answer(method, path, body, **query)

    async def _answer(
        self, method: str, path: str, body: object = None, **query: str | int | None
    ) -> Any:
        given = {name: value for name, value in query.items() if value}
        try:
            response = await self.fetch(method, path, given, **as_json(body))
        except TacitError as error:
            if error.code == "bad_certificate":
                raise
            if error.code == "too_large":
                message = f"The team server at {self.url} sent too much. Ask for less at once."
                raise TacitError(error.code, message) from error
            message = f"The team server at {self.url} did not answer. Try again when it is back."
            raise TacitError("team_unreachable", message) from error
        if response.status_code == 204:
            return None
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if response.is_success:
                return response.json()
            refusal = response.json()["error"]
            said = Mask(self._settings.secrets).hide(str(refusal["message"]))[:400]
            raise TacitError(str(refusal["code"]), f"The team server at {self.url} said: {said}")
        if response.is_server_error:
            message = f"The team server at {self.url} failed (HTTP {response.status_code})."
            raise TacitError("team_unreachable", f"{message} Try again when it is back.")
        raise self._not_a_team_server()

    def _not_a_team_server(self) -> TacitError:
        return TacitError(
            "no_team",
            f"{self.url} is not a team server. Set TACIT_TEAM_URL to the address of `tacit serve`.",
        )
