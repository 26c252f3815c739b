"""Looking through the whole workspace for what a question is about."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tacit_ls.assistant.finding.finder import Finder
from tacit_ls.assistant.finding.likeness import CodeLikeness
from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.names.resolver import Resolver
from tacit_ls.context.passages import Passage, definition
from tacit_ls.context.repository_map import repository_map
from tacit_ls.context.search import Hit, blend, search
from tacit_ls.context.uses import named_in
from tacit_ls.model.embeddings import Embedder

_SEARCH_SECONDS = 3.0
# A smaller workspace fits its map, and is not worth starting the embedding model for.
_LEAST_FILES_TO_EMBED = 30


@dataclass(frozen=True)
class Survey:
    passages: Sequence[Passage] = ()
    map: Sequence[str] = ()


class Surveyor:
    def __init__(self, finder: Finder, notice: Callable[[str], None]) -> None:
        self.finder, self._likeness = finder, CodeLikeness(finder.index, notice)

    async def survey(self, question: str, near: str | None, embedder: Embedder | None) -> Survey:
        """`question` must be masked already. `near` is the file that the user is in."""
        catalog = await self.finder.catalog(is_whole=True)
        alike = await self.alike(catalog, question, embedder)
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

        return Survey(await self.finder.in_time(find, _SEARCH_SECONDS), tuple(map))

    async def alike(self, catalog: Catalog, question: str, embedder: Embedder | None) -> list[Hit]:
        is_large = len(self.finder.index.records) >= _LEAST_FILES_TO_EMBED
        if embedder and self.finder.stays and (is_large or embedder.settings.embeddings_url):
            return await self._likeness.search(embedder, catalog, question)
        return []

    def close(self) -> None:
        self._likeness.close()
