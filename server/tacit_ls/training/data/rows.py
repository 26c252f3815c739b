"""A Row is one line of a dataset, in one of trl's shapes, and what we know about it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

Format = Literal["sft", "dpo", "kto"]
Origin = Literal["edit", "agent", "commit", "own"]


class Drop(StrEnum):
    """Why something is in no dataset. Each reads on from a count."""

    UNDECIDED = "neither accepted nor rejected"
    REJECTED = "rejected"
    REMOVED = "deleted afterwards"
    UNCORRECTED = "kept as the model wrote them"
    UNCHANGED = "left the code as it was"
    NO_REQUEST = "had no request to learn from"
    PAUSED = "made while learning was paused"
    PRIVATE = "from files that are private now"
    SECRET = "wrote a secret"
    UNFINISHED = "were tasks that did not finish"
    UNTRACEABLE = "were tasks whose corrections fit no tool call"
    SCATTERED = "were commits that changed more than one place"
    UNSOUND = "were commits that revert, were reverted, fix up or do not parse"
    OTHER_FORMAT = "were your rows in another format"
    TOO_LONG = "too long"
    LOW_QUALITY = "below the least quality"
    DUPLICATE = "repeated an earlier one"


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    fingerprint: str
    """Duplicates share it."""
    origin: Origin
    quality: float
    """From 0 to 1."""
    time: datetime | None = None

    @property
    def texts(self) -> tuple[list[Any], list[Any]]:
        """The messages that the model is given, and those that it is taught."""
        if messages := self.fields.get("messages"):
            taught = [each for each in messages[:-1] if each.get("tool_calls")] + messages[-1:]
            return [each for each in messages if each not in taught], taught
        return self.fields["prompt"], self.fields.get("chosen") or self.fields["completion"]
