"""What goes to a model and what comes back."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

from tacit_ls.text.tokens import count_tokens

# What a chat template adds around each message, and once for the whole request.
_MESSAGE_TOKENS = 8
_TEMPLATE_TOKENS = 40
_TINY = re.compile(r"(?i)(?<![a-z\d.])(?:\d{2,3}m|0\.\db)(?![a-z])")
_WHOLE = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls")


class Message(TypedDict):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: NotRequired[list[dict[str, Any]]]
    tool_call_id: NotRequired[str]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    fault: str = ""
    """Why its arguments could not be read."""


@dataclass(frozen=True)
class RawCall:
    """A call, or a streamed piece of one, as the server's own parser gives it."""

    index: int | None
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Model:
    name: str
    window: int
    server: Literal["vllm", "llama.cpp", "ollama", "embedded", "other"] = "other"
    window_is_guessed: bool = False
    parent: str | None = field(default=None, compare=False)
    """What it is an adapter of."""
    source: str | None = field(default=None, compare=False)
    """What its server says that the base was loaded from."""
    takes_tools: bool = field(default=True, compare=False)
    """Whether it is worth trying `tools`."""
    listed: tuple[str, ...] = field(default=(), compare=False)
    """Every model and adapter that its server had when it was asked."""

    @property
    def base_names(self) -> tuple[str, ...]:
        """An adapter's own name says nothing of what it can do."""
        name = self.parent or self.name
        return (name, self.source) if self.source else (name,)

    @property
    def is_tiny(self) -> bool:
        """Under a billion parameters, going by its base's name."""
        return _TINY.search(self.base_names[0]) is not None


@dataclass(frozen=True)
class Reply:
    text: str
    finish: str | None
    """`stop` for a whole reply, `length` at the token limit, and None if the stream just ended."""
    calls: tuple[RawCall, ...] = ()

    @property
    def is_whole(self) -> bool:
        return self.finish in _WHOLE


def count_prompt(messages: Iterable[Message]) -> int:
    return _TEMPLATE_TOKENS + sum(map(count_message, messages))


def count_message(message: Message) -> int:
    calls = count_tokens(json.dumps(message["tool_calls"])) if "tool_calls" in message else 0
    return count_tokens(message["content"]) + calls + _MESSAGE_TOKENS
