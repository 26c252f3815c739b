"""How windows and the embedded model's worker find each other, and what they say."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from tacit_ls import __version__
from tacit_ls.home import Home

DEFAULT_MODEL = "Qwen/Qwen2.5-Coder-1.5B-Instruct"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

Role = Literal["chat", "embeddings"]


class Address(BaseModel):
    """Kept in an owner-only file: whoever cannot read the token cannot use the worker."""

    port: int
    token: str
    pid: int


class Readiness(BaseModel):
    """A model is `found` first, and downloads only when a client that has told its user asks."""

    state: Literal["looking", "found", "downloading", "loading", "ready", "failed"] = "looking"
    model: str = ""
    download_bytes: int = 0
    downloaded_bytes: int = 0
    note: str = ""


@dataclass(frozen=True)
class Rendezvous:
    """One worker serves every window that wants the same model on the same device."""

    stem: Path

    @classmethod
    def of(cls, home: Home, model: str | None, device: str) -> "Rendezvous":
        name = hashlib.sha256(os.fsencode(f"{__version__} {model} {device}")).hexdigest()[:12]
        return cls(home.cache / f"worker-{name}")

    @property
    def address_file(self) -> Path:
        return self.stem.with_suffix(".json")

    @property
    def lock_file(self) -> Path:
        """Held by the worker for as long as it lives."""
        return self.stem.with_suffix(".lock")

    def address(self) -> Address | None:
        try:
            return Address.model_validate_json(self.address_file.read_bytes())
        except (OSError, ValueError):
            return None
