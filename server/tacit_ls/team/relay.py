"""One request, from a caller's limits through the cache to the first upstream that answers."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace

from tacit_ls.errors import TacitError
from tacit_ls.logs import current_trace, log
from tacit_ls.memory.team.people import Key
from tacit_ls.memory.team.usage import Used
from tacit_ls.settings.server import ServerSettings
from tacit_ls.team.access import Access
from tacit_ls.team.answers import THE_CALLERS, Tally, is_sound
from tacit_ls.team.cache import LARGEST, Cache
from tacit_ls.team.keys import require
from tacit_ls.team.limits import Limits
from tacit_ls.team.meter import Meter
from tacit_ls.team.requests import Asked, Body
from tacit_ls.team.upstreams import Upstream, Upstreams


@dataclass(frozen=True)
class Piece:
    content: bytes
    """Whole events of a stream, or else all of the answer."""
    is_a_stream: bool
    is_cached: bool = False

    @property
    def is_last(self) -> bool:
        return not self.is_a_stream or self.content.rstrip().endswith(b"[DONE]")


@dataclass(frozen=True)
class Relay:
    settings: ServerSettings
    secrets: list[str]
    access: Access
    limits: Limits
    cache: Cache
    upstreams: Upstreams
    meter: Meter
    lessons: Callable[[Key, str, str], Awaitable[list[str]]]
    """For a caller, a repository and a question."""

    async def answer(self, key: Key, asked: Asked) -> AsyncGenerator[Piece]:
        """Nothing is yielded before the first token. Closing it hangs up on the model."""
        require(key, "models")
        tier = self.settings.tier(key.tier)
        started, tally, used = time.perf_counter(), Tally(self.secrets), Used(requests=1)
        admitted = await self.limits.admit(key.user, tier, asked.prompt_tokens + asked.reply_tokens)
        try:
            async with aclosing(self._cached_or_fresh(key, asked, tally)) as pieces:
                async for piece in pieces:
                    if piece.is_cached:
                        used = replace(used, cached=1)
                    elif piece.is_a_stream and not used.streams:
                        used = replace(
                            used, streams=1, first_token_seconds=time.perf_counter() - started
                        )
                    yield piece
        except TacitError:
            used = replace(used, errors=1)
            raise
        except asyncio.CancelledError:
            tally.has_begun = True  # The model has been reading the prompt.
            raise
        finally:
            used += _cost(asked, tally, time.perf_counter() - started)
            self.meter.add(key.user, asked.route, used, tally.tool_calls)
            await asyncio.shield(
                self.limits.settle(admitted, used.prompt_tokens + used.completion_tokens)
            )

    async def _cached_or_fresh(self, key: Key, asked: Asked, tally: Tally) -> AsyncGenerator[Piece]:
        asked = await self._with_lessons(key, asked)
        name = self._name_in_the_cache(key, asked)
        if name and asked.caching != "no-cache" and (found := await self.cache.get(name)):
            yield Piece(found, asked.streams, is_cached=True)
            return
        kept, last = bytearray(), None
        async with aclosing(self._fresh(key, asked, tally)) as pieces:
            async for piece in pieces:
                if name and len(kept) <= LARGEST:
                    kept += piece.content
                # A client hangs up at the end of its answer, so that is held until it is cached.
                if piece.is_last:
                    last = piece
                    break
                yield piece
        if name and len(kept) <= LARGEST and is_sound(asked, bytes(kept)):
            await self.cache.put(name, bytes(kept))
        if last:
            yield last

    async def _with_lessons(self, key: Key, asked: Asked) -> Asked:
        if not asked.lessons_of:
            return asked
        lessons = await self.lessons(key, asked.lessons_of, asked.question)
        return replace(asked, body=asked.taught(lessons)) if lessons else asked

    def _name_in_the_cache(self, key: Key, asked: Asked) -> str | None:
        """None if the answer is not to be kept."""
        if not self.cache.seconds or not asked.is_deterministic or asked.caching == "no-store":
            return None
        return self.cache.name(key.user, asked.route, _encoded(asked.body))

    async def _fresh(self, key: Key, asked: Asked, tally: Tally) -> AsyncGenerator[Piece]:
        embeds, body = asked.route == "embeddings", asked.body
        if not embeds:
            body = body | {"cache_salt": await self.access.salt(key, body.get("cache_salt"))}
        if asked.streams:
            body = body | {
                "stream_options": (body.get("stream_options") or {}) | {"include_usage": True}
            }
        failure: TacitError = self.upstreams.unavailable()
        # With the user, since their salt keeps even an equal prefix apart.
        for upstream in self.upstreams.in_order(
            body.get("model"), key.user + asked.prefix, embeds=embeds
        ):
            order = {"priority": asked.priority} if upstream.is_vllm and not embeds else {}
            try:
                async with aclosing(self._from(upstream, asked, body | order, tally)) as pieces:
                    async for piece in pieces:
                        yield piece
                return
            except TacitError as error:
                log(
                    "upstream.failed",
                    url=upstream.line.url,
                    outcome=error.code,
                    begun=tally.has_begun,
                )
                if tally.has_begun or error.code in THE_CALLERS.values():
                    raise
                tally.events = 0
                if error.code != "no_upstream":
                    failure = error
                # An error's status may be this request's doing, and says nothing of the server.
                if error.code in ("no_upstream", "upstream_silent"):
                    upstream.mark(is_up=False)
        raise failure

    async def _from(
        self, upstream: Upstream, asked: Asked, body: Body, tally: Tally
    ) -> AsyncGenerator[Piece]:
        upstream.running += 1
        try:
            async with upstream.line.request(
                asked.route, _encoded(body), current_trace()
            ) as answer:
                async for content in tally.passed_on(answer, asked):
                    yield Piece(content, asked.streams)
        finally:
            upstream.running -= 1


def _cost(asked: Asked, tally: Tally, seconds: float) -> Used:
    """Where the model server did not tell, an event is taken for a token."""
    if tally.prompt_tokens is not None:
        prompt, completion = tally.prompt_tokens, tally.completion_tokens or 0
    else:
        prompt = asked.prompt_tokens if tally.has_begun else 0
        completion = min(tally.events, asked.reply_tokens)
    return Used(prompt_tokens=prompt, completion_tokens=completion, seconds=seconds)


def _encoded(body: Body) -> bytes:
    try:
        return json.dumps(body, separators=(",", ":"), allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise TacitError(
            "bad_request", "The body has a number or a depth that JSON cannot carry."
        ) from None
