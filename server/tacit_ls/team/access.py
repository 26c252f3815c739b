"""Who is calling: a key, or a JWT that stands for one."""

import asyncio
import hmac
import re
import time
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from functools import partial

import jwt
from cachetools import TTLCache

from tacit_ls.errors import TacitError
from tacit_ls.memory.team.database import Database
from tacit_ls.memory.team.people import Key, People
from tacit_ls.team.keys import PREFIX, digest_of
from tacit_ls.team.store import in_time

TOKEN_SECONDS = 8 * 3600

# A key is looked up again after this, so a revocation reaches every node within it.
_FRESH_SECONDS = 1
# While the database is down, a key that was good this recently stays so.
_GRACE_SECONDS = 300
# How long a lookup may take. A known key's can be short, since there is an answer to fall back on.
_KNOWN_SECONDS, _NEW_SECONDS = 2, 8
_A_TOKEN = re.compile(r"[\w-]+\.[\w-]+\.[\w-]+", re.ASCII)


@dataclass(frozen=True)
class _Known:
    key: Key
    checked: float


class Access:
    def __init__(self, database: Database, people: People, secret: str | None) -> None:
        self._database, self._people, self._secret = database, people, secret
        self._down_until = 0.0
        self._known: MutableMapping[str, _Known] = TTLCache(10_000, _GRACE_SECONDS)

    async def key_of(self, bearer: str) -> Key:
        if bearer.startswith(PREFIX):
            key = await self._found(digest_of(bearer), self._people.key_with)
        elif _A_TOKEN.fullmatch(bearer):
            key = await self._found(await self._key_in(bearer), self._people.key)
        else:
            key = None
        if key is None:
            problem = "is not known here" if bearer else "is missing"
            message = f"The API key {problem}. Send one from `tacit keys create` as a bearer token."
            raise TacitError("invalid_api_key", message)
        if key.revoked or (key.expires and key.expires <= time.time()):
            what = "was revoked" if key.revoked else "has expired"
            raise TacitError("invalid_api_key", f"This API key {what}. Ask for a new one.")
        return key

    async def token_for(self, key: Key, seconds: int) -> tuple[str, int]:
        """Returns the token and when it expires, which is no later than its key."""
        expires = int(min(time.time() + seconds, key.expires or float("inf")))
        claims = {"sub": key.id, "aud": "tacit", "exp": expires}
        return jwt.encode(claims, await self.secret(), "HS256"), expires

    async def salt(self, key: Key, own: object = None) -> str:
        """Nobody can work out another's, whatever salt they send themselves."""
        text = f"salt {key.user} {own or ''}".encode(errors="replace")
        return hmac.new((await self.secret()).encode(), text, "sha256").hexdigest()

    async def secret(self) -> str:
        self._secret = self._secret or await asyncio.to_thread(self._database.secret)
        return self._secret

    def forget(self) -> None:
        """After a revocation, which this node then honours at once."""
        self._known.clear()

    async def _key_in(self, token: str) -> str:
        try:
            claims = jwt.decode(
                token,
                await self.secret(),
                ["HS256"],
                audience="tacit",
                options={"require": ["exp", "sub"]},
            )
        except jwt.PyJWTError:
            raise TacitError(
                "invalid_api_key", "This token is not valid, or has expired. Sign in again."
            ) from None
        return str(claims["sub"])

    async def _found(self, name: str, look_up: Callable[[str], Key | None]) -> Key | None:
        known = self._known.get(name)
        if known and time.monotonic() < max(known.checked + _FRESH_SECONDS, self._down_until):
            return known.key
        try:
            key = await in_time(partial(look_up, name), _KNOWN_SECONDS if known else _NEW_SECONDS)
        except TacitError as error:
            if error.code == "database_down":
                self._down_until = time.monotonic() + _KNOWN_SECONDS
            if known is None:
                raise
            return known.key
        self._known.pop(name, None)
        if key:
            self._known[name] = _Known(key, time.monotonic())
        return key
