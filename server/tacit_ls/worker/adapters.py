"""The adapters that the worker answers with. Its refusals are vLLM's, so one client reads both."""

import asyncio
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import HTTPException
from pydantic import BaseModel, Field

from tacit_ls.extras import how_to_add
from tacit_ls.logs import log_failure
from tacit_ls.model.adapters import FILES

if TYPE_CHECKING:
    from tacit_ls.worker.engine import Adapter, Engine


class UnloadRequest(BaseModel):
    lora_name: str = Field(min_length=1)


class LoadRequest(UnloadRequest):
    lora_path: Path


class Adapters:
    def __init__(self) -> None:
        self.loaded: dict[str, Adapter] = {}

    def named(self, name: str) -> "Adapter":
        if name not in self.loaded:
            raise HTTPException(404, f"The model `{name}` does not exist.")
        return self.loaded[name]

    async def load(self, engine: "Engine", name: str, folder: Path) -> None:
        from tacit_ls.worker.engine import Adapter

        if name in self.loaded:
            raise HTTPException(400, f"The adapter {name} has already been loaded.")
        if find_spec("peft") is None:
            raise HTTPException(400, f"Adapters need peft. {how_to_add('local')}")
        # Without these files, peft would read a pickle, or look for the name on the hub.
        if not all((folder / each).is_file() for each in FILES):
            raise HTTPException(404, f"No adapter found in {folder}.")
        adapter = Adapter(name, folder)
        try:
            await asyncio.to_thread(engine.switch_to, adapter)
        except Exception as error:  # Whatever torch or peft raises, a client is waiting.
            log_failure("worker.adapter_failed", error)
            reason = " ".join(str(error).split())[:200]
            raise HTTPException(400, f"It does not fit this model: {reason}") from error
        self.loaded[name] = adapter

    async def unload(self, engine: "Engine", name: str) -> None:
        if self.loaded.pop(name, None) is None:
            raise HTTPException(404, f"The adapter {name} cannot be found.")
        await asyncio.to_thread(engine.switch_to, None)
