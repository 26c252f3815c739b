"""Whether it is getting better: acceptance, and how much is left to correct, over time."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from tacit_ls.learning.uptake import INTENT
from tacit_ls.memory.observation import Observation
from tacit_ls.text.likeness import distance

REPEAT = "repeat"
"""The intent of a next edit, which no model wrote."""

_LONGEST_BY_DAY = timedelta(days=21)


@dataclass
class Period:
    start: date
    suggested: int = 0
    accepted: int = 0
    rejected: int = 0
    corrected: int = 0
    rewritten: int = 0
    followed: int = 0
    """Accepted Suggestions of which we know what became."""
    tokens_changed: int = 0

    @property
    def acceptance(self) -> float | None:
        """Of those decided: an ignored one may never have been seen."""
        decided = self.accepted + self.rejected
        return self.accepted / decided if decided else None

    @property
    def correction_size(self) -> float | None:
        return self.tokens_changed / self.followed if self.followed else None


@dataclass
class _Life:
    day: date
    outcome: str = ""
    is_rewritten: bool = False
    change: int | None = None


def periods(observations: Iterable[Observation]) -> list[Period]:
    """By day, or once there are three weeks of them by week. Each Suggestion counts once.

    Completions are left out: nobody asks for them, and they would outnumber all else.
    """
    lives = _lives(observations)
    days = [life.day for life in lives]
    is_weekly = bool(days) and max(days) - min(days) > _LONGEST_BY_DAY
    found: dict[date, Period] = {}
    for life in lives:
        start = life.day - timedelta(days=life.day.weekday()) if is_weekly else life.day
        period = found.setdefault(start, Period(start))
        period.suggested += 1
        period.accepted += life.outcome == "accepted"
        period.rejected += life.outcome == "rejected"
        period.rewritten += life.is_rewritten
        if life.outcome == "accepted" and life.change is not None:
            period.followed += 1
            period.corrected += life.change > 0
            period.tokens_changed += life.change
    return [found[start] for start in sorted(found)]


def outcome_after(earlier: str, seen: Observation) -> str:
    """One accepted hunk makes a Suggestion accepted, until it is undone."""
    if seen.details.get("undone"):
        return "rejected"
    is_a_decision = seen.kind in ("accepted", "rejected")
    return seen.kind if is_a_decision and earlier != "accepted" else earlier


def _lives(observations: Iterable[Observation]) -> list[_Life]:
    lives: dict[str, _Life] = {}
    for seen in observations:
        if not seen.suggestion or seen.intent in (INTENT, REPEAT):
            continue
        life = lives.setdefault(seen.suggestion, _Life(seen.time.astimezone().date()))
        life.outcome = outcome_after(life.outcome, seen)
        if seen.details.get("undone"):
            life.change = None
        elif seen.kind == "suggested" and seen.detail("written"):
            life.is_rewritten = True
        elif seen.kind == "corrected":
            life.change = distance(seen.shown_text or "", seen.final_text or "")
        elif seen.kind == "survived":
            life.change = 0
    return [*lives.values()]
