"""A caller's own things: who they are, tokens, keys and usage. An administrator sees everyone's."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from tacit_ls.errors import TacitError
from tacit_ls.gateway.callers import Caller, Node
from tacit_ls.gateway.gate import bearer_in
from tacit_ls.memory.team import audit
from tacit_ls.memory.team.people import Key
from tacit_ls.memory.team.usage import UsedInAnHour, usage_since
from tacit_ls.settings.server import Tier
from tacit_ls.team.access import TOKEN_SECONDS
from tacit_ls.team.keys import PREFIX, NewKey, create_key, may, require, revoke_key

router = APIRouter(prefix="/v1")


class Me(BaseModel):
    key: Key
    tiers: dict[str, Tier]


class Token(BaseModel):
    token: str
    expires: int


class MadeKey(BaseModel):
    secret: str
    key: Key


@router.get("/me")
async def me(team: Node, key: Caller) -> Me:
    return Me(key=key, tiers=team.settings.tiers)


@router.post("/tokens")
async def make_token(
    team: Node,
    key: Caller,
    request: Request,
    seconds: Annotated[int, Query(ge=1, le=TOKEN_SECONDS)] = TOKEN_SECONDS,
) -> Token:
    if not bearer_in(request.headers).startswith(PREFIX):
        raise TacitError("forbidden", "A token cannot renew itself. Send the key.")
    token, expires = await team.access.token_for(key, seconds)
    return Token(token=token, expires=expires)


@router.get("/keys")
async def list_keys(team: Node, key: Caller) -> list[Key]:
    return await asyncio.to_thread(team.people.keys, _whose(key))


@router.post("/keys", status_code=201)
async def make_key(team: Node, key: Caller, asked: NewKey) -> MadeKey:
    secret, made = await asyncio.to_thread(create_key, team.people, asked, team.settings.tiers, key)
    return MadeKey(secret=secret, key=made)


@router.delete("/keys/{id}", status_code=204)
async def revoke(team: Node, key: Caller, id: str) -> None:
    await asyncio.to_thread(revoke_key, team.people, id, key)
    team.access.forget()


@router.get("/usage")
async def usage(
    team: Node, key: Caller, days: Annotated[int, Query(ge=1, le=366)] = 14
) -> list[UsedInAnHour]:
    await team.meter.save()
    return await asyncio.to_thread(
        usage_since, team.database, time.time() - days * 86_400, _whose(key)
    )


@router.get("/audit")
async def audit_log(
    team: Node,
    key: Caller,
    most: Annotated[int, Query(ge=1, le=1000)] = 100,
    before: Annotated[float | None, Query(allow_inf_nan=False)] = None,
) -> list[audit.AuditEntry]:
    require(key, "admin")
    return await asyncio.to_thread(audit.entries, team.database, most, before)


def _whose(key: Key) -> str | None:
    return None if may(key, "admin") else key.user
