"""The index and the lessons, as the agent's tools reach them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tacit_ls.assistant.finding.surveying import Surveyor
from tacit_ls.assistant.lessons.lessons import Lessons
from tacit_ls.assistant.lessons.shaping import Shaper
from tacit_ls.assistant.models import Models
from tacit_ls.context.index.catalog import Catalog
from tacit_ls.context.search import Hit
from tacit_ls.learning.examples import Likeness
from tacit_ls.learning.lesson import Lesson, describe


@dataclass(frozen=True)
class WorkspaceKnowledge:
    surveyor: Surveyor
    models: Models
    shaper: Shaper
    taught: Lessons
    add_note: Callable[[str], Awaitable[object]]

    async def catalog(self) -> Catalog:
        return await self.surveyor.finder.catalog(is_whole=True)

    async def alike(self, catalog: Catalog, question: str) -> list[Hit]:
        settings = await self.models.current()
        return await self.surveyor.alike(catalog, question, self.models.embedder(settings))

    async def lessons(self, about: str = "") -> list[Lesson]:
        settings = await self.models.current()
        recalled = (await self.shaper.advice(settings, None, about)).recalled
        found = [
            each
            for each in await asyncio.to_thread(self.taught.all)
            if each.state == "active"
            and f"{each.kind}s" in settings.lessons
            and self._is_public(each)
        ]
        if not about:
            return found
        words = Likeness.of(about).said
        near = [each for each in found if words & Likeness.of(each.text).said]
        return [*{each.id: each for each in (*near, *map(describe, recalled))}.values()]

    async def remember(self, note: str) -> None:
        await self.add_note(note)

    def _is_public(self, lesson: Lesson) -> bool:
        """An example quotes a file, which may have been made private since."""
        workspace = self.surveyor.finder.index.workspace
        files = (workspace.repository.root / each.path for each in lesson.evidence)
        return lesson.kind != "example" or not any(
            workspace.is_private(each.as_uri()) for each in files
        )
