"""A user's requests and tokens in a minute, and their requests at once.

A minute starts with their first request. Tokens are reserved by estimate and settled afterwards,
so requests that arrive together cannot overspend.
"""

import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tacit_ls.settings.server import Tier
from tacit_ls.team.refusals import Busy
from tacit_ls.team.sharing import Shared, Unshared

RENEWING_SECONDS = 10

_MINUTE_MS = 60_000
# The places that a dead node held are free after this.
_LEASE_MS = 30_000
# These scripts do in Redis what `Limits` does within a node. A limit of 0 is none.
# `_ADMIT` answers with the limit reached and the milliseconds to wait, or '' and the minute's id.
_ADMIT = """
local minute, running, id = KEYS[1], KEYS[2], ARGV[1]
local tokens, most_requests, most_tokens, most_running, minute_ms, lease_ms =
  tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6], ARGV[7]
local now = redis.call('TIME')[1] * 1000
redis.call('ZREMRANGEBYSCORE', running, 0, now)
local used = redis.call('HMGET', minute, 'requests', 'tokens')
local requests, spent = tonumber(used[1]) or 0, tonumber(used[2]) or 0
if redis.call('ZSCORE', running, id) then return {'', redis.call('HGET', minute, 'id') or ''} end
if most_requests > 0 and requests >= most_requests then
  return {'requests_per_minute', redis.call('PTTL', minute)} end
if most_tokens > 0 and spent > 0 and spent + tokens > most_tokens then
  return {'tokens_per_minute', redis.call('PTTL', minute)} end
if most_running > 0 and redis.call('ZCARD', running) >= most_running then
  return {'concurrency', 1000} end
if redis.call('HSETNX', minute, 'id', id) == 1 then redis.call('PEXPIRE', minute, minute_ms) end
redis.call('HINCRBY', minute, 'requests', 1)
redis.call('HINCRBY', minute, 'tokens', tokens)
redis.call('ZADD', running, now + lease_ms, id)
redis.call('PEXPIRE', running, lease_ms)
return {'', redis.call('HGET', minute, 'id')}
"""
_SETTLE = """
if redis.call('ZREM', KEYS[2], ARGV[1]) == 1 and redis.call('HGET', KEYS[1], 'id') == ARGV[2] then
  redis.call('HINCRBY', KEYS[1], 'tokens', ARGV[3]) end
"""
_RENEW = """
redis.call('ZADD', KEYS[2], 'XX', redis.call('TIME')[1] * 1000 + ARGV[2], ARGV[1])
redis.call('PEXPIRE', KEYS[2], ARGV[2])
"""


@dataclass
class _Minute:
    ends: float = 0
    requests: int = 0
    tokens: int = 0

    def refusal(self, tier: Tier, tokens: int, running: int) -> tuple[str, float] | None:
        """The limit that is reached, and the seconds to wait."""
        left = self.ends - time.monotonic()
        if tier.requests_per_minute and self.requests >= tier.requests_per_minute:
            return "requests_per_minute", left
        # A request above the whole limit gets a minute to itself, or it could never run.
        most_tokens = tier.tokens_per_minute
        if most_tokens and self.tokens > 0 and self.tokens + tokens > most_tokens:
            return "tokens_per_minute", left
        if tier.concurrency and running >= tier.concurrency:
            return "concurrency", 1
        return None


@dataclass(eq=False)
class Pass:
    user: str
    reserved: int
    minute: _Minute
    shared_minute: bytes | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


class Limits:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._minutes: dict[str, _Minute] = {}
        self._running: dict[str, set[Pass]] = {}

    async def admit(self, user: str, tier: Tier, tokens: int) -> Pass:
        minute = self._minutes.get(user)
        if minute is None or minute.ends <= time.monotonic():
            minute = self._minutes[user] = _Minute(time.monotonic() + _MINUTE_MS / 1000)
        admitted = Pass(user, tokens, minute)
        running = self._running.setdefault(user, set())
        limits = (
            each or 0
            for each in (tier.requests_per_minute, tier.tokens_per_minute, tier.concurrency)
        )
        try:
            limit, detail = await self._run(
                _ADMIT, admitted, tokens, *limits, _MINUTE_MS, _LEASE_MS
            )
            refusal = (limit.decode(), detail / 1000) if limit else None
            admitted.shared_minute = detail
        except Unshared:
            refusal = minute.refusal(tier, tokens, len(running))
        if refusal:
            raise _refused(tier, *refusal)
        # Counted here in any case, so that the limits still hold on this node if Redis goes.
        minute.requests += 1
        minute.tokens += tokens
        running.add(admitted)
        return admitted

    async def settle(self, admitted: Pass, tokens: int) -> None:
        self._running[admitted.user].discard(admitted)
        admitted.minute.tokens += tokens - admitted.reserved
        if admitted.shared_minute is not None:
            with suppress(Unshared):
                await self._run(
                    _SETTLE, admitted, admitted.shared_minute, tokens - admitted.reserved
                )

    async def renew(self) -> None:
        with suppress(Unshared):
            for admitted in [each for running in self._running.values() for each in running]:
                await self._run(_RENEW, admitted, _LEASE_MS)

    async def _run(self, script: str, admitted: Pass, *arguments: int | bytes) -> Any:
        keys = (f"tacit:{{{admitted.user}}}:{each}" for each in ("minute", "running"))
        words: tuple[Any, ...] = (script, 2, *keys, admitted.id, *arguments)
        return await self._shared.use(lambda redis: redis.execute_command("EVAL", *words))  # type: ignore[no-untyped-call]


def _refused(tier: Tier, limit: str, seconds: float) -> Busy:
    what = "requests at once" if limit == "concurrency" else limit.replace("_", " ")
    message = (
        f"You are at your limit of {getattr(tier, limit):,} {what}. Wait, or ask for a higher tier."
    )
    return Busy("rate_limit_exceeded", message, seconds)
