"""The model servers behind the gateway: which are up, and which of them a request should try."""

import asyncio
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tacit_ls.errors import TacitError
from tacit_ls.logs import log
from tacit_ls.model.upstream import Line
from tacit_ls.team.refusals import Busy

Card = dict[str, Any]

_CHECK_SECONDS = 8
# A cached prefix is worth a somewhat longer queue, and not a far longer one.
_LEAD = 16
_AS_OPENAIS: Card = {"object": "model", "created": 0, "owned_by": "tacit"}


@dataclass(eq=False)
class Upstream:
    line: Line
    only_embeds: bool = False
    is_up: bool = True
    cards: list[Card] = field(default_factory=list)
    """As it last listed them."""
    running: int = 0
    problem: str = ""

    @property
    def is_vllm(self) -> bool:
        return any(each.get("owned_by") == "vllm" for each in self.cards)

    def serves(self, model: object) -> bool:
        return any(each["id"] == model for each in self.cards)

    def mark(self, *, is_up: bool, problem: str = "does not answer") -> None:
        if is_up and not self.is_up:
            log("upstream.up", url=self.line.url)
        elif self.is_up and not is_up:
            log("upstream.down", url=self.line.url, problem=problem)
        self.is_up, self.problem = is_up, problem

    async def check(self) -> None:
        try:
            async with asyncio.timeout(_CHECK_SECONDS), self.line.request("models") as answer:
                if answer.status in (401, 403):
                    return self.mark(is_up=False, problem="refuses this server's TACIT_API_KEY")
                cards = json.loads(await answer.read())["data"]
            self.cards = [each for each in cards if isinstance(each["id"], str)]
        except (TacitError, TimeoutError):
            return self.mark(is_up=False)
        except (ValueError, LookupError, TypeError, RecursionError):
            return self.mark(is_up=False, problem=f"lists no models (HTTP {answer.status})")
        return self.mark(is_up=True)


class Upstreams:
    def __init__(self, every: Sequence[Upstream]) -> None:
        self.every = every

    async def check(self) -> None:
        await asyncio.gather(*(each.check() for each in self.every))

    async def models(self) -> list[Card]:
        """Asked afresh, so that an adapter is listed once it is loaded."""
        up = [each for each in self.every if each.is_up]
        await asyncio.gather(*(each.check() for each in up or self.every))
        if not (up := [each for each in self.every if each.is_up]):
            raise self.unavailable()
        cards: dict[str, Card] = {}
        for card in (card for each in up for card in each.cards):
            earlier = cards.get(card["id"], {})
            cards[card["id"]] = _AS_OPENAIS | card | _shorter_window(card, earlier)
        return [*cards.values()]

    def in_order(self, model: object, prefix: str, *, embeds: bool) -> list[Upstream]:
        """Rendezvous hashing: every node agrees, and losing one upstream moves only its share.

        Those that are down come last, since they may be back.
        """
        able = [each for each in self.every if embeds or not each.only_embeds]
        # An embedding model that none of them lists is asked of the server for embeddings.
        otherwise = [each for each in able if each.only_embeds] or able
        able = [each for each in able if each.serves(model)] or otherwise
        least = min((each.running for each in able if each.is_up), default=0)

        def rank(each: Upstream) -> tuple[bool, bool, bytes]:
            weight = hashlib.sha256(f"{each.line.url} {prefix}".encode(errors="replace")).digest()
            is_overloaded = each.running > 2 * least + _LEAD
            return not each.is_up, is_overloaded, weight

        return sorted(able, key=rank)

    def unavailable(self) -> Busy:
        message = (
            f"The model server behind this one {self.every[0].problem}. Try again in a moment."
            if self.every
            else "This server has no model server behind it. Start it with TACIT_MODEL_URL set."
        )
        return Busy("no_upstream", message, 5)

    async def close(self) -> None:
        for each in self.every:
            await each.line.close()


def _shorter_window(card: Card, other: Card) -> Card:
    """A request may go to either of two upstreams, so it must fit both."""
    windows = [each.get("max_model_len") for each in (card, other)]
    known = [each for each in windows if isinstance(each, int) and each > 0]
    return {"max_model_len": min(known)} if known else {}
