"""A Run is one model's Verdicts on one suite."""

import asyncio
import json
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel, ConfigDict, Field, computed_field

from tacit_ls import __version__
from tacit_ls.agent.call import Call
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.intervals import wilson
from tacit_ls.listener import Listener
from tacit_ls.privacy.mask import Mask
from tacit_ls.training.evaluation.case import Case, Verdict
from tacit_ls.training.evaluation.journal import Journal
from tacit_ls.training.evaluation.seeding import SeededClient
from tacit_ls.training.evaluation.statistics import Mean, bootstrap


class Run(BaseModel):
    model_config = ConfigDict(frozen=True)

    suite: str
    model: str
    seed: int = Field(default=0, ge=0)
    verdicts: dict[str, Verdict]
    """By their Case's id, in the suite's order."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> int:
        return sum(each.passed for each in self.verdicts.values())

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> int:
        return len(self.verdicts)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rate(self) -> Mean:
        return Mean(self.passed / (self.total or 1), *wilson(self.passed, self.total))

    @computed_field  # type: ignore[prop-decorator]
    @cached_property
    def measures(self) -> dict[str, Mean]:
        """Each over the cases that have it."""
        values: dict[str, list[float]] = {}
        for verdict in self.verdicts.values():
            for name, value in verdict.measures.items():
                values.setdefault(name, []).append(value)
        return {name: _mean(each, self.seed) for name, each in values.items()}

    def to_json(self) -> str:
        # Not pydantic's writer, which refuses the half of a surrogate pair that a model may send.
        fields = self.model_dump()
        fields["verdicts"] = fields.pop("verdicts")  # The long part goes last.
        return json.dumps(fields)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Run":
        """Raises ValueError for anything else."""
        return cls.model_validate(json.loads(text))


async def run_cases(
    suite: str,
    cases: Sequence[Case],
    call: Call,
    home: Home,
    *,
    seed: int = 0,
    jobs: int = 8,
    fresh: bool = False,
    on_progress: Callable[[str, float | None], None],
) -> Run:
    """Goes on where the same run was interrupted, unless `fresh`."""
    settings = call.client.settings
    endpoint = settings.model_url, settings.completions_url
    journal = Journal(home, [__version__, suite, endpoint, call.model.name, seed])
    if fresh:
        journal.discard(cases)
    verdicts = journal.read(cases)
    if verdicts:
        call.listener.notice(
            f"Going on with an interrupted run, in which {len(verdicts)} of {len(cases)} cases "
            "are done."
        )
    waiting = iter([each for each in cases if each.id not in verdicts])

    def tell() -> None:
        on_progress(f"{suite} on {call.model.name}", len(verdicts) / (len(cases) or 1))

    async def work(client: SeededClient) -> None:
        for case in waiting:
            own = replace(call, client=client, mask=Mask(call.mask.known), listener=Listener())
            verdicts[case.id] = await case.attempt(own)
            journal.add(case, verdicts[case.id])
            tell()

    tell()
    try:
        async with (
            aclosing(SeededClient(settings, home, seed)) as client,
            asyncio.TaskGroup() as group,
        ):
            for _ in range(min(jobs, len(cases))):
                group.create_task(work(client))
    except ExceptionGroup as failures:
        error = failures.exceptions[0]
        if isinstance(error, TacitError) and verdicts:
            kept = f" {len(verdicts)} of {len(cases)} cases are kept for the same command to go on."
            raise TacitError(error.code, error.message + kept) from error
        raise error from None
    # By the next run, the same name may stand for another model.
    journal.discard(cases)
    in_order = {each.id: verdicts[each.id] for each in cases}
    return Run(suite=suite, model=call.model.name, seed=seed, verdicts=in_order)


def _mean(values: Sequence[float], seed: int) -> Mean:
    if set(values) <= {0, 1}:  # Resampling would claim certainty where all are the same.
        return Mean(sum(values) / len(values), *wilson(int(sum(values)), len(values)))
    return bootstrap(values, seed)
