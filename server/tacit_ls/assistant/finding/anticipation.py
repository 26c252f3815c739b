"""Finding context where the cursor rests, before anything is asked there."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from tacit_ls.assistant.finding.finder import Finder
from tacit_ls.background import Background
from tacit_ls.context.attachments import Attachment, as_attachments
from tacit_ls.context.target import find_target
from tacit_ls.text.document import Document, Position, Range, Span

_COMPLETION_SECONDS = 0.1
_RESTING_SECONDS = 0.3
_SAME_PLACE_LINES = 15


@dataclass(frozen=True)
class _Ahead:
    uri: str
    lines: Span
    found: Sequence[Attachment]


class Anticipation:
    def __init__(self, finder: Finder) -> None:
        self._finder, self._workspace = finder, finder.index.workspace
        self._tasks = Background("context.failed")
        self._ahead: _Ahead | None = None
        self._looking: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def expect(self, document: Document, line: int) -> None:
        """The cursor is here. If it rests, what is asked next finds its context ready."""
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(
            _RESTING_SECONDS, self._look_ahead, document, line
        )

    async def for_completion(self, document: Document, line: int) -> Sequence[Attachment]:
        """What was last found near here. It is looked for again once the typing pauses."""
        ahead = self._ahead
        if ahead and ahead.uri == document.uri and line in ahead.lines:
            self.expect(document, line)
        else:
            await asyncio.wait([self._look_ahead(document, line)], timeout=_COMPLETION_SECONDS)
        ahead = self._ahead
        found = ahead.found if ahead and ahead.uri == document.uri else ()
        return [each for each in found if not self._workspace.is_private(each.uri or "")]

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _look_ahead(self, document: Document, line: int) -> "asyncio.Task[None]":
        async def look() -> None:
            here = Range(Position(line), Position(line))
            focus = await self._finder.focus(self._workspace.source(document), Span(line, line + 1))
            target = find_target(focus.source, here)
            found = await self._finder.related(focus, target, "")
            others = [each for each in found if each.name != focus.source.name]
            lines = Span(target.span.start - _SAME_PLACE_LINES, target.span.end + _SAME_PLACE_LINES)
            self._ahead = _Ahead(
                document.uri, lines, await asyncio.to_thread(as_attachments, others)
            )

        if self._looking is None or self._looking.done():
            self._looking = self._tasks.start(look())
        return self._looking
