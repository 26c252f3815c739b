"""Where the user takes completions, and where they never do."""

from collections.abc import Iterable
from dataclasses import dataclass

from tacit_ls.learning.rewrites.rewrite import family_of
from tacit_ls.memory.observation import Observation

INTENT = "complete"
"""That of every Observation of a completion."""

# One who takes a fifth of them passes over this many in a row about once in a thousand tries.
QUIET_AFTER = 30
MOST_COUNTED = 2000


@dataclass
class Uptake:
    """Of the completions in one language and one kind of place."""

    language: str
    situation: str
    taken: int = 0
    partly_taken: int = 0
    ignored: int = 0
    passed_over: int = 0
    """Since the last that was taken: those that the user had time to read, and typed past."""

    @property
    def is_quiet(self) -> bool:
        return self.passed_over >= QUIET_AFTER


def uptakes(observations: Iterable[Observation]) -> list[Uptake]:
    """`observations` are oldest first."""
    found: dict[tuple[str, str], Uptake] = {}
    for seen in observations:
        if seen.intent != INTENT or seen.kind not in ("accepted", "ignored"):
            continue
        place = family_of(seen.language or ""), seen.detail("situation")
        uptake = found.setdefault(place, Uptake(*place))
        if seen.kind == "ignored":
            uptake.ignored += 1
            if seen.details.get("passed_over"):
                uptake.passed_over += 1
        elif seen.details.get("partly"):
            uptake.partly_taken += 1
            uptake.passed_over = 0
        else:
            uptake.taken += 1
            uptake.passed_over = 0
    return [found[place] for place in sorted(found)]
