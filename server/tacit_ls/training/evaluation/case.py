"""A Case is one question of a suite, and a Verdict is how a model did on it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from tacit_ls.agent.call import Call
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.errors import TacitError


class Verdict(BaseModel):
    model_config = ConfigDict(frozen=True)

    passed: bool
    reason: str = ""
    """Why it did not pass."""
    answer: str = ""
    measures: dict[str, float] = Field(default_factory=dict)
    """Each is averaged over the suite, and paired when two runs are compared."""


@dataclass(frozen=True)
class Case:
    id: str
    content: str
    """All that it asks and expects. A stored Verdict counts only while this is the same."""
    attempt: Callable[[Call], Awaitable[Verdict]]
    """A reply that cannot be used is a Verdict. It raises only if the model could not be asked."""


def raise_if_the_servers(error: TacitError) -> None:
    """A server's failure ends the run. Only the model's own may become a Verdict."""
    # When a second try fails, that is only the cause of the first one's Refusal.
    if isinstance(error, Refusal) and isinstance(error.__cause__, TacitError):
        error = error.__cause__
    if not isinstance(error, Refusal) and error.code != "too_long":
        raise error from None
