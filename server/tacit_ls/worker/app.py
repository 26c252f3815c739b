"""The worker's routes, and the gate in front of them."""

import asyncio
import secrets
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi import FastAPI, HTTPException
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel
from starlette.types import ASGIApp, Receive, Scope, Send

from tacit_ls.model.rendezvous import (
    DEFAULT_MODEL,
    EMBEDDING_MODEL,
    FALLBACK_MODEL,
    Readiness,
    Role,
)
from tacit_ls.worker.adapters import Adapters, LoadRequest, UnloadRequest
from tacit_ls.worker.chat import ChatRequest, complete
from tacit_ls.worker.slot import Loaded, Slot

if TYPE_CHECKING:
    from tacit_ls.worker.engine import Embedder, Engine


class EmbeddingsRequest(BaseModel):
    input: str | list[str]


def build_app(model: str | None, device: str) -> FastAPI:
    def load_engine(folder: Path) -> "Engine":
        from tacit_ls.worker.engine import Engine

        return Engine(folder, device)

    def load_embedder(folder: Path) -> "Embedder":
        from tacit_ls.worker.engine import Embedder

        return Embedder(folder, device)

    chat = Slot([model] if model else [DEFAULT_MODEL, FALLBACK_MODEL], load_engine)
    embeddings = Slot([EMBEDDING_MODEL], load_embedder)
    adapters = Adapters()
    app = FastAPI(openapi_url=None)
    _add_adapter_routes(app, chat, adapters)
    _add_loading_routes(app, {"chat": chat, "embeddings": embeddings})

    @app.exception_handler(HTTPException)
    async def in_openai_shape(_: object, error: HTTPException) -> Response:
        return JSONResponse({"error": {"message": error.detail}}, error.status_code)

    @app.get("/v1/models")
    async def models() -> dict[str, object]:
        card = {"id": chat.readiness.model, "object": "model", "owned_by": "tacit"}
        others = [card | {"id": name, "parent": card["id"]} for name in adapters.loaded]
        return {"object": "list", "data": [card | {"max_model_len": _loaded(chat).window}, *others]}

    @app.post("/v1/chat/completions")
    async def chat_completions(request: ChatRequest) -> Response:
        engine, base = _loaded(chat), chat.readiness.model
        name = request.model or base
        return await complete(engine, name, None if name == base else adapters.named(name), request)

    @app.post("/v1/embeddings")
    async def embed(request: EmbeddingsRequest) -> dict[str, object]:
        texts = [request.input] if isinstance(request.input, str) else request.input
        vectors = await asyncio.to_thread(_loaded(embeddings).embed, texts)
        data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
        return {"object": "list", "model": EMBEDDING_MODEL, "data": data}

    return app


def _add_loading_routes(app: FastAPI, slots: dict[Role, Slot[Any]]) -> None:
    @app.get("/models/{role}")
    async def look(role: Role) -> Readiness:
        return slots[role].look()

    @app.post("/models/{role}/load")
    async def load(role: Role) -> Readiness:
        return slots[role].load()

    @app.post("/models/{role}/reset")
    async def reset(role: Role) -> Readiness:
        return slots[role].reset()


def _add_adapter_routes(app: FastAPI, chat: "Slot[Engine]", adapters: Adapters) -> None:
    @app.post("/v1/load_lora_adapter")
    async def load(request: LoadRequest) -> Response:
        await adapters.load(_loaded(chat), request.lora_name, request.lora_path)
        return Response(f"Loaded {request.lora_name}.")

    @app.post("/v1/unload_lora_adapter")
    async def unload(request: UnloadRequest) -> Response:
        await adapters.unload(_loaded(chat), request.lora_name)
        return Response(f"Unloaded {request.lora_name}.")


def _loaded(slot: Slot[Loaded]) -> Loaded:
    if slot.loaded is None:
        raise HTTPException(503, "The model is not loaded yet.")
    return slot.loaded


class Gate:
    """Lets in only the token's holder, and knows how long ago the last of them left."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._expected = app, f"Bearer {token}".encode()
        self._inside, self._last_left = 0, time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope["headers"]).get(b"authorization", b"")
        if not secrets.compare_digest(given, self._expected):
            await JSONResponse({"error": {"message": "Unauthorized"}}, 401)(scope, receive, send)
            return
        self._inside += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._inside, self._last_left = self._inside - 1, time.monotonic()

    async def until_idle(self, seconds: float) -> None:
        remaining = seconds
        while remaining > 0:
            await asyncio.sleep(remaining)
            remaining = seconds if self._inside else self._last_left + seconds - time.monotonic()
