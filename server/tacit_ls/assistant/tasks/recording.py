"""A task's Observations, and the conversation that they give back."""

import asyncio
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import groupby

from pydantic import JsonValue

from tacit_ls.agent.loop.history import Entry, Round, Said, Use
from tacit_ls.agent.loop.run import Ending
from tacit_ls.logs import current_trace
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.model.messages import ToolCall
from tacit_ls.privacy.mask import Mask
from tacit_ls.text.tokens import abridge
from tacit_ls.tools.toolbox import Result
from tacit_ls.workspace.repository import Checkout, Repository

_KINDS = ("task_start", "decision", "tool_usage", "task_complete")
_GATHERING_SECONDS = 2
_MOST_READ = 3000
_RESULT_TOKENS = 1000


class Recorder:
    """No step waits for the store."""

    def __init__(
        self, store: Store, repository: Repository, mask: Mask, origin: Observation
    ) -> None:
        """`origin` is what all of them have in common."""
        self._store, self._repository, self._mask, self._origin = store, repository, mask, origin
        self._waiting: list[Observation] = []
        self._writing: asyncio.Task[None] | None = None
        self._checkout: Checkout | None = None
        self.rounds = 0
        self._has_ended = asyncio.Event()

    def start(self, instruction: str) -> None:
        self._add("task_start", {}, instruction=instruction)

    def round(self, round: Round) -> None:
        self.rounds += 1
        where: dict[str, JsonValue] = {"round": self.rounds}
        calls: JsonValue = [each.call.name for each in round.uses]
        self._add("decision", where | {"calls": calls}, model_text=round.words)
        for each in round.uses:
            call, result = each.call, abridge(each.result.text, _RESULT_TOKENS)
            used: dict[str, JsonValue] = {
                "tool": call.name,
                "arguments": call.arguments,
                "ok": each.result.is_ok,
            }
            self._add("tool_usage", where | used | {"result": result})

    async def end(
        self, ending: Ending, exits: Mapping[str, int | None], files: Sequence[str]
    ) -> None:
        """All is durable when this returns."""
        commands: JsonValue = {self._mask.redact(command): code for command, code in exits.items()}
        details: dict[str, JsonValue] = {
            "ending": ending.how,
            "commands": commands,
            "files": [*files],
        }
        self._add("task_complete", details, model_text=ending.words)
        self._has_ended.set()
        assert self._writing is not None
        await asyncio.shield(self._writing)

    def _add(self, kind: str, details: Mapping[str, JsonValue], **fields: object) -> None:
        fields |= {"kind": kind, "id": str(uuid.uuid4()), "time": datetime.now(UTC)}
        fields |= {"trace": current_trace(), "details": {**self._origin.details, **details}}
        self._waiting.append(self._origin.model_copy(update=fields))
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write())

    async def _write(self) -> None:
        while self._waiting:
            with suppress(TimeoutError):  # Together, since each write takes time from a step.
                await asyncio.wait_for(self._has_ended.wait(), _GATHERING_SECONDS)
            new, self._waiting = self._waiting, []
            await asyncio.to_thread(self._append, new)

    def _append(self, new: Sequence[Observation]) -> None:
        checkout = self._checkout = self._checkout or self._repository.checkout()
        where = {"branch": checkout.branch, "commit": checkout.commit}
        masked = (each.model_copy(update=where).masked(self._mask.redact) for each in new)
        self._store.record(checkout.keys, [*masked])


def past_tasks(store: Store, repository: Repository) -> list[Observation]:
    """This blocks."""
    return store.latest(repository.checkout().keys, _KINDS, _MOST_READ) if store.exists() else []


def entries_of(observations: Sequence[Observation], conversation: str) -> Iterator[Entry]:
    own = (each for each in observations if each.detail("conversation") == conversation)
    for number, (_, group) in enumerate(groupby(own, _round_of)):
        words, uses = "", list[Use]()
        for each in group:
            if each.kind == "task_start":
                yield Said("user", each.instruction or "")
            elif each.kind == "task_complete":
                yield Said("assistant", each.model_text or "(nothing)")
            elif each.kind == "decision":
                words = each.model_text or ""
            else:
                uses.append(_use_in(each, f"r{number:06d}{len(uses):02d}"))
        if uses:
            yield Round(words, tuple(uses))


def _round_of(seen: Observation) -> tuple[str, object]:
    return seen.detail("task"), seen.details.get("round")


def _use_in(seen: Observation, id: str) -> Use:
    arguments = seen.details.get("arguments")
    call = ToolCall(seen.detail("tool"), arguments if isinstance(arguments, dict) else {}, id)
    return Use(call, Result(seen.detail("result"), bool(seen.details.get("ok"))))
