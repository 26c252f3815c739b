"""Gathering what the workspace has to say about a request. What comes late is left out."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

from tacit_ls.assistant.finding.outlines import Outlines
from tacit_ls.background import Background
from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.index import Index
from tacit_ls.context.names.resolver import Resolver
from tacit_ls.context.passages import Passage
from tacit_ls.context.recent import Uncommitted, in_git, in_the_editor, uncommitted
from tacit_ls.context.related import helpful, needed, neighbourhood
from tacit_ls.context.target import Target
from tacit_ls.logs import log, log_failure
from tacit_ls.privacy.secrets import find_secrets
from tacit_ls.syntax.focus import Focus
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Span
from tacit_ls.workspace.files import stamp_of

_LISTING_SECONDS = 1.0
_FINDING_SECONDS = 1.0
_LINES_IN_FOCUS = 16
_DIFF_SECONDS = 0.15
# A question can wait a little for an index that is nearly built, and so can a terminal.
_BUILDING_SECONDS = 3.0


class Finder:
    def __init__(self, index: Index, *, stays: bool) -> None:
        self.index, self.outlines, self._workspace = index, Outlines(), index.workspace
        self.stays = stays
        """Whether this process lives long enough for work in the background to pay."""
        self._tasks = Background("context.failed")
        self._diffs: list[Uncommitted] = []
        self._diffing: asyncio.Task[None] | None = None
        self._diffed: object = None
        self._last_helpful: tuple[object, Sequence[Passage]] = None, ()

    def opened(self, document: Document) -> None:
        """Does the slow part of a first request, while the user is still reading."""
        if not self._workspace.is_private(document.uri):
            source = self._workspace.source(document)
            self.outlines.prepare(source)
            self._tasks.start(
                asyncio.to_thread(find_secrets, document.text, is_code=source.is_code)
            )
            self._refresh_diffs()

    async def focus(self, source: Source, lines: Span) -> Focus:
        near = Span(lines.start - _LINES_IN_FOCUS, lines.end + _LINES_IN_FOCUS)
        return await self.outlines.near(source, near, with_changes=True)

    async def catalog(self, focus: Focus | None = None, *, is_whole: bool = False) -> Catalog:
        if not self.stays or (is_whole and not self.index.is_ready):
            await self.index.settle(_BUILDING_SECONDS)
        await self.index.catch_up(_LISTING_SECONDS)
        source, own = focus and focus.source, None
        if focus and source and source.language:
            own = File(source.name, source.language, focus.facts, lambda: source.document)
        return Catalog(self.index, self._workspace.buffers.documents(), own)

    async def related(self, focus: Focus, target: Target, words: str) -> list[Passage]:
        catalog = await self.catalog(focus)
        if catalog.own is None:
            return []
        if not (diffing := self._refresh_diffs()).done():
            await asyncio.wait(
                [diffing], timeout=_DIFF_SECONDS if self.stays else _BUILDING_SECONDS
            )

        file, resolver = catalog.own, Resolver(catalog)

        def find() -> Iterator[Passage]:
            yield from needed(resolver, file, target, words)
            yield from self._helpful(resolver, file, target)
            yield from in_the_editor(catalog)
            yield from in_git(catalog, self._diffs)

        return await self.in_time(find, _FINDING_SECONDS)

    async def in_time(self, find: Callable[[], Iterable[Passage]], seconds: float) -> list[Passage]:
        """What it has found by then. No request fails for want of context."""
        found: list[Passage] = []
        deadline = time.monotonic() + seconds

        def collect() -> None:
            found.extend(takewhile(lambda _: time.monotonic() < deadline, find()))

        try:
            await asyncio.wait_for(asyncio.to_thread(collect), seconds)
        except TimeoutError:
            log("context.late")
        except Exception as error:
            log_failure("context.failed", error)
        return self._public([*found])

    def _helpful(self, resolver: Resolver, file: File, target: Target) -> Sequence[Passage]:
        catalog = resolver.catalog
        others = [(name, each.version) for name, each in catalog.open.items() if name != file.name]
        key = neighbourhood(file, target), self.index.generation, others
        earlier, found = self._last_helpful
        if earlier != key or any(
            each.document is not catalog.document(each.name) for each in found
        ):
            found = [*helpful(resolver, file, target)]
            self._last_helpful = key, found
        return found

    def _public(self, passages: Sequence[Passage]) -> list[Passage]:
        """A `.tacitignore` may be newer than the index."""
        uris = {each.document.uri for each in passages}
        private = {uri for uri in uris if self._workspace.is_private(uri)}
        return [each for each in passages if each.document.uri not in private]

    def _refresh_diffs(self) -> "asyncio.Task[None]":
        async def refresh() -> None:
            self._diffs = await asyncio.to_thread(uncommitted, self._workspace)

        git = self._workspace.repository.root / ".git"
        state = self.index.generation, stamp_of(git / "index"), stamp_of(git / "HEAD")
        if self._diffing is None or (state != self._diffed and self._diffing.done()):
            self._diffed, self._diffing = state, self._tasks.start(refresh())
        return self._diffing
