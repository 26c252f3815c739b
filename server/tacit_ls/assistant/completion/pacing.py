"""How often a model server is asked for completions that nobody requested."""

from dataclasses import dataclass

from tacit_ls.errors import TacitError

_SLOW_SECONDS = 0.8
_LONGEST_DELAY = 2.0
_FAILURES_FORGIVEN = 2
_LONGEST_REST = 60.0


@dataclass
class Pace:
    """Times are the caller's, in seconds."""

    seconds: float = 0
    """What an answer has lately taken."""
    problem: TacitError | None = None
    _failures: int = 0
    _rests_until: float = 0

    @property
    def is_slow(self) -> bool:
        return self.seconds > _SLOW_SECONDS

    def delay(self, least: float) -> float:
        """Only a pause as long as the wait can end in a completion, so a slow server is spared."""
        return max(least, min(self.seconds / 2, _LONGEST_DELAY)) if self.is_slow else least

    def is_resting(self, now: float) -> bool:
        return now < self._rests_until

    def answered(self, seconds: float) -> None:
        self.seconds = (self.seconds + seconds) / 2
        self.problem, self._failures, self._rests_until = None, 0, 0

    def abandoned(self, seconds: float) -> None:
        """The answer would have taken longer than this."""
        self.seconds = max(self.seconds, (self.seconds + seconds) / 2)

    def failed(self, problem: TacitError, now: float) -> None:
        self.problem, self._failures = problem, self._failures + 1
        if (excess := self._failures - _FAILURES_FORGIVEN) > 0:
            self._rests_until = now + min(2 ** min(excess - 1, 10), _LONGEST_REST)
