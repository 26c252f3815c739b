"""Making a next edit. It is a Suggestion like any other, which the user has accepted by asking."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from posixpath import dirname
from typing import Literal

from tacit_ls.agent.reply.imports import import_edits, needed
from tacit_ls.assistant.models import Models
from tacit_ls.assistant.repeats.repeating import Offering, Repeater
from tacit_ls.assistant.requests import Place
from tacit_ls.errors import TacitError
from tacit_ls.learning.progress import REPEAT
from tacit_ls.learning.repeats.places import Spot
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.desk import Desk
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.syntax.imports import bound_by, imports_of, is_relative
from tacit_ls.syntax.source import Source
from tacit_ls.text.change import Change
from tacit_ls.text.document import Span, split_lines
from tacit_ls.text.edits import LineEdit, apply_line_edits
from tacit_ls.workspace.workspace import Workspace

Reach = Literal["here", "file", "all", "none"]


@dataclass(frozen=True)
class Repeated:
    count: int
    next: Spot | None
    remaining: int
    warnings: tuple[str, ...] = ()


class NextEdits:
    def __init__(
        self, workspace: Workspace, repeater: Repeater, desk: Desk, models: Models
    ) -> None:
        self._models = models
        self._workspace, self._repeater, self._desk = workspace, repeater, desk

    async def chosen(self, place: Place, reach: Reach) -> list[Spot]:
        await self._repeater.settled()
        if self._repeater.offering is None:
            message = "There is nothing to repeat. Make the same change in two places first."
            raise TacitError("nothing_to_repeat", message)
        if reach == "none":
            self._repeater.decline()
        here = self._repeater.spots_in(place.snapshot.document)
        if reach == "here":
            return [each for each in here if each.span.overlaps(place.lines)]
        return self._repeater.spots() if reach == "all" else here

    async def make(self, place: Place, spots: Sequence[Spot]) -> Repeated:
        offering, count, warnings = self._repeater.offering, 0, list[str]()
        if offering is None:  # It was declined, or one of its examples was undone.
            return Repeated(0, None, 0)
        for uri, group in groupby(spots, lambda each: each.document.uri):
            own, name = [*group], self._workspace.name_of(uri)
            try:
                warnings += await self._make_in(uri, own, offering)
                count += len(own)
            except TacitError as error:
                warnings.append(f"{name} was left as it is. {error.message}")
        self._repeater.done_with(spots)
        left, uri = self._repeater.spots(), place.snapshot.document.uri
        here = [each for each in left if self._workspace.is_same(each.document.uri, uri)]
        below = [each for each in here if each.span.start > place.lines.start]
        return Repeated(count, next(iter([*below, *here, *left]), None), len(left), tuple(warnings))

    async def _make_in(self, uri: str, spots: Sequence[Spot], offering: Offering) -> Sequence[str]:
        """Returns its warnings."""
        snapshot = self._workspace.snapshot(uri)
        if snapshot.document.lines != spots[0].document.lines:
            raise TacitError("conflict", "It has changed since it was searched.")
        source = self._workspace.source(snapshot.document)
        change = await asyncio.to_thread(_change, source, [each.edit for each in spots], offering)
        path = self._workspace.path_in_repository(uri)
        # The user's own change, and no model's, so nothing is learned from what becomes of it.
        origin = Observation(
            kind="suggested",
            source="lsp/repeat",
            intent=REPEAT,
            path=path,
            language=source.language_name,
            details={"paused": True},
        )
        mask = Mask((await self._models.current()).secrets)
        shown = await self._desk.offer(Suggestion(snapshot, change, origin, mask))
        try:
            await self._desk.accept(shown.id, None, None)
        finally:
            await self._desk.ignore(shown.id)
        return change.warnings


def _change(source: Source, edits: Sequence[LineEdit], offering: Offering) -> Change:
    span = Span(edits[0].span.start, edits[-1].span.end)
    lines = apply_line_edits(span.of(source.lines), [each.moved(-span.start) for each in edits])
    change = Change(span, tuple(lines))
    facts = source.outline.facts
    known = {name for each in imports_of(source) for name in bound_by(each)}
    known.update(name for line in lines if "import" in line for name in bound_by(line))
    is_beside = dirname(offering.examples[1].name) == dirname(source.name)
    for statement in offering.repeat.imports:
        if any(name in known or facts.named(name) for name in bound_by(statement)):
            continue
        if is_relative(statement) and not is_beside:
            return replace(change, warnings=(f"{source.name} needs an import like `{statement}`.",))
        wanted = needed([split_lines(statement)], lines, source)
        change = replace(change, imports=import_edits(wanted, source, span))
    return change
