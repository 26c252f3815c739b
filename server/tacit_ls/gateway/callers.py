"""What a route is given: the node, and the caller's key."""

from typing import Annotated

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer

from tacit_ls.memory.team.people import Key
from tacit_ls.team.team import Team

# The Gate has checked it already. This only says so in /openapi.json.
BEARER = Security(HTTPBearer(auto_error=False))


async def _team(request: Request) -> Team:
    team: Team = request.app.state.team
    return team


async def _key(request: Request, _: Annotated[object, BEARER]) -> Key:
    key: Key = request.scope["key"]
    return key


Node = Annotated[Team, Depends(_team)]
Caller = Annotated[Key, Depends(_key)]
