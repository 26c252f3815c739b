"""Bringing lessons to a request: into its Task before the model, and over its reply after."""

import asyncio
import uuid
from dataclasses import replace

from tacit_ls.agent.call import Call
from tacit_ls.agent.task import Task
from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.assistant.lessons.tutor import Tutor
from tacit_ls.context.masked import MaskedLines
from tacit_ls.review.observer import Observer
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.settings.schema import Settings
from tacit_ls.syntax.source import Source
from tacit_ls.text.document import join_lines
from tacit_ls.workspace.workspace import Workspace


class Shaper:
    def __init__(self, workspace: Workspace, observer: Observer, tutor: Tutor) -> None:
        self._workspace, self.observer, self._tutor = workspace, observer, tutor

    async def advised(
        self, call: Call, task: Task, earlier: Suggestion | None = None
    ) -> tuple[Task, Advice]:
        """With its lessons. `earlier` is the Suggestion that it refines."""
        source, hide = task.source, call.mask.hide

        def masked_target() -> str:
            lines = MaskedLines(source.document, call.mask, is_code=source.is_code)
            return join_lines(task.target.span.of(lines))

        target = await asyncio.to_thread(masked_target)
        advice = await self.advice(call.client.settings, source, hide(task.instruction), target)
        advice = advice.suited_to(call.model)
        if earlier:
            advice = replace(advice, skipped=earlier.skipped, is_refinement=True)
        return replace(task, lessons=tuple(text for text, _ in advice.for_the_prompt())), advice

    async def advice(
        self, settings: Settings, source: Source | None, instruction: str = "", target: str = ""
    ) -> Advice:
        await self.observer.settled()  # A request is shaped by every save before it.
        path = self._workspace.path_in_repository(source.document.uri) if source else ""
        language = source.language_name if source else ""
        advice = await self._tutor.advise(settings, path, language, instruction, target)
        # A file may have been made private since its code was corrected.
        is_private = self._workspace.is_private_in_repository
        public = [each for each in advice.recalled if not (each.path and is_private(each.path))]
        return replace(advice, recalled=public)

    async def shaped(self, plain: Suggestion, source: Source, advice: Advice) -> Suggestion:
        """The model's own change, with the user's rewrites applied."""
        advice = replace(advice, path=self._workspace.path_in_repository(source.document.uri))
        change, applied = await asyncio.to_thread(advice.rewrite, source, plain.change)
        details = plain.origin.details | ({"paused": True} if advice.is_paused else {})
        return replace(
            plain,
            change=change,
            origin=plain.origin.model_copy(update={"details": details}),
            written=plain.change if applied else None,
            lessons=(*applied, *plain.lessons),
            skipped=advice.skipped,
        )

    async def without(self, earlier: Suggestion, lesson: str, settings: Settings) -> Suggestion:
        """The same reply again, as if one lesson had not rewritten it."""
        source = self._workspace.source(earlier.base.document)
        advice = await self.advice(settings, source)
        applied = {each.id for each in earlier.lessons if each.kind == "rewrite"} - {lesson}
        plain = replace(
            earlier,
            id=str(uuid.uuid4()),
            change=earlier.written or earlier.change,
            origin=earlier.origin.model_copy(update={"refines": earlier.id}),
            lessons=tuple(each for each in earlier.lessons if each.kind != "rewrite"),
        )
        advice = replace(advice, skipped=(*earlier.skipped, lesson), only=frozenset(applied))
        return await self.shaped(plain, source, advice)
