"""An Observation: one thing that happened to a Suggestion. docs/memory.md describes each field."""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, JsonValue

from tacit_ls.privacy.nested import hidden_within

_FREE_TEXT = (
    "instruction",
    "prompt",
    "before",
    "target",
    "after",
    "model_text",
    "shown_text",
    "final_text",
    "reason",
    "details",
)


class Observation(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())

    id: str = Field(default_factory=lambda: str(uuid.uuid4()), min_length=1)
    kind: str = Field(min_length=1)
    """A plain string, because a later release may write kinds that this one does not know."""
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    repository: str = ""
    branch: str | None = None
    commit: str | None = None
    trace: str | None = None

    suggestion: str | None = None
    refines: str | None = None
    source: str | None = None
    intent: str | None = None
    model: str | None = None

    path: str | None = None
    language: str | None = None
    line: int | None = Field(default=None, ge=0, lt=2**31)
    instruction: str | None = None
    prompt: list[dict[str, JsonValue]] | None = None
    before: str | None = None
    target: str | None = None
    after: str | None = None
    model_text: str | None = None
    shown_text: str | None = None
    final_text: str | None = None
    reason: str | None = None
    details: dict[str, JsonValue] = Field(default_factory=dict)

    @property
    def timestamp(self) -> str:
        """Its time, as text that sorts."""
        return self.time.astimezone(UTC).isoformat(timespec="microseconds")

    def detail(self, name: str) -> str:
        """Empty unless it is text: `details` may have been imported, and hold anything."""
        value = self.details.get(name)
        return value if isinstance(value, str) else ""

    def listed(self, name: str) -> tuple[str, ...]:
        values = self.details.get(name)
        if not isinstance(values, list):
            return ()
        return tuple(each for each in values if isinstance(each, str))

    def masked(self, hide: Callable[[str], str]) -> "Observation":
        """Fit to be stored. The other fields keep their words, but a path need not be UTF-8."""
        plain = {name: hidden_within(each, str) for name, each in self if name not in _FREE_TEXT}
        hidden = {name: hidden_within(getattr(self, name), hide) for name in _FREE_TEXT}
        return self.model_copy(update=plain | hidden)
