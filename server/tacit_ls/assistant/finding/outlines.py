"""Each open file's outline near a request, without parsing all of a large one each time."""

import asyncio
from contextlib import suppress
from typing import TypeVar

from tacit_ls.heap import release_memory
from tacit_ls.syntax.definitions import Kind
from tacit_ls.syntax.focus import Focus, Layout, focus
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Span
from tacit_ls.text.uris import identity

_PATIENCE_SECONDS = 0.1
_QUIET_SECONDS = 1
_LARGE_LINES = 300
_MOST_CHANGED_LINES = 200
_MOST_FILES = 16

Kept = TypeVar("Kept")


class Outlines:
    def __init__(self) -> None:
        self._last: dict[str, Focus] = {}
        self._layouts: dict[str, Layout] = {}
        self._parsing: dict[str, asyncio.Task[None]] = {}
        self._timer: asyncio.TimerHandle | None = None

    def prepare(self, source: Source) -> "asyncio.Task[None] | None":
        """Parses all of a large file in the background."""
        key = identity(source.document.uri)
        if key not in self._parsing and source.language and len(source.lines) > _LARGE_LINES:
            self._parsing[key] = asyncio.create_task(self._parse(key, source))
        return self._parsing.get(key)

    def forget(self, uri: str) -> None:
        self._last.pop(identity(uri), None)
        self._layouts.pop(identity(uri), None)

    async def near(self, source: Source, lines: Span, *, with_changes: bool = False) -> Focus:
        key = identity(source.document.uri)
        if key not in self._layouts and (parsing := self.prepare(source)):
            await asyncio.wait([parsing])
        last, layout = self._last.get(key), self._layouts.get(key)
        if last and last.source.document is source.document and not last.skipped:
            return last

        def find() -> Focus:
            is_large = layout and len(source.lines) > _LARGE_LINES
            found = (
                focus(layout, source, lines, with_changes=with_changes)
                if layout and is_large
                else Focus(source)
            )
            _ = found.source.outline.definitions
            return found

        _keep(self._last, key, found := await asyncio.to_thread(find))
        if self._timer:
            self._timer.cancel()
        if found.has_far_changes or found.difference.size > _MOST_CHANGED_LINES:
            later = asyncio.get_running_loop().call_later
            self._timer = later(_QUIET_SECONDS, self.prepare, source)
        return found

    async def latest(self, source: Source, lines: Span) -> Source:
        """The same, or if that takes too long, the file as it was last seen."""
        last = self._last.get(identity(source.document.uri))
        if last and _is_typing_in_a_body(last, source, lines):
            return source.with_outline(last.source.outline)
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS if last else None):
                return (await self.near(source, lines)).source
        self.prepare(source)
        return last.source if last else source

    async def _parse(self, key: str, source: Source) -> None:
        try:
            _keep(self._layouts, key, await asyncio.to_thread(Layout.of, source))
            await asyncio.to_thread(release_memory)
        finally:
            del self._parsing[key]


def _is_typing_in_a_body(last: Focus, now: Source, lines: Span) -> bool:
    """While only one line of a function grows or shrinks, the last outline is still right."""
    then, document, line = last.source.document, now.document, lines.start
    is_the_same_around = len(then.lines) == len(document.lines) and (
        then.start_of(line),
        len(then.text) - then.start_of(line + 1),
    ) == (document.start_of(line), len(document.text) - document.start_of(line + 1))
    around = last.source.outline.around(lines) if is_the_same_around and len(lines) == 1 else []
    return any(each.kind is Kind.FUNCTION and line > each.head.end for each in around[-1:])


def _keep(recent: dict[str, Kept], key: str, value: Kept) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _MOST_FILES:
        del recent[next(iter(recent))]
