"""What a number of cases does and does not show."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

_RESAMPLES = 10_000
_AT_ONCE = 500


@dataclass(frozen=True)
class Mean:
    mean: float
    low: float
    high: float


def bootstrap(values: Sequence[float], seed: int) -> Mean:
    """The mean, with its 95% percentile interval."""
    import numpy as np

    generator, sample = np.random.default_rng(seed), np.asarray(values, dtype=float)
    means = [
        generator.choice(sample, (_AT_ONCE, len(sample))).mean(axis=1)
        for _ in range(_RESAMPLES // _AT_ONCE)
    ]
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return Mean(fmean(values), float(low), float(high))


def mcnemar(gained: int, lost: int) -> float:
    """The exact chance of a split this uneven, either way, between equally good models."""
    changed = gained + lost
    tail = sum(comb(changed, each) for each in range(min(gained, lost) + 1))
    return min(1.0, 2 * tail / (1 << changed))
