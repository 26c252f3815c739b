"""`/v1/chat/completions`, streamed or whole."""

import asyncio
import json
import threading
import time
import uuid
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from fastapi import HTTPException
from fastapi.responses import JSONResponse, Response, StreamingResponse
from pydantic import BaseModel, Field

from tacit_ls.logs import log, log_failure

if TYPE_CHECKING:
    from tacit_ls.worker.engine import Adapter, Engine

# A CPU can take minutes over a long prompt or another window's turn, which is not silence.
_HEARTBEAT_SECONDS = 2


class ChatRequest(BaseModel):
    model: str | None = None
    messages: list[dict[str, str]] = Field(min_length=1)
    max_tokens: int | None = Field(default=None, gt=0)
    temperature: float = Field(default=1, ge=0)
    stream: bool = False


async def complete(
    engine: "Engine", model: str, adapter: "Adapter | None", request: ChatRequest
) -> Response:
    prompt = await asyncio.to_thread(engine.encode, request.messages)
    room = engine.window - len(prompt)
    if (request.max_tokens or 1) > room:
        asked = len(prompt) + (request.max_tokens or 1)
        raise HTTPException(400, f"The context length is {engine.window} tokens, not {asked}.")
    choices = _generate(engine, adapter, prompt, request.max_tokens or room, request.temperature)
    head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": model}
    if request.stream:
        return StreamingResponse(_events(head, choices), media_type="text/event-stream")
    parts = [choice async for choice in choices if choice]
    message = {
        "role": "assistant",
        "content": "".join(p["delta"].get("content", "") for p in parts),
    }
    choice = {"index": 0, "message": message, "finish_reason": parts[-1]["finish_reason"]}
    return JSONResponse({**head, "object": "chat.completion", "choices": [choice]})


async def _events(
    head: dict[str, Any], choices: AsyncIterator[dict[str, Any] | None]
) -> AsyncIterator[str]:
    try:
        async for choice in choices:
            chunk = {**head, "object": "chat.completion.chunk", "choices": [choice]}
            yield f"data: {json.dumps(chunk)}\n\n" if choice else ": working\n\n"
    except Exception as error:  # Such as running out of memory. The status has long been sent.
        log_failure("worker.generation_failed", error)
        yield f"data: {json.dumps({'error': {'message': str(error)}})}\n\n"
    yield "data: [DONE]\n\n"


async def _generate(
    engine: "Engine",
    adapter: "Adapter | None",
    prompt: list[int],
    max_tokens: int,
    temperature: float,
) -> AsyncIterator[dict[str, Any] | None]:
    """Yields None now and then while there is nothing to say."""
    loop, cancelled = asyncio.get_running_loop(), threading.Event()
    pieces: asyncio.Queue[str | None] = asyncio.Queue()

    def run() -> str:
        def on_text(text: str | None) -> None:
            loop.call_soon_threadsafe(pieces.put_nowait, text)

        try:
            finish, count = engine.generate(
                prompt, max_tokens, temperature, on_text, cancelled, adapter
            )
            log("worker.reply", prompt=len(prompt), tokens=count, cancelled=cancelled.is_set())
            return finish
        finally:
            on_text(None)

    finished = loop.run_in_executor(None, run)
    try:
        while True:
            try:
                async with asyncio.timeout(_HEARTBEAT_SECONDS):
                    piece = await pieces.get()
            except TimeoutError:
                yield None
                continue
            if piece is None:
                break
            yield {"index": 0, "delta": {"content": piece}, "finish_reason": None}
        yield {"index": 0, "delta": {}, "finish_reason": await finished}
    finally:
        cancelled.set()
