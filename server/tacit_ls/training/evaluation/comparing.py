"""Two Runs, case by case. Pairing takes out how hard each case is, so fewer cases tell more."""

from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel, ConfigDict
from pydantic.dataclasses import dataclass

from tacit_ls.errors import TacitError
from tacit_ls.training.evaluation.run import Run
from tacit_ls.training.evaluation.statistics import bootstrap, mcnemar


@dataclass(frozen=True)
class Difference:
    first: float
    second: float
    difference: float
    """Second minus first. `low` and `high` are its 95% interval."""
    low: float
    high: float


class Comparison(BaseModel):
    model_config = ConfigDict(frozen=True)

    suite: str
    first_model: str
    second_model: str
    total: int
    """The cases that both runs have. Only those count."""
    passed: Difference
    measures: dict[str, Difference]
    gained: int
    lost: int
    p: float


def compare(first: Run, second: Run) -> Comparison:
    if first.suite != second.suite:
        raise TacitError(
            "not_comparable",
            f"One run is of {first.suite} and the other of {second.suite}. Give two of one suite.",
        )
    # Sorted, so that the interval does not depend on the order of either run.
    shared = sorted(first.verdicts.keys() & second.verdicts.keys())
    if not shared:
        raise TacitError(
            "not_comparable", "The two runs have no case in common. Run both on the same data."
        )
    pairs = [(first.verdicts[each], second.verdicts[each]) for each in shared]
    measured: dict[str, list[tuple[float, float]]] = {}
    for before, after in pairs:
        for name in sorted(before.measures.keys() & after.measures.keys()):
            measured.setdefault(name, []).append((before.measures[name], after.measures[name]))
    gained = sum(after.passed and not before.passed for before, after in pairs)
    lost = sum(before.passed and not after.passed for before, after in pairs)
    return Comparison(
        suite=first.suite,
        first_model=first.model,
        second_model=second.model,
        total=len(pairs),
        passed=_difference([(before.passed, after.passed) for before, after in pairs], first.seed),
        measures={name: _difference(values, first.seed) for name, values in measured.items()},
        gained=gained,
        lost=lost,
        p=mcnemar(gained, lost),
    )


def _difference(pairs: Sequence[tuple[float, float]], seed: int) -> Difference:
    found = bootstrap([after - before for before, after in pairs], seed)
    first, second = map(fmean, zip(*pairs, strict=True))
    return Difference(first, second, found.mean, found.low, found.high)
