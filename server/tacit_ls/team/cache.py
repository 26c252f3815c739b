"""Answers to requests that can have only one. Each is kept for the user who asked, and no other."""

import hashlib
from collections.abc import MutableMapping
from contextlib import suppress

from cachetools import TTLCache

from tacit_ls.team.sharing import Shared, Unshared

LARGEST = 1_000_000

_BYTES_IN_A_NODE = 64_000_000


class Cache:
    def __init__(self, shared: Shared, seconds: int) -> None:
        self._shared, self.seconds = shared, seconds
        self._own: MutableMapping[str, bytes] = TTLCache(
            _BYTES_IN_A_NODE, seconds or 1, getsizeof=len
        )

    @staticmethod
    def name(user: str, path: str, body: bytes) -> str:
        return f"tacit:{{{user}}}:answer:{hashlib.sha256(path.encode() + body).hexdigest()}"

    async def get(self, name: str) -> bytes | None:
        try:
            found = await self._shared.use(lambda redis: redis.get(name))
        except Unshared:
            return self._own.get(name)
        return found if isinstance(found, bytes) else None

    async def put(self, name: str, answer: bytes) -> None:
        if not self._shared.is_configured:
            self._own[name] = answer
        with suppress(Unshared):
            await self._shared.use(lambda redis: redis.set(name, answer, ex=self.seconds))
