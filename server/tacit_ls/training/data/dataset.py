"""Gathering Rows, leaving out the unfit, and splitting the rest by time. All of it blocks."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from tacit_ls.agent.call import Call
from tacit_ls.privacy.mask import PLACEHOLDER, Mask
from tacit_ls.privacy.nested import hidden_within, texts_within
from tacit_ls.text.tokens import count_tokens
from tacit_ls.training.data.commits import commit_outcomes
from tacit_ls.training.data.edits import edit_rows
from tacit_ls.training.data.own import own_rows, recognised
from tacit_ls.training.data.rows import Drop, Format, Row
from tacit_ls.training.data.turns import turn_rows
from tacit_ls.training.outcomes import Outcome
from tacit_ls.training.past import Past


@dataclass(frozen=True)
class Recipe:
    has_history: bool = True
    commits: int = 0
    """How many of the latest to read."""
    files: Sequence[Path] = ()
    least_quality: float = 0.3
    most_tokens: int = 8192
    held_out: float = 0.2


@dataclass(frozen=True)
class Dataset:
    rows: list[Row]
    """Oldest first."""
    dropped: Counter[Drop]
    cutoff: datetime | None
    """Rows from this moment on are held out."""

    @property
    def train(self) -> list[Row]:
        return [each for each in self.rows if not self._is_held_out(each)]

    @property
    def test(self) -> list[Row]:
        return [each for each in self.rows if self._is_held_out(each)]

    def _is_held_out(self, row: Row) -> bool:
        return bool(self.cutoff and row.time and row.time >= self.cutoff)


class Datasets:
    """Every format is cut at the same moment, so that no stage trains on another's test."""

    def __init__(
        self,
        past: Past,
        recipe: Recipe,
        call: Call,
        on_progress: Callable[[str, float | None], None],
    ) -> None:
        self._past, self._recipe, self._call, self._on_progress = past, recipe, call, on_progress

    def of(self, format: Format) -> Dataset:
        rows, dropped = self._sft if format == "sft" else self._sifted(format)
        return Dataset(rows, dropped, self._cutoff)

    @cached_property
    def _sft(self) -> tuple[list[Row], Counter[Drop]]:
        return self._sifted("sft")

    @cached_property
    def _cutoff(self) -> datetime | None:
        """Set by the edits, where there are any: only they can be replayed."""
        rows = self._sft[0]
        edits = [each for each in rows if each.origin == "edit"]
        times = [each.time for each in edits or rows if each.time]
        count = min(round(len(times) * self._recipe.held_out), len(times) - 1)
        return times[-count] if count > 0 else None

    @cached_property
    def _commits(self) -> list[Outcome | Drop]:
        repository, most = self._past.workspace.repository, self._recipe.commits
        return [*commit_outcomes(repository, most, self._on_progress)][::-1] if most else []

    def _sifted(self, format: Format) -> tuple[list[Row], Counter[Drop]]:
        found = [*self._candidates(format)]
        dropped = Counter(each for each in found if isinstance(each, Drop))
        rows: dict[str, Row] = {}
        # The earliest copy stays, so what is held out has never been trained on.
        for row in sorted((each for each in found if isinstance(each, Row)), key=_age):
            row = _masked(row, Mask(self._call.client.settings.secrets))
            drop = Drop.DUPLICATE if row.fingerprint in rows else self._unfit(row)
            if drop:
                dropped[drop] += 1
            else:
                rows[row.fingerprint] = row
        return [*rows.values()], dropped

    def _candidates(self, format: Format) -> Iterator[Row | Drop]:
        history = [*self._history(format)]
        if self._recipe.has_history:
            yield from history
        # A commit has no rejected answer to make a pair with.
        commits = [] if format == "dpo" else [*self._edits(self._commits, format)]
        yield from commits
        ours = [each for each in (*history, *commits) if isinstance(each, Row)]
        for file in self._recipe.files:
            yield from recognised(own_rows(file, format), ours)

    def _history(self, format: Format) -> Iterator[Row | Drop]:
        past = self._past
        yield from self._edits([each for each in past.outcomes if not each.turn], format)
        if format == "sft":
            yield from turn_rows(past.observations, past.outcomes, past.is_private)

    def _edits(self, outcomes: Sequence[Outcome | Drop], format: Format) -> Iterator[Row | Drop]:
        for number, each in enumerate(outcomes):
            self._on_progress("Making rows", number / len(outcomes))
            if isinstance(each, Drop):
                yield each
            elif each.is_paused or self._past.is_private(each.request.path):
                yield Drop.PAUSED if each.is_paused else Drop.PRIVATE
            else:
                yield from edit_rows(each, format, replace(self._call, mask=Mask()))

    def _unfit(self, row: Row) -> Drop | None:
        given, taught = (json.dumps(each) for each in row.texts)
        # To copy a placeholder is right. To make one up is not.
        if {*PLACEHOLDER.findall(taught)} - {*PLACEHOLDER.findall(given)}:
            return Drop.SECRET
        if count_tokens(given + taught) > self._recipe.most_tokens:
            return Drop.TOO_LONG
        return Drop.LOW_QUALITY if row.quality < self._recipe.least_quality else None


def as_lines(rows: Iterable[Row]) -> Iterator[str]:
    # ASCII only: some readers take U+2028 for a line break.
    return (json.dumps(each.fields) + "\n" for each in rows)


def _age(row: Row) -> float:
    return row.time.timestamp() if row.time else float("-inf")


def _masked(row: Row, mask: Mask) -> Row:
    """The user's own rows were never masked, and a key may be newer than an Observation."""
    # All is studied first: a later message may show a secret, or a placeholder that is taken.
    for text in texts_within(row.fields):
        mask.study(text)
    return replace(row, fields=hidden_within(row.fields, mask.hide))
