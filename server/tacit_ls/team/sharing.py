"""Redis, through which nodes share limits and cached answers. No request fails for want of it."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from tacit_ls.errors import TacitError
from tacit_ls.logs import log_failure

Result = TypeVar("Result")

_PATIENCE_SECONDS = 2
_REST_SECONDS = 2


class Unshared(Exception):
    """There is no Redis, or it is down. Then each node keeps its own counts."""


class Shared:
    def __init__(self, url: str | None) -> None:
        self._redis: Redis | None = None
        self._down_until = 0.0
        if not url:
            return
        try:
            pool = BlockingConnectionPool.from_url(
                url,
                socket_timeout=_PATIENCE_SECONDS,
                socket_connect_timeout=_PATIENCE_SECONDS,
                retry=Retry(NoBackoff(), 1),
            )
        except ValueError:
            message = "TACIT_REDIS_URL must look like redis://host:6379."
            raise TacitError("bad_settings", message) from None
        self._redis = Redis.from_pool(pool)

    @property
    def is_configured(self) -> bool:
        return self._redis is not None

    async def use(self, work: Callable[[Redis], Awaitable[Result]]) -> Result:
        if self._redis is None or time.monotonic() < self._down_until:
            raise Unshared
        try:
            return await work(self._redis)
        except (RedisError, OSError) as error:
            log_failure("redis.failed", error)
            self._down_until = time.monotonic() + _REST_SECONDS
            raise Unshared from error

    async def is_up(self) -> bool:
        try:
            return bool(await self.use(lambda redis: redis.time()))
        except Unshared:
            return False

    async def close(self) -> None:
        if self._redis:
            await self._redis.aclose()
