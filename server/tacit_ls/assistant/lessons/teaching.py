"""What a user does to lessons from an editor, while the workspace is at work."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TypeVar

from tacit_ls.assistant.lessons.lessons import Lessons
from tacit_ls.assistant.lessons.membership import Shared
from tacit_ls.assistant.lessons.tutor import Tutor
from tacit_ls.assistant.models import Models
from tacit_ls.errors import TacitError
from tacit_ls.learning.given import Given
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.observer import Observer

Result = TypeVar("Result")


class Teaching:
    def __init__(
        self,
        lessons: Lessons,
        tutor: Tutor,
        observer: Observer,
        models: Models,
        secrets: Callable[[], Iterable[str]],
    ) -> None:
        """`secrets` are those that the user has typed in chat."""
        self._lessons, self._tutor, self._observer = lessons, tutor, observer
        self._models, self._secrets = models, secrets

    async def with_lessons(self, act: Callable[[Lessons], Result]) -> Result:
        """Off the event loop, and after all that was saved so far is recorded."""
        await self._observer.settled()
        await self._tutor.learn()
        return await asyncio.to_thread(act, self._lessons)

    async def sync_lessons(self) -> None:
        with suppress(TacitError):  # Lessons can be seen and muted while a setting is wrong.
            settings = await self._models.current()
            await self._tutor.sync(settings, is_asked_for=True)

    async def share_with_the_team(
        self, id: str, replaces: str | None, contradicts: Sequence[str]
    ) -> Shared:
        await self._observer.settled()
        settings = await self._models.current()
        return await self._lessons.team.share(settings, id, replaces, contradicts)

    async def add_note(self, note: str) -> Given:
        mask = await self.mask()
        given = await self.with_lessons(lambda lessons: lessons.add(mask, note=note))
        await self._tutor.learn()
        return given

    async def exclude(self, id: str, *, beside: str) -> None:
        """The lesson no longer acts in the folder of that file."""
        folder = beside.rpartition("/")[0]
        await self.with_lessons(lambda lessons: lessons.exclude(id, folder))

    async def mask(self) -> Mask:
        """For text that comes from the user, and not from a model."""
        settings = await self._models.current()
        return Mask([*settings.secrets, *self._secrets()])
