"""One turn of the agent on one Stage: its tools, its clock and its record."""

import asyncio
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tacit_ls.agent.call import Call
from tacit_ls.agent.intent import is_question
from tacit_ls.agent.loop.asking import Asker
from tacit_ls.agent.loop.history import Said
from tacit_ls.agent.loop.run import Ending, at_limit, run
from tacit_ls.agent.task import lessons_within
from tacit_ls.assistant.lessons.advice import Advice
from tacit_ls.assistant.requests import ChatRequest
from tacit_ls.assistant.tasks.briefing import briefing
from tacit_ls.assistant.tasks.knowledge import WorkspaceKnowledge
from tacit_ls.assistant.tasks.recording import Recorder
from tacit_ls.assistant.tasks.workbench import Workbench
from tacit_ls.context.attachments import Attachment, attachments_for
from tacit_ls.context.rules import project_rules
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.listener import Answer, Listener, Question
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.syntax.source import Source
from tacit_ls.text.tokens import clip, count_tokens
from tacit_ls.text.uris import home_of
from tacit_ls.tools.approvals import Approvals
from tacit_ls.tools.extensions.extensions import Extensions
from tacit_ls.tools.kit import Kit, Problem
from tacit_ls.tools.runners import is_a_test_run
from tacit_ls.tools.toolbox import Toolbox
from tacit_ls.workspace.sandbox.sandbox import Sandbox
from tacit_ls.workspace.stage import Stage
from tacit_ls.workspace.workspace import Workspace

_MOST_RESULT_TOKENS = 6000
_MOST_LEFT_OUT = 5


@dataclass(frozen=True)
class Worked:
    ending: Ending
    origin: Observation
    """For the Suggestions that come of it."""
    advice: Advice
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Runner:
    workspace: Workspace
    home: Home
    store: Store
    knowledge: WorkspaceKnowledge
    extensions: Extensions
    door: str

    def require_a_task(self, words: str) -> None:
        if not words.strip():
            raise TacitError(
                "no_instruction", 'Say what to do, as in "/agent fix the failing test".'
            )
        if not self.workspace.is_a_project:
            message = (
                f"The agent would see all of {self.workspace.root}. Open a project's own folder."
            )
            raise TacitError("no_project", message)

    def origin(self, bench: Workbench, *, is_paused: bool = False) -> Observation:
        details = {"task": str(uuid.uuid4()), "conversation": bench.conversation}
        return Observation(
            kind="suggested",
            source=f"{self.door}/agent",
            intent="agent",
            details={**details, **({"paused": True} if is_paused else {})},
        )

    async def work(
        self, bench: Workbench, stage: Stage, request: ChatRequest, listener: Listener
    ) -> Worked:
        call = await self.knowledge.models.call(listener, thread=bench.conversation)
        call = replace(call, mask=bench.mask)
        settings, mask = call.client.settings, bench.mask
        extra = await self.extensions.tools()
        mask.known.update(settings.secrets, self.extensions.secrets())
        if count_tokens(request.message) > call.model.window // 4:
            raise call.too_long("The task", "Shorten it")
        kit, words = self._kit(call, bench, stage, request), mask.hide(request.message)
        advice = await self.knowledge.shaper.advice(settings, self._source(request), words)
        context, warnings = await self._briefing(kit, bench, request)
        origin = self.origin(bench, is_paused=not settings.learn)
        details = {**origin.details, **call.details}
        origin = origin.model_copy(update={"model": call.model.name, "details": details})
        recorder = Recorder(self.store, self.workspace.repository, mask, origin)
        clock = asyncio.timeout(settings.agent_seconds)
        approvals = Approvals(self.home.approvals_file, self.workspace.root)
        toolbox = Toolbox(kit, approvals, self.extensions, extra, _stopping(clock, listener))
        toolbox.prepare_for(request.message)
        asker = Asker(call, toolbox, *self._front(call, request, advice))

        recorder.start(words)
        bench.sight.new_turn()
        bench.history.add(Said("user", words, context))
        ending = Ending("interrupted", "(I was stopped here.)")
        try:
            async with clock:
                ending = await run(asker, toolbox, bench.history, listener, recorder.round)
            for number in [*kit.sandbox.jobs]:
                await kit.sandbox.stop(number)
        except TimeoutError:
            ending = at_limit("seconds", settings.agent_seconds)
        finally:
            bench.history.add(Said("assistant", ending.words or "(nothing)"))
            await asyncio.shield(kit.sandbox.close())
            await recorder.end(ending, kit.exits, [*stage.changes])
        if not recorder.rounds and not is_question(request.message):  # It may well say otherwise.
            warnings.append("The model used no tool, so it has changed nothing.")
        origin = origin.model_copy(update={"instruction": request.message})
        return Worked(ending, origin, advice, (*warnings, *_warnings(kit, ending)))

    def _kit(self, call: Call, bench: Workbench, stage: Stage, request: ChatRequest) -> Kit:
        settings, place, root = call.client.settings, request.place, self.workspace.root
        uri, diagnostics = (place.snapshot.document.uri, place.diagnostics) if place else ("", ())
        near = [Problem(uri, each.line, each.message) for each in diagnostics]
        return Kit(
            stage,
            Sandbox(stage, settings, self.home, root),
            settings,
            bench.mask,
            self.knowledge,
            room=min(call.model.window // 5, _MOST_RESULT_TOKENS),
            problems=[*dict.fromkeys((*near, *request.problems))],
            pins=bench.pins,
            sight=bench.sight,
            is_apart=stage.workspace is not self.workspace,
        )

    async def _briefing(
        self, kit: Kit, bench: Workbench, request: ChatRequest
    ) -> tuple[str, list[str]]:
        place, attached, warnings = request.place, list[Attachment](), list[str]()
        if "@" in request.message or request.attachments:
            attached, warnings = await asyncio.to_thread(
                attachments_for,
                await self.knowledge.catalog(),
                request.message,
                request.attachments,
                "",
            )
        place = place if self._source(request) else None
        is_first = not any(
            isinstance(each, Said) and each.context for each in bench.history.entries
        )
        text = await asyncio.to_thread(briefing, kit, place, attached, is_first=is_first)
        return text, warnings

    def _source(self, request: ChatRequest) -> Source | None:
        document = request.place and request.place.snapshot.document
        is_shown = document and not self.workspace.is_private(document.uri)
        return self.workspace.source(document) if document and is_shown else None

    def _front(self, call: Call, request: ChatRequest, advice: Advice) -> tuple[str, list[str]]:
        file = request.place and home_of(request.place.snapshot.document.uri)
        rules = call.mask.hide(project_rules(self.workspace, file or None))
        taught = [*advice.procedures(), *(text for text, _ in advice.for_the_prompt())]
        lessons, _ = lessons_within([*map(call.mask.hide, taught)], call.model.window // 2)
        return clip(rules, call.model.window // 10), lessons


def _stopping(clock: asyncio.Timeout, listener: Listener) -> Listener:
    """The time that the user takes to answer is not the agent's."""

    async def ask(question: Question) -> Answer:
        now = asyncio.get_running_loop().time
        left = (clock.when() or 0) - now()
        clock.reschedule(None)
        answer = await listener.ask(question)
        clock.reschedule(now() + left)
        return answer

    return replace(listener, ask=ask)


def _warnings(kit: Kit, ending: Ending) -> Iterator[str]:
    if not ending.words:
        yield "The model ended without saying how it went."
    if ending.how == "cut_off":
        yield "The reply was cut off. Ask for the rest."
    if not ending.is_the_models:
        yield "The task was stopped before it was done."
    if failed := [each for each, code in kit.exits.items() if code != 0 and is_a_test_run(each)]:
        yield f"The last run of `{'`, `'.join(failed)}` failed."
    if left_out := [*dict.fromkeys(kit.sandbox.left_out)]:
        rest = len(left_out) - _MOST_LEFT_OUT
        more = f", and {rest} more" if rest > 0 else ""
        yield f"Not kept from commands: {'; '.join(left_out[:_MOST_LEFT_OUT])}{more}."
