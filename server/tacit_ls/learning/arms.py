"""Whether the user accepts more from one arm of a split than from the other."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import hypot

from tacit_ls.learning.intervals import wilson
from tacit_ls.learning.progress import outcome_after
from tacit_ls.memory.adapters import Split
from tacit_ls.memory.observation import Observation

# People look after every few requests, and on fewer than this some look would show a winner.
LEAST_DECIDED = 20


@dataclass(frozen=True)
class Arm:
    name: str
    suggested: int
    accepted: int
    rejected: int

    @property
    def decided(self) -> int:
        return self.accepted + self.rejected

    @property
    def acceptance(self) -> float | None:
        return self.accepted / self.decided if self.decided else None

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.accepted, self.decided)


@dataclass(frozen=True)
class Comparison:
    split: Split
    new: Arm
    old: Arm

    @property
    def difference(self) -> float | None:
        new, old = self.new.acceptance, self.old.acceptance
        return None if new is None or old is None else new - old

    @property
    def interval(self) -> tuple[float, float]:
        """Newcombe's, which is made of the two arms' own."""
        new, old = self.new.acceptance, self.old.acceptance
        if new is None or old is None:
            return -1.0, 1.0
        (new_low, new_high), (old_low, old_high) = self.new.interval, self.old.interval
        below, above = hypot(new - new_low, old_high - old), hypot(new_high - new, old - old_low)
        return new - old - below, new - old + above

    @property
    def winner(self) -> str | None:
        """None while it is too early to tell."""
        low, high = self.interval
        if min(self.new.decided, self.old.decided) < LEAST_DECIDED or low <= 0 <= high:
            return None
        return self.new.name if low > 0 else self.old.name


def compare(split: Split, observations: Iterable[Observation]) -> Comparison:
    """A request counts once, with its refinements and however many files it changed."""
    requests: dict[tuple[str, str], dict[str, str]] = {}
    for seen in observations:
        if not seen.suggestion or seen.detail("split") != split.id:
            continue
        request = seen.detail("task") or seen.detail("first") or seen.suggestion
        outcomes = requests.setdefault((seen.detail("arm"), request), {})
        if outcome := outcome_after(outcomes.get(seen.suggestion, ""), seen):
            outcomes[seen.suggestion] = outcome

    def arm(name: str) -> Arm:
        own = [{*outcomes.values()} for (its, _), outcomes in requests.items() if its == name]
        return Arm(name, len(own), sum("accepted" in each for each in own), own.count({"rejected"}))

    return Comparison(split, arm(split.new), arm(split.old))
