"""From a Stage to a Batch of Suggestions with the user's lessons applied, and back again."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.assistant.lessons.shaping import Shaper
from tacit_ls.memory.observation import Observation
from tacit_ls.privacy.mask import PLACEHOLDER, Mask
from tacit_ls.review.desk import Desk
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.syntax.validity import added_error
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.change import Change, Kind
from tacit_ls.text.document import Document, Span, split_lines
from tacit_ls.text.edits import common_edges
from tacit_ls.text.tracking import Drift
from tacit_ls.workspace.stage import Staged
from tacit_ls.workspace.workspace import Workspace


class Proposer:
    def __init__(self, workspace: Workspace, desk: Desk, shaper: Shaper) -> None:
        self._workspace, self._desk, self._shaper = workspace, desk, shaper

    async def suggestions(
        self,
        changes: Mapping[str, Staged],
        origin: Observation,
        mask: Mask,
        advice: Advice | None,
        earlier: Sequence[Suggestion] = (),
    ) -> list[Suggestion]:
        """Without `advice`, the text is offered as it is. These replace the `earlier` ones."""
        plain = await asyncio.to_thread(
            lambda: [self._plain(name, each, origin, mask) for name, each in changes.items()]
        )
        plain = [each for each in plain if each.hunks and not self._is_private(each)]
        skipped, made = tuple(id for each in earlier for id in each.skipped), []
        for number, each in enumerate(plain, start=1):
            each = replace(each, number=number if len(plain) > 1 else None)
            if advice and each.kind != "delete":
                source = self._workspace.source(each.base.document)
                each = await self._shaper.shaped(each, source, replace(advice, skipped=skipped))
            made.append(each)
        return made

    def staged(self, suggestions: Sequence[Suggestion]) -> dict[str, Staged]:
        """What is pending of them, past any typing since. One in conflict with that is left out."""
        staged: dict[str, Staged] = {}
        for each in suggestions:
            now, name = self._desk.now(each), self._workspace.name_of(each.uri)
            if (edits := each.placed(each.pending, Drift(each.base, now))) is None:
                continue
            base = now if self._workspace.exists(each.uri) else None
            text = each.as_file_change(now.document, edits, each.kind).text
            staged[name] = Staged(base, None if each.kind in ("delete", "move") else text)
            if each.new_uri:
                staged[self._workspace.name_of(each.new_uri)] = Staged(base, text, name)
        return staged

    def _plain(self, name: str, staged: Staged, origin: Observation, mask: Mask) -> Suggestion:
        workspace = self._workspace
        uri = (workspace.root / (staged.moved_from or name)).as_uri()
        base = staged.base or Snapshot(Document(uri, ""))
        if not workspace.is_same(uri, base.document.uri):  # It was read in a worktree.
            base = Snapshot(Document(uri, base.document.text))
        source, lines = workspace.source(base.document), split_lines(staged.text or "")
        head, tail = common_edges(source.lines, lines)
        error = lines and added_error(replace(source, name=name), lines)
        strays = {*PLACEHOLDER.findall(staged.text or "")} - {
            *PLACEHOLDER.findall(base.document.text)
        }
        change = Change(
            Span(head, len(source.lines) - tail),
            tuple(lines[head : len(lines) - tail]),
            warnings=(
                *([f"This adds a syntax error: {error}"] if error else ()),
                *(f"This adds {each}, which stands for no secret." for each in sorted(strays)),
            ),
        )
        about = {"path": workspace.path_in_repository(uri), "language": source.language_name}
        return Suggestion(
            base,
            change,
            origin.model_copy(update=about),
            mask,
            _kind_of(staged),
            new_uri=(workspace.root / name).as_uri() if staged.moved_from else None,
            verbatim=None if staged.base else staged.text,
        )

    def _is_private(self, suggestion: Suggestion) -> bool:
        """A `.tacitignore` may be newer than the edit, or lie above its worktree."""
        return any(
            map(self._workspace.is_private, filter(None, (suggestion.uri, suggestion.new_uri)))
        )


def _kind_of(staged: Staged) -> Kind:
    if staged.moved_from:
        return "move"
    return "delete" if staged.text is None else "edit" if staged.base else "create"
