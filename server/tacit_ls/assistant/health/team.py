"""What `tacit doctor` finds between this machine and its team server."""

import asyncio

from tacit_ls.assistant.health.finding import Finding
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.team_copy import TeamCopy, remote_of
from tacit_ls.model.team import TeamServer, team_url
from tacit_ls.settings.schema import Settings
from tacit_ls.workspace.repository import Repository

_SECONDS = 10


async def examine_team(settings: Settings, home: Home, repository: Repository) -> list[Finding]:
    if not settings.is_in_a_team:
        return []
    url, remote = team_url(settings), remote_of(repository)
    version, lessons = TeamCopy.of(home, remote, url).read() if remote and url else ("", ())
    found, teams_version = await _ask_the_server(settings, home, remote, version)

    kept = f"Lessons in this machine's copy: {len(lessons)}."
    if remote is None:
        text = "A team knows a repository by its remote, and this has none. Add one with git."
    elif teams_version is None:
        text = kept if version else "This repository has not synced yet."
    elif teams_version != version:
        text = f"{remote} is behind its team. {kept} `tacit lessons` syncs it."
    else:
        return [*found, Finding("ok", "Team", f"{remote} is in sync. {kept}")]
    return [*found, Finding("note", "Team", text)]


async def _ask_the_server(
    settings: Settings, home: Home, remote: str | None, version: str
) -> tuple[list[Finding], str | None]:
    """Also gives the version of the team's lessons for `remote`, if the server told it."""
    found = []
    try:
        server = TeamServer(settings, home)
        try:
            async with asyncio.timeout(_SECONDS):
                key = (await server.ask("GET", "me"))["key"]
                whose = f"{key['name']}'s, with the scopes {', '.join(key['scopes'])}"
                found.append(Finding("ok", "Team", f"{server.url} answers. The key is {whose}."))
                if remote is None:
                    return found, None
                active = await server.ask(
                    "GET", "lessons/active", repository=remote, version=version
                )
                return found, active["version"]
        finally:
            await server.close()
    except TacitError as error:
        problem = error.message
    except TimeoutError:
        problem = f"The team server did not answer in {_SECONDS} seconds. Check TACIT_TEAM_URL."
    except (LookupError, TypeError):
        problem = "That is not a team server. Set TACIT_TEAM_URL to the address of `tacit serve`."
    return [*found, Finding("problem", "Team", problem)], None
