"""The team's lessons. A caller sees those of the repositories that their key reaches."""

from typing import Annotated

from fastapi import APIRouter, Query

from tacit_ls.gateway.callers import Caller, Node
from tacit_ls.team.lesson import (
    Acceptance,
    ActiveLessons,
    Forgotten,
    Name,
    Remote,
    RepositoryCounts,
    Share,
    State,
    TeamLesson,
    Upload,
    Verdict,
)

router = APIRouter(prefix="/v1")


@router.get("/lessons")
async def list_lessons(
    team: Node,
    key: Caller,
    repository: Remote | None = None,
    state: State | None = None,
    most: Annotated[int, Query(ge=1, le=500)] = 100,
    skip: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> list[TeamLesson]:
    """Newest first."""
    return await team.lessons.listing(key, repository, state, most, skip)


@router.post("/lessons", status_code=201)
async def share(team: Node, key: Caller, shared: Share) -> TeamLesson:
    """Sharing the same lesson again is the same vote."""
    return await team.lessons.share(key, shared)


@router.get("/lessons/repositories")
async def repositories(team: Node, key: Caller) -> list[RepositoryCounts]:
    return await team.lessons.repositories(key)


@router.get("/lessons/active")
async def active(
    team: Node, key: Caller, repository: Remote, version: Name | None = None
) -> ActiveLessons:
    """What members' machines keep a copy of."""
    return await team.lessons.active(key, repository, version)


@router.get("/lessons/recall")
async def recall(
    team: Node, key: Caller, repository: Remote, question: Annotated[str, Query(max_length=4000)]
) -> list[str]:
    """The lines that a request with this question would gain."""
    return await team.lessons.for_prompt(key, repository, question)


@router.get("/lessons/{id}")
async def lesson(team: Node, key: Caller, id: Name) -> TeamLesson:
    return await team.lessons.one(key, id)


@router.post("/lessons/{id}/{verdict}")
async def decide(team: Node, key: Caller, id: Name, verdict: Verdict) -> TeamLesson:
    """`approve` is refused beside an active conflict. `settle` approves, and ends its conflicts."""
    return await team.lessons.decide(key, id, verdict)


@router.get("/acceptance")
async def acceptance(
    team: Node,
    key: Caller,
    repository: Remote | None = None,
    days: Annotated[int, Query(ge=1, le=366)] = 30,
) -> list[Acceptance]:
    """Counts only the members who upload their observations. A day with none is left out."""
    return await team.lessons.acceptance(key, repository, days)


@router.delete("/users/{name:path}", status_code=204)
async def erase(team: Node, key: Caller, name: Name) -> None:
    await team.lessons.erase(key, name)
    team.access.forget()


@router.post("/observations", status_code=204)
async def upload(team: Node, key: Caller, upload: Upload) -> None:
    """One whose id is known already is skipped."""
    await team.lessons.upload(key, upload)


@router.post("/observations/forget", status_code=204)
async def forget(team: Node, key: Caller, forgotten: Forgotten) -> None:
    """Deletes some of the caller's own uploads."""
    await team.lessons.forget(key, forgotten.ids)
