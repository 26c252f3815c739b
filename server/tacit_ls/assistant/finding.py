"""Gathering what the workspace has to say about a request. What comes late is left out."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from tacit_ls.assistant.code_likeness import CodeLikeness
from tacit_ls.assistant.outlines import Outlines
from tacit_ls.background import Background
from tacit_ls.context.attachments import Attachment, as_attachments
from tacit_ls.context.index.catalog import Catalog, File
from tacit_ls.context.index.index import Index
from tacit_ls.context.names.resolver import Resolver
from tacit_ls.context.passages import Passage, definition
from tacit_ls.context.recent import Uncommitted, in_git, in_the_editor, uncommitted
from tacit_ls.context.related import helpful, needed, neighbourhood
from tacit_ls.context.repository_map import repository_map
from tacit_ls.context.search import blend, search
from tacit_ls.context.target import Target, find_target
from tacit_ls.context.uses import named_in
from tacit_ls.logs import log, log_failure
from tacit_ls.model.embeddings import Embedder
from tacit_ls.privacy.secrets import find_secrets
from tacit_ls.syntax.focus import Focus
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import Document, Position, Range, Span
from tacit_ls.workspace.files import stamp_of

_LISTING_SECONDS = 1.0
_FINDING_SECONDS = 1.0
_COMPLETION_SECONDS = 0.1
_RESTING_SECONDS = 0.3
_LINES_IN_FOCUS = 16
_SAME_PLACE_LINES = 15
_DIFF_SECONDS = 0.15
# A question can wait a little for an index that is nearly built, and so can a terminal.
_BUILDING_SECONDS = 3.0
# A smaller workspace fits its map, and is not worth starting the embedding model for.
_LEAST_FILES_TO_EMBED = 30


@dataclass(frozen=True)
class Survey:
    """For a question."""

    passages: Sequence[Passage] = ()
    map: Sequence[str] = ()


@dataclass(frozen=True)
class _Ahead:
    uri: str
    lines: Span
    found: Sequence[Attachment]


class Finder:
    def __init__(self, index: Index, notice: Callable[[str], None], *, stays: bool) -> None:
        self.index, self.outlines, self._workspace = index, Outlines(), index.workspace
        self._stays, self._likeness = stays, CodeLikeness(index, notice)
        self._tasks = Background("context.failed")
        self._diffs: list[Uncommitted] = []
        self._diffing: asyncio.Task[None] | None = None
        self._diffed: object = None
        self._last_helpful: tuple[object, Sequence[Passage]] = None, ()
        self._ahead: _Ahead | None = None
        self._looking: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None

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
        if not self._stays or (is_whole and not self.index.is_ready):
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
                [diffing], timeout=_DIFF_SECONDS if self._stays else _BUILDING_SECONDS
            )

        file, resolver = catalog.own, Resolver(catalog)

        def find() -> Iterator[Passage]:
            yield from needed(resolver, file, target, words)
            yield from self._helpful(resolver, file, target)
            yield from in_the_editor(catalog)
            yield from in_git(catalog, self._diffs)

        return await self._in_time(find, _FINDING_SECONDS)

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

    async def survey(self, question: str, near: str | None, embedder: Embedder | None) -> Survey:
        """`question` must be masked already. `near` is the file that the user is in."""
        catalog, alike = await self.catalog(is_whole=True), []
        is_large = len(self.index.records) >= _LEAST_FILES_TO_EMBED
        if embedder and self._stays and (is_large or embedder.settings.embeddings_url):
            alike = await self._likeness.search(embedder, catalog, question)
        map: list[str] = []

        def find() -> list[Passage]:
            named = named_in(Resolver(catalog), question, catalog.file(near) if near else None)
            found = [definition(each, f"defines {each.symbol.title}") for each in named]
            found += [
                each.passage("matches the question")
                for each in blend(search(catalog, question), alike)
            ]
            map.extend(
                repository_map(catalog, [*filter(None, [near]), *(each.name for each in found)])
            )
            return found

        return Survey(await self._in_time(find, _BUILDING_SECONDS), tuple(map))

    async def _in_time(
        self, find: Callable[[], Iterable[Passage]], seconds: float
    ) -> list[Passage]:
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

    def _look_ahead(self, document: Document, line: int) -> "asyncio.Task[None]":
        async def look() -> None:
            here = Range(Position(line), Position(line))
            focus = await self.focus(self._workspace.source(document), Span(line, line + 1))
            target = find_target(focus.source, here)
            found = await self.related(focus, target, "")
            others = [each for each in found if each.name != focus.source.name]
            lines = Span(target.span.start - _SAME_PLACE_LINES, target.span.end + _SAME_PLACE_LINES)
            self._ahead = _Ahead(
                document.uri, lines, await asyncio.to_thread(as_attachments, others)
            )

        if self._looking is None or self._looking.done():
            self._looking = self._tasks.start(look())
        return self._looking

    async def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._likeness.close()
        await self.index.close()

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
