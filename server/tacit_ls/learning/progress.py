"""Whether it is getting better: acceptance, and how much is left to correct, over time."""

from collections import defaultdict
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
    day: date | None = None
    outcome: str = ""
    is_rewritten: bool = False
    change: int | None = None


def periods(observations: Iterable[Observation]) -> list[Period]:
    """By day, or once there are three weeks of them by week. Each Suggestion counts once.

    Completions are left out: nobody asks for them, and they would outnumber all else.
    """
    lives: dict[str, _Life] = defaultdict(_Life)
    for seen in (
        each for each in observations if each.suggestion and each.intent not in (INTENT, REPEAT)
    ):
        life = lives[seen.suggestion or ""]
        life.day = life.day or seen.time.astimezone().date()
        life.is_rewritten |= seen.kind == "suggested" and bool(seen.detail("written"))
        if seen.details.get("undone"):
            life.outcome, life.change = "rejected", None
        elif seen.kind in ("accepted", "rejected") and life.outcome != "accepted":
            life.outcome = seen.kind
        elif seen.kind in ("corrected", "survived"):
            life.change = distance(seen.shown_text or "", seen.final_text or "") * (
                seen.kind == "corrected"
            )
    days = [life.day for life in lives.values() if life.day]
    is_weekly = bool(days) and max(days) - min(days) > _LONGEST_BY_DAY
    found: dict[date, Period] = {}
    for life, day in zip(lives.values(), days, strict=True):
        start = day - timedelta(days=day.weekday() * is_weekly)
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
