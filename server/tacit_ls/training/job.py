"""A Job is one training, and its folder holds all that it needs to go on after an interruption."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from tacit_ls.memory.adapters import Adapter

Stage = Literal["sft", "dpo"]
STAGES: tuple[Stage, ...] = ("sft", "dpo")
FILE = "job.json"
LOSS_PLOT = "loss.png"


class Method(BaseModel):
    model_config = ConfigDict(frozen=True)

    epochs: float = 3
    steps: int | None = None
    """For each stage, in place of `epochs`."""
    learning_rate: float = 2e-4
    qlora: bool = False
    gpus: int = 1
    seed: int = 0


class Job(BaseModel):
    model_config = ConfigDict(frozen=True)

    adapter: Adapter
    method: Method
    device: str
    destination: Path


class News(BaseModel):
    """One line from the process that trains, to the one that started it."""

    kind: Literal["progress", "notice", "error"]
    text: str
    done: float | None = None
    code: str = ""


def read_job(folder: Path) -> Job:
    return Job.model_validate_json((folder / FILE).read_bytes())


def rows_file(folder: Path, stage: Stage) -> Path:
    return folder / f"{stage}.jsonl"


def read_rows(folder: Path, stage: Stage) -> list[dict[str, Any]]:
    return [json.loads(line) for line in rows_file(folder, stage).read_bytes().splitlines()]


def last_checkpoint(folder: Path, stage: Stage) -> Path | None:
    """One that was cut short while it was written does not count."""
    found = (folder / stage).glob("checkpoint-*")
    newest_first = sorted(found, key=lambda each: -int(each.name.rpartition("-")[2]))
    return next((each for each in newest_first if state_in(each)), None)


def state_in(checkpoint: Path) -> dict[str, Any]:
    """The trainer writes this last."""
    try:
        return dict(json.loads((checkpoint / "trainer_state.json").read_bytes()))
    except (OSError, ValueError):
        return {}
