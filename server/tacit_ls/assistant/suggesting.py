"""From a wish about some code to a Suggestion."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tacit_ls.agent import editing, prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.drafting import Draft
from tacit_ls.agent.intent import Intent, usual_words
from tacit_ls.agent.task import Task
from tacit_ls.assistant.finding.finder import Finder
from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.assistant.lessons.shaping import Shaper
from tacit_ls.assistant.requests import Place
from tacit_ls.context.orders import Order, find_orders
from tacit_ls.context.rules import project_rules
from tacit_ls.context.target import Target, find_target
from tacit_ls.context.test_plan import plan_tests
from tacit_ls.errors import TacitError
from tacit_ls.memory.observation import Observation
from tacit_ls.model.messages import Message
from tacit_ls.review.suggestion import State, Suggestion
from tacit_ls.syntax.focus import Focus
from tacit_ls.syntax.source import Source
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Document, Position, Range, split_lines
from tacit_ls.text.tracking import Drift
from tacit_ls.text.uris import home_of
from tacit_ls.workspace.workspace import Workspace


class Suggester:
    def __init__(self, workspace: Workspace, door: str, shaper: Shaper, finder: Finder) -> None:
        self._finder = finder
        self._workspace, self._door, self.shaper = workspace, door, shaper

    async def task(
        self, place: Place, intent: Intent, instruction: str, history: Sequence[Message] = ()
    ) -> Task:
        document = place.snapshot.document
        self._workspace.require_public(document.uri)
        source = self._workspace.source(document)
        words = instruction.strip() or usual_words(intent, source.language)
        if not words:
            raise TacitError("no_instruction", 'Say what to change, as in "handle an empty list".')
        focus = await self._finder.focus(source, place.lines)
        target = find_target(focus.source, place.selection)
        said = " ".join([instruction, *(each.message for each in place.diagnostics)])
        passages = await self._finder.related(focus, target, said)
        rules = project_rules(self._workspace, home_of(document.uri))
        return Task(
            source if focus.skipped else focus.source,
            target,
            intent,
            words,
            place.diagnostics,
            rules,
            tuple(history),
            focus=focus,
            passages=tuple(passages),
        )

    async def refinement(self, earlier: Suggestion, instruction: str) -> tuple[Place, Task]:
        """The earlier Suggestion's Target as it is now, with that Suggestion as the last turn."""
        now = self._workspace.snapshot(earlier.uri) if not earlier.creates_file else earlier.base
        place = Place(now)
        proposal = split_lines(earlier.text_with(State.PENDING, State.ACCEPTED))
        imports = [line for edit in earlier.change.imports for line in edit.lines if line]
        written = [*imports, "", *proposal] if imports else proposal
        history = [
            prompts.user(earlier.origin.instruction or "Change the code."),
            prompts.assistant(prompts.fenced(written)),
        ]
        task = await self.task(place, Intent.EDIT, instruction, history)
        return place, replace(
            task,
            target=Target(Drift(earlier.base, now).around(earlier.change.span)),
            instruction=f"{task.instruction} (Start from your last version.)",
        )

    async def suggest(
        self,
        call: Call,
        place: Place,
        task: Task,
        *,
        in_chat: bool = False,
        earlier: Suggestion | None = None,
    ) -> tuple[Suggestion, Draft]:
        task, advice = await self.shaper.advised(call, task, earlier)
        if task.intent is Intent.TEST:
            return await self._suggest_tests(call, task, advice, in_chat=in_chat)
        was_rejected = partial(advice.was_rejected, task.source, call.mask)
        draft = await editing.edit(call, task, was_rejected, in_chat=in_chat)
        made = await self.suggestion(call, place.snapshot, task, draft, advice, in_chat=in_chat)
        return made, draft

    async def _suggest_tests(
        self, call: Call, task: Task, advice: Advice, *, in_chat: bool
    ) -> tuple[Suggestion, Draft]:
        """They go into a file of their own, which may be new."""
        outline = (task.focus or Focus(task.source)).source.outline
        tested = outline.around(task.target.span)[:1] or outline.within(task.target.span)
        names = [each.name for each in tested]
        plan = await asyncio.to_thread(plan_tests, self._workspace, task.source, names)
        uri = plan.path.as_uri()
        self._workspace.require_public(uri)
        exists = self._workspace.exists(uri)
        base = self._workspace.snapshot(uri) if exists else Snapshot(Document(uri, ""))
        draft = await editing.write_tests(call, task, plan, self._workspace.source(base.document))
        suggestion = await self.suggestion(call, base, task, draft, advice, in_chat=in_chat)
        suggestion.kind = "edit" if exists else "create"
        return suggestion, draft

    async def ordered(self, place: Place, instruction: str) -> tuple[Order, Place]:
        """The comment that says this, and what it is about in the file without it."""

        def find() -> tuple[Order, Place]:
            document, line = place.snapshot.document, place.selection and place.selection.start.line
            orders = find_orders(self._workspace.source(document))
            # A lens may be older than the typing above it.
            order = min(
                (each for each in orders if each.instruction == instruction),
                key=lambda each: abs(each.span.start - (line or 0)),
                default=None,
            )
            if order is None:
                message = "That `tacit:` comment has changed or gone. Choose its action again."
                raise TacitError("no_instruction", message)
            bare = order.without_comment(document)
            span = order.target_in(self._workspace.source(bare))
            return order, Place(Snapshot(bare), Range(Position(span.start), Position(span.end)))

        return await asyncio.to_thread(find)

    async def suggestion(
        self, call: Call, base: Snapshot, task: Task, draft: Draft, advice: Advice, *, in_chat: bool
    ) -> Suggestion:
        is_the_tasks = base.document is task.source.document
        source = task.source if is_the_tasks else self._workspace.source(base.document)
        facts = {
            "intent": task.intent.value,
            "model": call.model.name,
            "details": dict(call.details),
            "instruction": task.instruction,
            "prompt": prompts.as_stored(draft.prompt),
            "model_text": draft.reply,
        }
        origin = self.origin(source, "chat" if in_chat else "edit").model_copy(update=facts)
        said = draft.prompt[0]["content"]
        prompted = tuple(each for text, each in advice.for_the_prompt() if each and text in said)
        return await self.shaper.shaped(
            Suggestion(base, draft.change, origin, call.mask, lessons=prompted), source, advice
        )

    def origin(self, source: Source, how: str) -> Observation:
        return Observation(
            kind="suggested",
            source=f"{self._door}/{how}",
            path=self._workspace.path_in_repository(source.document.uri),
            language=source.language_name,
        )
