"""The last tree of each open file, so that code actions never wait for a long parse."""

import asyncio

from tacit_ls.syntax.source import Source

_PATIENCE_SECONDS = 0.1
_MOST_FILES = 8


class Outlines:
    def __init__(self) -> None:
        self._last: dict[str, Source] = {}
        self._parsing: dict[str, asyncio.Task[Source]] = {}

    async def latest(self, source: Source) -> Source:
        """`source` parsed, or if that takes too long, the same file as it last was."""
        uri = source.document.uri
        last = self._last.get(uri)
        if last and last.document.text == source.document.text:
            return last
        if uri not in self._parsing:
            self._parsing[uri] = asyncio.create_task(self._parse(source))
        await asyncio.wait([self._parsing[uri]], timeout=_PATIENCE_SECONDS if last else None)
        return self._last.get(uri, source)

    async def current(self, source: Source) -> Source:
        """`source` parsed, however long that takes."""
        uri = source.document.uri
        while (found := await self.latest(source)).document.text != source.document.text:
            if uri not in self._parsing:
                return await asyncio.to_thread(_parsed, source)
            await asyncio.wait([self._parsing[uri]])
        return found

    async def _parse(self, source: Source) -> Source:
        uri = source.document.uri
        try:
            await asyncio.to_thread(_parsed, source)
        finally:
            del self._parsing[uri]
        self._last.pop(uri, None)
        self._last[uri] = source
        if len(self._last) > _MOST_FILES:
            del self._last[next(iter(self._last))]
        return source


def _parsed(source: Source) -> Source:
    _ = source.outline.definitions
    return source
