"""From a wish about some code to a Suggestion."""

import asyncio
import uuid
from collections.abc import Sequence
from dataclasses import replace

from tacit_ls.agent import editing, prompts
from tacit_ls.agent.call import Call
from tacit_ls.agent.drafting import Draft
from tacit_ls.agent.intent import Intent, usual_words
from tacit_ls.agent.task import Task
from tacit_ls.assistant.advice import Advice
from tacit_ls.assistant.requests import Place
from tacit_ls.assistant.tutor import Tutor
from tacit_ls.context.rules import project_rules
from tacit_ls.context.target import Target, find_target
from tacit_ls.context.test_plan import plan_tests
from tacit_ls.errors import TacitError
from tacit_ls.logs import log_failure
from tacit_ls.memory.observation import Observation
from tacit_ls.model.messages import Message
from tacit_ls.review.observer import Observer
from tacit_ls.review.suggestion import State, Suggestion
from tacit_ls.settings.schema import Settings
from tacit_ls.syntax.source import Source
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.change import Change
from tacit_ls.text.document import Document, join_lines, split_lines
from tacit_ls.text.tracking import Drift
from tacit_ls.text.uris import home_of
from tacit_ls.workspace.workspace import Workspace


class Suggester:
    def __init__(self, workspace: Workspace, door: str, observer: Observer, tutor: Tutor) -> None:
        self._workspace, self._door = workspace, door
        self._observer, self._tutor = observer, tutor

    async def task(
        self, place: Place, intent: Intent, instruction: str, history: Sequence[Message] = ()
    ) -> Task:
        def prepare() -> Task:
            document = place.snapshot.document
            self._workspace.require_public(document.uri)
            source = self._workspace.source(document)
            words = instruction.strip() or usual_words(intent, source.language)
            if not words:
                message = 'Say what to change, as in "handle an empty list".'
                raise TacitError("no_instruction", message)
            target = find_target(source, place.selection)
            rules = project_rules(self._workspace, home_of(document.uri))
            return Task(source, target, intent, words, place.diagnostics, rules, tuple(history))

        return await asyncio.to_thread(prepare)

    async def refinement(self, earlier: Suggestion, instruction: str) -> tuple[Place, Task]:
        """The earlier Suggestion's Target as it is now, with that Suggestion as the last turn."""
        now = self._workspace.snapshot(earlier.uri) if not earlier.creates_file else earlier.base
        place = Place(now)
        proposal = split_lines(earlier.text_with(State.PENDING, State.ACCEPTED))
        imports = [line for edit in earlier.change.imports for line in edit.lines if line]
        history = [
            prompts.user(earlier.origin.instruction or "Change the code."),
            prompts.assistant(prompts.fenced([*imports, *[""] * bool(imports), *proposal])),
        ]
        task = await self.task(place, Intent.EDIT, instruction, history)
        return place, replace(
            task,
            target=Target(Drift(earlier.base, now).around(earlier.change.span)),
            instruction=f"{task.instruction} (Start from your last version.)",
        )

    async def advised(
        self, call: Call, task: Task, earlier: Suggestion | None = None
    ) -> tuple[Task, Advice]:
        """With its lessons. `earlier` is the Suggestion that it refines."""
        source, hide = task.source, call.mask.hide

        def masked_target() -> str:
            lines = split_lines(hide(source.document.text, is_code=source.is_code))
            return join_lines(task.target.span.of(lines))

        target = await asyncio.to_thread(masked_target)
        advice = await self.advice(call.client.settings, source, hide(task.instruction), target)
        if call.model.is_tiny and "rewrites" in advice.kinds:  # It would copy their strings too.
            needed = [each for each in advice.recalled if each.source not in advice.book.covered]
            advice = replace(advice, recalled=needed)
        if earlier:
            advice = replace(advice, skipped=earlier.skipped, is_refinement=True)
        return replace(task, lessons=tuple(text for text, _ in advice.for_the_prompt())), advice

    async def advice(
        self, settings: Settings, source: Source | None, instruction: str = "", target: str = ""
    ) -> Advice:
        await self._observer.settled()  # A request is shaped by every save before it.
        path, language = (self.path_of(source), source.language_name) if source else ("", "")
        advice = await self._tutor.advise(settings, path, language, instruction, target)
        # A file may have been made private since its code was corrected.
        top, is_private = self._workspace.repository.root, self._workspace.is_private
        public = [
            each
            for each in advice.recalled
            if not (each.path and is_private((top / each.path).as_uri()))
        ]
        return replace(advice, recalled=public)

    async def suggest(
        self,
        call: Call,
        place: Place,
        task: Task,
        *,
        in_chat: bool = False,
        earlier: Suggestion | None = None,
    ) -> tuple[Suggestion, Draft]:
        task, advice = await self.advised(call, task, earlier)
        if task.intent is not Intent.TEST:

            def was_rejected(change: Change) -> bool:
                versions = (
                    (change, advice.rewrite(task.source, change)[0]) if advice.rejected else ()
                )
                return any(
                    advice.was_rejected(call.mask.hide(join_lines(each.lines))) for each in versions
                )

            draft = await editing.edit(call, task, was_rejected, in_chat=in_chat)
            return await self.suggestion(
                call, place.snapshot, task, draft, advice, in_chat=in_chat
            ), draft
        outline = task.source.outline
        tested = outline.around(task.target.span)[:1] or outline.within(task.target.span)
        names = [each.name for each in tested]
        plan = await asyncio.to_thread(plan_tests, self._workspace, task.source, names)
        uri = plan.path.as_uri()
        self._workspace.require_public(uri)
        exists = self._workspace.exists(uri)
        base = self._workspace.snapshot(uri) if exists else Snapshot(Document(uri, ""))
        draft = await editing.write_tests(call, task, plan, self._workspace.source(base.document))
        suggestion = await self.suggestion(call, base, task, draft, advice, in_chat=in_chat)
        suggestion.creates_file = not exists
        return suggestion, draft

    async def suggestion(
        self, call: Call, base: Snapshot, task: Task, draft: Draft, advice: Advice, *, in_chat: bool
    ) -> Suggestion:
        is_the_tasks = base.document is task.source.document
        source = task.source if is_the_tasks else self._workspace.source(base.document)
        facts = {
            "intent": task.intent.value,
            "model": call.model.name,
            "instruction": task.instruction,
            "prompt": prompts.without_lessons(draft.prompt),
            "model_text": draft.reply,
        }
        origin = self.origin(source, "chat" if in_chat else "edit").model_copy(update=facts)
        said = draft.prompt[0]["content"]
        prompted = tuple(each for text, each in advice.for_the_prompt() if each and text in said)
        return await self.shaped(
            Suggestion(base, draft.change, origin, call.mask, lessons=prompted), source, advice
        )

    async def shaped(self, plain: Suggestion, source: Source, advice: Advice) -> Suggestion:
        """The model's own change, with the user's rewrites applied."""
        advice = replace(advice, path=self.path_of(source))
        try:
            change, applied = await asyncio.to_thread(advice.rewrite, source, plain.change)
        except (LookupError, ValueError, RecursionError) as error:
            log_failure("rewriting.failed", error)
            change, applied = plain.change, []
        details = {"paused": True} if advice.is_paused else {}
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

    def path_of(self, source: Source) -> str:
        """From the repository's root, whichever of its folders the editor has open."""
        path, top = home_of(source.document.uri), self._workspace.repository.root
        return (
            path.relative_to(top).as_posix() if path and path.is_relative_to(top) else source.name
        )

    def origin(self, source: Source, how: str) -> Observation:
        path, language = self.path_of(source), source.language_name
        return Observation(
            kind="suggested", source=f"{self._door}/{how}", path=path, language=language
        )
