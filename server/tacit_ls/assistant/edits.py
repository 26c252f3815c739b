"""Each way to ask for a Suggestion in one place, or for another in place of one."""

import asyncio
from dataclasses import replace
from typing import Literal

from tacit_ls.agent import editing
from tacit_ls.agent.editing import Preview
from tacit_ls.agent.intent import Intent, read_instruction
from tacit_ls.agent.reply.placing import place_code
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.assistant.lessons.teaching import Teaching
from tacit_ls.assistant.models import Models, across_a_restart
from tacit_ls.assistant.requests import Outcome, Place
from tacit_ls.assistant.reviewing import Reviewing
from tacit_ls.assistant.suggesting import Suggester
from tacit_ls.context.target import find_target
from tacit_ls.errors import TacitError
from tacit_ls.listener import Listener
from tacit_ls.privacy.mask import PLACEHOLDER
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.workspace.workspace import Workspace

When = Literal["skip", "exclude", "mute"]
"""Not this time, not in this folder, and never."""


class Edits:
    def __init__(
        self,
        workspace: Workspace,
        suggester: Suggester,
        models: Models,
        reviewing: Reviewing,
        teaching: Teaching,
    ) -> None:
        self._workspace, self._suggester, self._shaper = workspace, suggester, suggester.shaper
        self._models, self._reviewing, self._teaching = models, reviewing, teaching

    @across_a_restart
    async def edit(
        self, place: Place, instruction: str, listener: Listener, intent: Intent | None = None
    ) -> Outcome:
        intent = intent or read_instruction(instruction)
        if intent is Intent.EDIT and place.diagnostics and not instruction.strip():
            intent = Intent.FIX
        task = await self._suggester.task(place, intent, instruction)
        suggestion, _ = await self._suggester.suggest(
            await self._models.call(listener), place, task
        )
        return await self._reviewing.offer(suggestion)

    async def preview(self, place: Place, instruction: str, window: int | None) -> Preview:
        """What an edit here would send, with nothing sent."""
        task = await self._suggester.task(place, Intent.EDIT, instruction)
        call = await self._models.rehearsal(window)
        task, _ = await self._shaper.advised(call, task)
        return await asyncio.to_thread(editing.preview, call, task)

    @across_a_restart
    async def obey(self, place: Place, instruction: str, listener: Listener) -> Outcome:
        """Carries out a `tacit:` comment, and removes it in the same Suggestion."""
        order, bare = await self._suggester.ordered(place, instruction)
        task = await self._suggester.task(bare, read_instruction(instruction), instruction)
        made, _ = await self._suggester.suggest(await self._models.call(listener), bare, task)
        document = place.snapshot.document
        suggestion = replace(
            made,
            base=place.snapshot,
            change=order.with_removal(made.change, document),
            written=made.written and order.with_removal(made.written, document),
        )
        return await self._reviewing.offer(suggestion)

    @across_a_restart
    async def refine(self, id: str, instruction: str, listener: Listener) -> Outcome:
        """If this fails, the earlier Suggestion is still there to accept."""
        earlier = self._reviewing.to_refine(id)
        place, task = await self._suggester.refinement(earlier, instruction)
        call = await self._models.call(listener, earlier.mask.known, earlier.origin.details)
        suggestion, _ = await self._suggester.suggest(call, place, task, earlier=earlier)
        suggestion.kind, suggestion.first = earlier.kind, earlier.first or earlier
        suggestion.origin = suggestion.origin.model_copy(
            update={"refines": id, "instruction": instruction}
        )
        return await self._reviewing.replace(earlier, suggestion)

    async def apply(self, place: Place, code: str, listener: Listener) -> Outcome:
        document = place.snapshot.document
        self._workspace.require_public(document.uri)
        if strays := [each for each in PLACEHOLDER.findall(code) if each not in document.text]:
            raise Refusal(
                "lost_secret", f"{strays[0]} stands for a secret", "Put the real value there."
            )
        settings = (await self._models.settings(listener)).settings
        source = self._workspace.source(document)
        target = await asyncio.to_thread(find_target, source, place.selection)
        near = target if place.selection else None
        allow_errors = settings.syntax_errors == "warn"
        change = await asyncio.to_thread(place_code, code, source, near, allow_errors=allow_errors)
        origin = self._suggester.origin(source, "apply").model_copy(update={"model_text": code})
        mask = await self._teaching.mask()
        plain = Suggestion(place.snapshot, change, origin, mask)
        advice = await self._shaper.advice(settings, source)
        return await self._reviewing.offer(await self._shaper.shaped(plain, source, advice))

    async def do_without(self, id: str, lesson: str, when: When) -> Outcome:
        """Offers a Suggestion again, without what one lesson did to it."""
        earlier = self._reviewing.undecided(id)
        if lesson not in [each.id for each in earlier.lessons]:
            raise TacitError("unknown_lesson", f"No lesson {lesson!r} shaped this suggestion.")
        if when == "mute":
            await self._teaching.with_lessons(lambda lessons: lessons.mute(lesson))
        elif when == "exclude":
            await self._teaching.exclude(lesson, beside=earlier.origin.path or "")
        settings = await self._models.current()
        suggestion = await self._shaper.without(earlier, lesson, settings)
        return await self._reviewing.replace(earlier, suggestion)
