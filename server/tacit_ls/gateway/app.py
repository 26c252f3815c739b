"""Building the team server's application."""

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from tacit_ls import __version__
from tacit_ls.gateway import accounts, lessons, models, pages, sockets, voice
from tacit_ls.gateway.callers import Caller, Node
from tacit_ls.gateway.errors import handle_errors
from tacit_ls.gateway.gate import Gate
from tacit_ls.team.team import Team

_watching = APIRouter()


@_watching.get("/health")
@_watching.head("/health", include_in_schema=False)
async def health() -> dict[str, str]:
    return {"status": "ok"}


@_watching.get("/ready")
async def ready(team: Node) -> Response:
    is_ready, parts = await team.readiness()
    return JSONResponse({"ready": is_ready, **parts}, 200 if is_ready else 503)


@_watching.get("/metrics")
async def metrics(team: Node, _: Caller) -> Response:
    return Response(generate_latest(team.meter.registry), media_type=CONTENT_TYPE_LATEST)


def build_app(team: Team) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(
        title="Tacit", version=__version__, docs_url=None, redoc_url=None, redirect_slashes=False
    )
    app.state.team = team
    for each in (models, sockets, accounts, lessons, voice, pages):
        app.include_router(each.router)
    app.include_router(_watching)
    handle_errors(app)
    app.add_middleware(Gate, team=team)
    return app
