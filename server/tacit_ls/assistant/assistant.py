"""Everything that a user can ask of Tacit in one workspace."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, TypeVar

from tacit_ls.agent import editing
from tacit_ls.agent.editing import Preview
from tacit_ls.agent.intent import Intent, read_instruction
from tacit_ls.agent.reply.placing import place_code
from tacit_ls.agent.reply.refusal import Refusal
from tacit_ls.assistant.anticipation import Anticipation
from tacit_ls.assistant.audience import Audience
from tacit_ls.assistant.chat_files import ChatFiles
from tacit_ls.assistant.chats import Chats
from tacit_ls.assistant.choices import Choices
from tacit_ls.assistant.completing import Completer
from tacit_ls.assistant.finding import Finder
from tacit_ls.assistant.lessons import Lessons
from tacit_ls.assistant.membership import Shared
from tacit_ls.assistant.models import EditorSettings, Models, across_a_restart
from tacit_ls.assistant.next_edits import NextEdits
from tacit_ls.assistant.repeating import Repeater
from tacit_ls.assistant.requests import ChatReply, ChatRequest, Outcome, Place, Status
from tacit_ls.assistant.shaping import Shaper
from tacit_ls.assistant.status import status_of
from tacit_ls.assistant.suggesting import Suggester
from tacit_ls.assistant.surveying import Surveyor
from tacit_ls.assistant.tasks.agent import Agent
from tacit_ls.assistant.tasks.knowledge import WorkspaceKnowledge
from tacit_ls.assistant.tasks.parallel import ParallelTasks
from tacit_ls.assistant.tasks.proposing import Proposer
from tacit_ls.assistant.tasks.runner import Runner
from tacit_ls.assistant.tutor import Tutor
from tacit_ls.background import Background
from tacit_ls.context.index.index import Index
from tacit_ls.context.target import find_target
from tacit_ls.errors import TacitError
from tacit_ls.home import Home
from tacit_ls.learning.given import Given
from tacit_ls.listener import Listener
from tacit_ls.memory.store import Store
from tacit_ls.privacy.mask import PLACEHOLDER, Mask
from tacit_ls.review.batches import Batches, Offered
from tacit_ls.review.delivery import Editor
from tacit_ls.review.desk import Desk
from tacit_ls.review.journal import Journal
from tacit_ls.review.observer import Observer
from tacit_ls.review.suggestion import Suggestion
from tacit_ls.review.trials import Trials
from tacit_ls.text.document import Document
from tacit_ls.text.uris import path_of
from tacit_ls.tools.extensions.extensions import Extensions
from tacit_ls.workspace.git import find_root

_HOOK_SECONDS = 60

Result = TypeVar("Result")
When = Literal["skip", "exclude", "mute"]
"""Not this time, not in this folder, and never."""


class Assistant:
    def __init__(
        self,
        index: Index,
        editor: Editor,
        door: str,
        audience: Audience,
        settings: EditorSettings = tuple,
    ) -> None:
        """`door` says in Observations how the user came in."""
        home = Home.find()
        self.workspace = index.workspace
        root, buffers = self.workspace.root, self.workspace.buffers
        self._finder = Finder(index, stays=audience.stays)
        self._surveyor = Surveyor(self._finder, audience.notice)
        store = Store(home.store_file, audience.trouble)
        index.cache.report_to(audience.trouble)
        journal = Journal(store, self.workspace.repository)
        self.lessons = Lessons(home, store, self.workspace)
        self._models = Models(home, root, settings)
        self._tutor = Tutor(self.lessons.library, self.lessons.team, self._models, audience)
        self.observer = Observer(buffers, journal, self._tutor.learn)
        self._desk = Desk(self.workspace, journal, self.observer, editor)
        self._shaper = Shaper(self.workspace, self.observer, self._tutor)
        self._suggester = Suggester(self.workspace, door, self._shaper, self._finder)
        self.batches = Batches(self._desk)
        self._extensions = Extensions(home, self.workspace, audience.notice)
        self._hooks = Background("hooks.failed")
        self._desk.on_accepted = self._run_hooks
        knowledge = WorkspaceKnowledge(
            self._surveyor, self._models, self._shaper, self.lessons, self._add_note
        )
        agents = (
            Runner(self.workspace, home, store, knowledge, self._extensions, door),
            Proposer(self.workspace, self._desk, self._shaper),
            self.batches,
        )
        self.tasks = ParallelTasks(*agents)
        self.chats = Chats(
            self._surveyor,
            self._suggester,
            self._models,
            self._desk,
            Agent(*agents),
            self.tasks,
            self._add_note,
        )
        self.trials = Trials(buffers, self._desk, journal, self.observer)
        anticipation = self._anticipation = Anticipation(self._finder)
        self.completer = Completer(
            self.workspace, self._models, self._shaper, store, anticipation.for_completion
        )
        self.repeater = Repeater(self._finder, self.is_ours)
        self._desk.courier.on_delivery = self.repeater.not_by_hand
        self.next_edits = NextEdits(self.workspace, self.repeater, self._desk, self._models)
        self.chat_files = ChatFiles(self.workspace, self._desk.courier, self.chat)
        self.choices = Choices(self._finder, anticipation, self.trials, self.chat_files)

    def knows(self, id: str) -> bool:
        """Whether a Suggestion, a conversation or a task is one of this workspace's."""
        holders = (self.trials, self.batches, self.chats.conversations, self.tasks)
        return self._desk.knows(id) or any(id in each for each in holders)

    def is_ours(self, uri: str) -> bool:
        """A repository inside this one has an Assistant of its own."""
        path = path_of(uri)
        if path is None or not path.is_relative_to(self.workspace.root):
            return False
        return find_root(path) == find_root(self.workspace.root)

    def opened(self, document: Document) -> None:
        self._finder.opened(document)
        self.repeater.look_soon()  # It may have been typed in while we were starting.

    def saved(self, uri: str) -> None:
        self._finder.index.look()
        self.trials.saved(uri)
        self.completer.saved(uri)
        self.observer.saved(uri)

    def closing(self, uri: str) -> None:
        self._finder.outlines.forget(uri)
        self.repeater.closing(uri)
        self.trials.closing(uri)
        self.completer.closing(uri)
        self.observer.closing(uri)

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
        return Outcome(await self._desk.offer(suggestion))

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
        return Outcome(await self._desk.offer(suggestion))

    @across_a_restart
    async def refine(self, id: str, instruction: str, listener: Listener) -> Outcome:
        """If this fails, the earlier Suggestion is still there to accept."""
        self._require_unapplied(id, "Ask for another edit of those lines.")
        self.batches.require_free(id)
        if (batch := self.batches.holding(id)) and not batch.is_ordinary:
            raise TacitError(
                "bad_request", "This cannot be refined by itself. Ask for more in its chat."
            )
        earlier = self._desk.find(id)
        place, task = await self._suggester.refinement(earlier, instruction)
        call = await self._models.call(listener, earlier.mask.known, earlier.origin.details)
        suggestion, _ = await self._suggester.suggest(call, place, task, earlier=earlier)
        suggestion.kind, suggestion.first = earlier.kind, earlier.first or earlier
        suggestion.origin = suggestion.origin.model_copy(
            update={"refines": id, "instruction": instruction}
        )
        return await self._replace(earlier, suggestion)

    async def apply(self, place: Place, code: str, listener: Listener) -> Outcome:
        document = place.snapshot.document
        self.workspace.require_public(document.uri)
        if strays := [each for each in PLACEHOLDER.findall(code) if each not in document.text]:
            raise Refusal(
                "lost_secret", f"{strays[0]} stands for a secret", "Put the real value there."
            )
        settings = (await self._models.settings(listener)).settings
        source = self.workspace.source(document)
        target = await asyncio.to_thread(find_target, source, place.selection)
        near = target if place.selection else None
        allow_errors = settings.syntax_errors == "warn"
        change = await asyncio.to_thread(place_code, code, source, near, allow_errors=allow_errors)
        origin = self._suggester.origin(source, "apply").model_copy(update={"model_text": code})
        mask = Mask([*settings.secrets, *self.chats.conversations.secrets()])
        plain = Suggestion(place.snapshot, change, origin, mask)
        advice = await self._shaper.advice(settings, source)
        return Outcome(await self._desk.offer(await self._shaper.shaped(plain, source, advice)))

    async def do_without(self, id: str, lesson: str, when: When) -> Outcome:
        """Offers a Suggestion again, without what one lesson did to it."""
        self.batches.require_free(id)
        earlier = self._desk.find(id)
        if earlier.pending != earlier.hunks:
            message = "Part of this is decided. Decide the rest, then change the file by hand."
            raise TacitError("already_decided", message)
        if lesson not in [each.id for each in earlier.lessons]:
            raise TacitError("unknown_lesson", f"No lesson {lesson!r} shaped this suggestion.")
        if when == "mute":
            await self.with_lessons(lambda lessons: lessons.mute(lesson))
        elif when == "exclude":
            folder = (earlier.origin.path or "").rpartition("/")[0]
            await self.with_lessons(lambda lessons: lessons.exclude(lesson, folder))
        settings = (await self._models.settings(Listener())).settings
        suggestion = await self._shaper.without(earlier, lesson, settings)
        return await self._replace(earlier, suggestion)

    async def with_lessons(self, act: Callable[[Lessons], Result]) -> Result:
        """Off the event loop, and after all that was saved so far is recorded."""
        await self.observer.settled()
        await self._tutor.learn()
        return await asyncio.to_thread(act, self.lessons)

    async def sync_lessons(self) -> None:
        with suppress(TacitError):  # Lessons can be seen and muted while a setting is wrong.
            settings = (await self._models.settings(Listener())).settings
            await self._tutor.sync(settings, is_asked_for=True)

    async def share_with_the_team(
        self, id: str, replaces: str | None, contradicts: Sequence[str]
    ) -> Shared:
        await self.observer.settled()
        settings = (await self._models.settings(Listener())).settings
        return await self.lessons.team.share(settings, id, replaces, contradicts)

    async def add_lesson(self, **content: str) -> Given:
        settings = (await self._models.settings(Listener())).settings
        mask = Mask([*settings.secrets, *self.chats.conversations.secrets()])
        given = await self.with_lessons(lambda lessons: lessons.add(mask, **content))
        await self._tutor.learn()
        return given

    async def accept(
        self, id: str, hunks: Sequence[str] | None = None, text: str | None = None
    ) -> Offered:
        self.batches.require_free(id)
        if hunks is not None or text is not None:
            self._require_unapplied(id, "Keep all of it, and change what you like by hand.")
        if id in self.trials:
            return await self.trials.keep(id)
        if id in self.batches and text is not None:
            raise TacitError(
                "bad_request", "`text` stands for one file. Give that file's own `id`."
            )
        if id in self.batches:
            return await self.batches.accept(id, hunks)
        return await self._desk.accept(id, hunks, text)

    async def reject(
        self, id: str, hunks: Sequence[str] | None = None, reason: str | None = None
    ) -> Offered:
        self.batches.require_free(id)
        if hunks is not None:
            self._require_unapplied(id, "Undo all of it, or change what you like by hand.")
        if id in self.trials:
            return await self.trials.undo(id, reason)
        if id in self.batches:
            return await self.batches.reject(id, hunks, reason)
        return await self._desk.reject(id, hunks, reason)

    @across_a_restart
    async def chat(self, request: ChatRequest, listener: Listener) -> ChatReply:
        return await self.chats.chat(request, listener)

    async def status(self) -> Status:
        """Never fails, and never starts the embedded model."""
        await self.observer.settled()
        return await status_of(self._finder.index, self._models)

    async def close(self) -> None:
        await self.tasks.close()
        self._anticipation.close()
        self._surveyor.close()
        self.repeater.close()
        self.trials.close()
        await self.completer.close()
        await self.observer.close()  # First, as corrections matter most if time runs out.
        await self._desk.close()
        await self._hooks.finish(_HOOK_SECONDS)
        await self._extensions.close()
        await self._finder.index.close()
        await self._tutor.close()
        await self._models.close()
        self.lessons.close()

    async def _replace(self, earlier: Suggestion, later: Suggestion) -> Outcome:
        self.batches.swap(earlier, later)
        return Outcome(await self._desk.offer(later), await self._desk.supersede(earlier.id))

    async def _add_note(self, note: str) -> Given:
        return await self.add_lesson(note=note)

    def _run_hooks(self, accepted: Sequence[Suggestion]) -> None:
        if names := [self.workspace.name_of(each.new_uri or each.uri) for each in accepted]:
            self._hooks.start(self._extensions.accepted(names))

    def _require_unapplied(self, id: str, next_step: str) -> None:
        if id in self.trials:
            raise TacitError("bad_request", f"This edit is in the file already. {next_step}")
