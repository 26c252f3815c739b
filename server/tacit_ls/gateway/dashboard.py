"""The pages on one person's own memory, for one repository."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request
from pydantic import BaseModel

from tacit_ls.assistant.lessons.archive import open_lessons
from tacit_ls.gateway.admission import EXCHANGE, Admission, Ticket
from tacit_ls.gateway.errors import handle_errors
from tacit_ls.gateway.gate import bearer_in
from tacit_ls.gateway.pages import pages_from
from tacit_ls.gateway.serving import listen
from tacit_ls.learning.lesson import Lesson
from tacit_ls.learning.uptake import Uptake

_router = APIRouter()


class Session(BaseModel):
    token: str


class Place(BaseModel):
    repository: str


class Listing(BaseModel):
    lessons: list[Lesson]
    problems: list[str]


class Progress(BaseModel):
    periods: list[dict[str, object]]
    completions: list[Uptake]


async def _root(request: Request) -> Path:
    root: Path = request.app.state.root
    return root


Root = Annotated[Path, Depends(_root)]


@_router.post(EXCHANGE)
async def exchange(request: Request) -> Session:
    return Session(token=request.app.state.ticket.exchange(bearer_in(request.headers)))


@_router.get("/v1/me")
async def place(root: Root) -> Place:
    return Place(repository=root.name.encode(errors="replace").decode())


@_router.get("/v1/lessons")
def list_lessons(root: Root) -> Listing:
    with closing(open_lessons(root)) as lessons:
        return Listing(lessons=lessons.all(), problems=lessons.library.problems)


@_router.get("/v1/lessons/{id}/others")
def resting_on_the_same(root: Root, id: str) -> list[Lesson]:
    with closing(open_lessons(root)) as lessons:
        return lessons.resting_on_the_same(id)


@_router.post("/v1/lessons/{id}/{action}", status_code=204)
def decide(root: Root, id: str, action: Literal["approve", "mute", "unmute", "forget"]) -> None:
    with closing(open_lessons(root)) as lessons:
        getattr(lessons, action)(id)


@_router.get("/v1/progress")
def progress(root: Root) -> Progress:
    with closing(open_lessons(root)) as lessons:
        periods = [
            asdict(each) | {"acceptance": each.acceptance, "correction_size": each.correction_size}
            for each in lessons.progress()
        ]
        return Progress(periods=periods, completions=lessons.library.uptakes())


def build_dashboard(root: Path, ticket: Ticket) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.root, app.state.ticket = root, ticket
    app.include_router(_router)
    app.include_router(pages_from("local.html"))
    handle_errors(app)
    app.add_middleware(Admission, ticket=ticket)
    return app


def serve_dashboard(root: Path, port: int, on_link: Callable[[str], None]) -> None:
    """Serves until Ctrl+C."""
    ticket = Ticket()
    config = uvicorn.Config(
        build_dashboard(root, ticket),
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    listening, url = listen("127.0.0.1", port)
    with listening, suppress(KeyboardInterrupt):
        on_link(f"{url}/#token={ticket.token}")  # A browser sends no fragment anywhere.
        uvicorn.Server(config).run([listening])
