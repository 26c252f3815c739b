"""Watching an answer go by: whether it has begun, whether it is whole, and what it cost."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tacit_ls.errors import TacitError

# Most events are only more text, and are not worth parsing.
_HAS_NEWS = re.compile(rb'"finish_reason": ?"|"total_tokens"|"tool_calls"|"error"')
_SAYS_SOMETHING = ("content", "tool_calls", "reasoning", "reasoning_content", "refusal")


@dataclass
class Tally:
    has_begun: bool = False
    is_whole: bool = False
    has_failed: bool = False
    events: int = 0
    tool_calls: int = 0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    def take_event(self, event: bytes) -> bool:
        """True for one that holds nothing but the usage."""
        data = data_of(event)
        if data == b"[DONE]":
            self.has_begun = self.is_whole = True
        elif data:
            self.events += 1
            if not self.has_begun or _HAS_NEWS.search(data):
                chunk = self.take(data)
                return bool(chunk.get("usage")) and not chunk.get("choices")
        return False

    def take(self, data: bytes) -> dict[str, Any]:
        try:
            chunk: dict[str, Any] = json.loads(data)
            self.has_failed |= bool(chunk.get("error")) or chunk.get("object") == "error"
            for choice in chunk.get("choices") or ():
                said = choice.get("delta") or choice.get("message") or {}
                self.is_whole |= bool(choice.get("finish_reason"))
                self.has_begun |= self.is_whole or any(
                    (choice.get("text"), *map(said.get, _SAYS_SOMETHING))
                )
                self.tool_calls += sum(
                    bool((each.get("function") or {}).get("name"))
                    for each in said.get("tool_calls") or ()
                )
        except (ValueError, AttributeError, TypeError, RecursionError):
            message = "The model server answered with something other than OpenAI's JSON."
            raise TacitError("upstream_failed", message) from None
        with suppress(LookupError, TypeError, ValueError, OverflowError):
            self.prompt_tokens = max(int(chunk["usage"]["prompt_tokens"]), 0)
            self.completion_tokens = max(int(chunk["usage"].get("completion_tokens") or 0), 0)
        return chunk


def data_of(event: bytes) -> bytes:
    lines = (each[5:].strip() for each in event.split(b"\n") if each.startswith(b"data:"))
    return b"\n".join(lines)
