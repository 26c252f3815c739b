"""What members send to the team's memory, and what they see of it."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from tacit_ls.learning.given import Given
from tacit_ls.memory.observation import Observation
from tacit_ls.workspace.git_config import normalise_remote

State = Literal["proposed", "active", "rejected", "retired"]
Verdict = Literal["approve", "reject", "retire", "settle"]

Name = Annotated[str, StringConstraints(min_length=1, max_length=300, pattern=r"^[^\p{C}]*$")]
_Code = Annotated[str, StringConstraints(max_length=4000)]


def repository_named(remote: str) -> str:
    return normalise_remote(remote.strip()).lower()


def _not_empty(name: str) -> str:
    if not name:
        raise ValueError("write it as host/owner/name")
    return name


Remote = Annotated[Name, AfterValidator(repository_named), AfterValidator(_not_empty)]


class Evidence(BaseModel):
    """One correction."""

    path: Annotated[str, StringConstraints(max_length=1000)] = ""
    before: _Code = ""
    after: _Code = ""


class Share(BaseModel):
    model_config = ConfigDict(extra="forbid")

    repository: Remote
    lesson: Given
    evidence: list[Evidence] = Field(default=[], max_length=10)
    replaces: Name | None = None
    """A lesson that is retired when a maintainer approves this one."""
    contradicts: list[Name] = Field(default=[], max_length=10)


class Vote(BaseModel):
    user: str
    """A name."""
    time: float
    evidence: list[Evidence]


class Conflict(BaseModel):
    """With a lesson that is proposed or active."""

    id: str
    text: str
    state: State
    reason: Literal["same pattern", "reverse", "contradicts"]


class TeamLesson(BaseModel):
    id: str
    repository: str
    kind: Literal["note", "rewrite"]
    text: str
    lesson: Given
    state: State
    created: float
    changed: float
    decided_by: str | None
    """A name. None if votes made it active, nobody has decided, or that user was erased."""
    votes: list[Vote]
    replaces: str | None
    replaced_by: str | None
    conflicts: list[Conflict]


class RepositoryCounts(BaseModel):
    """How many lessons one repository has."""

    repository: str
    proposed: int = 0
    active: int = 0


class ActiveLessons(BaseModel):
    version: str
    lessons: list[Given] | None
    """None if the caller has this version already."""


class Acceptance(BaseModel):
    day: str
    """As 2025-01-31, in UTC."""
    suggested: int = 0
    accepted: int = 0
    rejected: int = 0


class Upload(BaseModel):
    repository: Remote
    observations: list[Observation] = Field(max_length=200)


class Forgotten(BaseModel):
    ids: list[Name] = Field(max_length=10_000)
