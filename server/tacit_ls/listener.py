"""How slow work tells whoever is waiting for it what is going on."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Answer(StrEnum):
    ONCE = "Allow once"
    ALWAYS = "Allow always"
    DENY = "Deny"


@dataclass(frozen=True)
class Question:
    text: str
    may_last: bool = False
    """Whether it may be allowed for good."""

    @property
    def choices(self) -> list[Answer]:
        return [each for each in Answer if self.may_last or each is not Answer.ALWAYS]


@dataclass(frozen=True)
class Step:
    """One use of a tool. It is told when it begins, and again when it is over."""

    number: int
    tool: str
    title: str
    state: Literal["running", "done", "failed"] = "running"
    detail: str = ""


def _ignore(*_: object) -> None:
    pass


async def _deny(_: Question) -> Answer:
    return Answer.DENY


@dataclass(frozen=True)
class Listener:
    text: Callable[[str], None] = _ignore
    """The next piece of the model's reply."""
    progress: Callable[[str, float | None], None] = _ignore
    """What is being waited for, and how much of it is done (0 to 1) where that is known."""
    notice: Callable[[str], None] = _ignore
    """Something the user must see even if they watch no progress bar, such as a download."""
    begun: Callable[[], None] = _ignore
    """The request has been found sound, and what follows may take long."""
    step: Callable[[Step], None] = _ignore
    ask: Callable[[Question], Awaitable[Answer]] = _deny
    """No answer means no."""
