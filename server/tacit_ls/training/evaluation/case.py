"""A Case is one question of a suite, and a Verdict is how a model did on it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from tacit_ls.agent.call import Call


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
