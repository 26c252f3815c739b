"""One workspace's use cases: how they are put together, and what each hears of its files."""

from collections.abc import Sequence

from tacit_ls.assistant.audience import Audience
from tacit_ls.assistant.chat.chats import Chats
from tacit_ls.assistant.chat.files import ChatFiles
from tacit_ls.assistant.choices import Choices
from tacit_ls.assistant.completion.completing import Completer
from tacit_ls.assistant.edits import Edits
from tacit_ls.assistant.finding.anticipation import Anticipation
from tacit_ls.assistant.finding.finder import Finder
from tacit_ls.assistant.finding.surveying import Surveyor
from tacit_ls.assistant.lessons.lessons import Lessons
from tacit_ls.assistant.lessons.shaping import Shaper
from tacit_ls.assistant.lessons.teaching import Teaching
from tacit_ls.assistant.lessons.tutor import Tutor
from tacit_ls.assistant.models import EditorSettings, Models, across_a_restart
from tacit_ls.assistant.repeats.next_edits import NextEdits
from tacit_ls.assistant.repeats.repeating import Repeater
from tacit_ls.assistant.requests import ChatReply, ChatRequest
from tacit_ls.assistant.reviewing import Reviewing
from tacit_ls.assistant.status import Status, status_of
from tacit_ls.assistant.suggesting import Suggester
from tacit_ls.assistant.tasks.agent import Agent
from tacit_ls.assistant.tasks.knowledge import WorkspaceKnowledge
from tacit_ls.assistant.tasks.parallel import ParallelTasks
from tacit_ls.assistant.tasks.proposing import Proposer
from tacit_ls.assistant.tasks.runner import Runner
from tacit_ls.background import Background
from tacit_ls.context.index.index import Index
from tacit_ls.home import Home
from tacit_ls.listener import Listener
from tacit_ls.memory.store import Store
from tacit_ls.review.batches import Batches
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
        self.teaching = Teaching(
            self.lessons,
            self._tutor,
            self.observer,
            self._models,
            lambda: self.chats.conversations.secrets(),
        )
        knowledge = WorkspaceKnowledge(
            self._surveyor, self._models, self._shaper, self.lessons, self.teaching.add_note
        )
        agents = (
            Runner(self.workspace, home, store, knowledge, self._extensions, door),
            Proposer(self.workspace, self._desk, self._shaper),
            self.batches,
        )
        self.tasks = ParallelTasks(*agents)
        self.chats: Chats = Chats(
            self._surveyor,
            self._suggester,
            self._models,
            self._desk,
            Agent(*agents),
            self.tasks,
            self.teaching.add_note,
        )
        self.trials = Trials(buffers, self._desk, journal, self.observer)
        self.reviewing = Reviewing(self._desk, self.trials, self.batches)
        self.edits = Edits(
            self.workspace, self._suggester, self._models, self.reviewing, self.teaching
        )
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

    def _run_hooks(self, accepted: Sequence[Suggestion]) -> None:
        if names := [self.workspace.name_of(each.new_uri or each.uri) for each in accepted]:
            self._hooks.start(self._extensions.accepted(names))
