"""How far a rate that was counted may be from the true one."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson(successes: int, total: int) -> tuple[float, float]:
    """The 95% interval. Unlike the usual one, it holds for few trials and at 0 and 100%."""
    if total == 0:
        return 0.0, 1.0
    middle = (successes + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(successes * (total - successes) / total + _Z**2 / 4) / (total + _Z**2)
    low = middle - reach if successes else 0.0
    high = middle + reach if successes < total else 1.0
    return low, high
