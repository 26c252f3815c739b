"""Putting an adapter and the current model through the gate's trials."""

import asyncio
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tacit_ls.agent.call import Call
from tacit_ls.errors import TacitError
from tacit_ls.home import Home, expanded, write_private
from tacit_ls.memory.adapters import Adapter, Shelf
from tacit_ls.model.adapters import is_base, require_fit
from tacit_ls.settings.schema import Settings
from tacit_ls.training import gate, serving
from tacit_ls.training.evaluation.case import Case
from tacit_ls.training.evaluation.comparing import Comparison, compare
from tacit_ls.training.evaluation.replay import replay_cases, replayable
from tacit_ls.training.evaluation.run import run_cases
from tacit_ls.training.evaluation.suites import REPLAY, SUITES, find_suites, load_cases
from tacit_ls.training.outcomes import Outcome
from tacit_ls.training.past import Past

_MOST_REPLAYED = 200


@dataclass(frozen=True)
class Terms:
    suites: Path
    limit: int | None = None
    """For each suite."""
    tolerance: float = 0.02
    share: float = 1.0
    jobs: int = 8


class Gate:
    """`call` goes to the model without any of the shelf's adapters."""

    def __init__(self, past: Past, shelf: Shelf, call: Call, terms: Terms) -> None:
        self._past, self._shelf, self._call, self._terms = past, shelf, call, terms
        self._suites = _general_suites(terms, call.client.settings, past.home)

    def admit(self, adapter: Adapter) -> list[Outcome]:
        """Returns the requests that it will be tried on."""
        require_fit(adapter.name, adapter.base, self._call.model)
        rivals = [each for each in (adapter, self._current()) if each]
        found = gate.held_out(replayable(self._past), rivals)
        if len(found) < gate.LEAST_HELD_OUT:
            raise TacitError(
                "too_little_data",
                f"The gate needs {gate.LEAST_HELD_OUT} kept edits that no adapter was trained on, "
                f"and there are {len(found)}. Work with Tacit for longer; or train with a larger "
                "--held-out; or leave out --suites, and run `tacit train gate` later.",
            )
        return found[-_MOST_REPLAYED:]

    async def judge(self, name: str) -> Adapter:
        """If the trials cannot be finished, the adapter stays as it was."""
        shelf, call, current = self._shelf, self._call, self._current()
        if current and current.name == name:
            raise TacitError("bad_request", f"{name} has passed the gate, and answers already.")
        held_out = self.admit(shelf.get(name))
        replay = await asyncio.to_thread(replay_cases, self._past, held_out, call.listener.progress)
        new = await self._through(name)
        old = await self._through(current.name) if current else call
        compared = [await self._compare(REPLAY, replay, old, new)]
        findings = [gate.on_replay(compared[0])]
        for suite, cases in self._suites.items():
            if findings[-1].is_passed:
                compared.append(await self._compare(suite, cases, old, new))
                findings.append(gate.on_a_suite(compared[-1], self._terms.tolerance))
        figures = json.dumps([each.model_dump() for each in compared], indent=1)
        write_private(shelf.folder(name) / "gate.json", figures)
        if findings[-1].is_passed:
            reason = " ".join(each.reason for each in findings)
            return shelf.promote(name, reason, self._terms.share)
        with suppress(TacitError):
            await call.client.unload_adapter(shelf.folder(name))
        return shelf.refuse(name, " ".join(each.reason for each in reversed(findings)))

    def _current(self) -> Adapter | None:
        current = self._shelf.current()
        return current if current and is_base(current.base, self._call.model) else None

    async def _through(self, name: str) -> Call:
        call = self._call
        return replace(
            call, model=await serving.load(call.client, self._shelf, name, call.listener)
        )

    async def _compare(self, suite: str, cases: Sequence[Case], *calls: Call) -> Comparison:
        home, jobs, progress = self._past.home, self._terms.jobs, self._call.listener.progress
        old, new = [
            await run_cases(suite, cases, call, home, jobs=jobs, on_progress=progress)
            for call in calls
        ]
        return compare(old, new)


def _general_suites(terms: Terms, settings: Settings, home: Home) -> dict[str, list[Case]]:
    found = {
        name: load_cases(name, path, settings, home, limit=terms.limit)
        for name, path in find_suites(expanded(terms.suites)).items()
        if not SUITES[name].is_completion  # No adapter answers those.
    }
    if not found:
        message = f"{terms.suites} holds none of HumanEval, MBPP, HumanEvalPack and BFCL."
        raise TacitError("bad_data", f"{message} docs/evaluation.md says where to get them.")
    return found
