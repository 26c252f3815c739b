"""HTTP to the team server's lessons, from a member's machine."""

from collections.abc import Mapping
from contextlib import suppress
from json import dumps
from ssl import SSLError
from typing import Any

import httpx

from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.model import failures
from tacit_ls.model.connection import Connection
from tacit_ls.privacy.mask import Mask
from tacit_ls.settings.keys import load_key
from tacit_ls.settings.schema import Settings


def team_url(settings: Settings) -> str | None:
    return settings.team_url or settings.model_url


class TeamServer(Connection):
    def __init__(self, settings: Settings, home: Home) -> None:
        """This blocks. The model server's key and headers are for that server alone."""
        if (url := team_url(settings)) is None:
            message = "No team server is set. Set TACIT_TEAM_URL to the address of `tacit serve`."
            raise TacitError("no_team", message)
        own: dict[str, object] = {}
        if url != settings.model_url:
            own = {"api_key": settings.team_api_key or load_key(home, url), "headers": {}}
        elif settings.team_api_key:
            own = {"api_key": settings.team_api_key}
        super().__init__(url, Settings.model_validate(dict(settings) | own))
        self._is_known = settings.team_url is not None

    async def ask(
        self, method: str, path: str, body: object = None, **query: str | int | None
    ) -> Any:
        """A model server is told nothing until its list of models shows it to be a team's."""
        if not self._is_known:
            listing = await self._answer("GET", "models", None, {})
            if not isinstance(listing, dict) or listing.get("server") != "tacit":
                raise self._not_a_team_server()
            self._is_known = True
        return await self._answer(method, path, body, query)

    async def _answer(
        self, method: str, path: str, body: object, query: Mapping[str, str | int | None]
    ) -> Any:
        url = self._base.copy_with(path=f"{self._base.path}/{path}")
        try:
            response = await self._http.request(
                method,
                url.copy_merge_params({name: each for name, each in query.items() if each}),
                content=None if body is None else dumps(body),
                headers=None if body is None else {"Content-Type": "application/json"},
            )
        except (httpx.RequestError, SSLError) as error:
            failure = failures.from_transport(error, self.url, self._settings.timeout)
            if failure.code == "bad_certificate":
                raise failure from error
            message = f"The team server at {self.url} did not answer. Try again when it is back."
            raise TacitError("team_unreachable", message) from error
        if response.status_code == 204:
            return None
        with suppress(ValueError, LookupError, TypeError):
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
