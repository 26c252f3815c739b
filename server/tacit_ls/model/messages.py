"""What goes to a model and what comes back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from tacit_ls.text.tokens import count_tokens

# What a chat template adds around each message, and once for the whole request.
_MESSAGE_TOKENS = 8
_TEMPLATE_TOKENS = 40


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Model:
    name: str
    window: int
    server: Literal["vllm", "llama.cpp", "ollama", "embedded", "other"] = "other"
    window_is_guessed: bool = False
    aliases: tuple[str, ...] = field(default=(), compare=False)
    """What its server says that it was loaded from, or is an adapter of."""

    @property
    def is_tiny(self) -> bool:
        """Under a billion parameters, going by its name."""
        return re.search(r"(?i)(?<![a-z\d.])(?:\d{2,3}m|0\.\db)(?![a-z])", self.name) is not None


@dataclass(frozen=True)
class Reply:
    text: str
    finish: str | None
    """`stop` for a whole reply, `length` at the token limit, and None if the stream just ended."""

    @property
    def is_whole(self) -> bool:
        return self.finish in ("stop", "eos", "eos_token", "end_turn", "stop_sequence")


def count_prompt(messages: Iterable[Message]) -> int:
    return _TEMPLATE_TOKENS + sum(
        count_tokens(message["content"]) + _MESSAGE_TOKENS for message in messages
    )
