"""Which Assistant a request is for."""

import asyncio
import threading
from functools import partial
from pathlib import Path

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.assistant.audience import Audience
from tacit_ls.lsp import shapes
from tacit_ls.lsp.editor import LspEditor
from tacit_ls.lsp.indexes import start_index
from tacit_ls.lsp.marks import Marks
from tacit_ls.lsp.plain import PlainDisplay
from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import Json
from tacit_ls.lsp.tasks import follow_tasks
from tacit_ls.review.batches import Offered
from tacit_ls.review.suggestion import Shown
from tacit_ls.settings.sources import Source
from tacit_ls.text.uris import home_of
from tacit_ls.workspace.git import find_root


class Workspaces:
    def __init__(self, session: Session) -> None:
        self.session, self._loop = session, asyncio.get_running_loop()
        self.display, self.marks = PlainDisplay(session), Marks(session)
        session.questions.show = self.display.say
        self._assistants: dict[Path, Assistant] = {}
        changed = partial(session.protocol.notify, "tacit/lessonsChanged", {})
        alert = partial(self._show, is_error=True)
        self._audience = Audience(self._show, changed, session.approves, stays=True, alert=alert)

    @property
    def assistants(self) -> list[Assistant]:
        return [*self._assistants.values()]

    def for_uri(self, uri: str | None) -> Assistant:
        root = self._root_of(home_of(uri) if uri else None)
        if root not in self._assistants:
            session, audience = self.session, self._audience
            assistant = self._assistants[root] = Assistant(
                start_index(session, root), LspEditor(session), "lsp", audience, self._settings
            )
            follow_tasks(self, assistant)
            assistant.trials.on_change = partial(self._on_trial, assistant)
            assistant.repeater.on_change = partial(self.marks.refresh_next_edits, assistant)
        return self._assistants[root]

    def owner_of(self, id: str | None, uri: str | None = None) -> Assistant:
        """The one that knows a Suggestion or conversation. Any other can say that it does not."""
        owners = (each for each in self._assistants.values() if id and each.knows(id))
        return next(owners, None) or self.for_uri(uri)

    def announce(self, offered: Offered, *, with_its_files: bool = False) -> Json:
        """Editors throw a code action's result away, so every Suggestion is also a notification."""
        suggestion = shapes.suggestion(offered, self.session.abilities)
        files = suggestion.get("files", []) if with_its_files else []
        for each in (*files, suggestion):
            self.session.protocol.notify("tacit/suggestion", each)
        return suggestion

    async def close(self) -> None:
        self.display.close()
        while self._assistants:
            await self._assistants.popitem()[1].close()

    def _show(self, text: str, *, is_error: bool = False) -> None:
        """From any thread."""
        if threading.current_thread() is threading.main_thread():
            self.session.show(text, is_error=is_error)
        else:
            self._loop.call_soon_threadsafe(partial(self.session.show, text, is_error=is_error))

    def _on_trial(self, assistant: Assistant, uri: str, decided: Shown | None) -> None:
        if decided:
            self.announce(decided)
        self.session.refresh_lenses()
        self.marks.refresh(assistant, uri)

    def _root_of(self, path: Path | None) -> Path:
        folders = self.session.folders
        if path is None:
            return next(iter([*folders, *self._assistants]), None) or Path.cwd()
        holders = [folder for folder in folders if path.is_relative_to(folder)]
        # A repository inside a folder, such as a submodule, has its own rules and memory.
        holders += filter(None, [find_root(path)])
        return max(holders, key=lambda folder: len(folder.parts), default=path.parent)

    def _settings(self) -> list[Source]:
        # What an editor pushes may come from a file in the repository, and it does not say.
        return [
            Source("the editor's settings", self.session.pushed_settings, trusted=False),
            Source("initializationOptions.settings", self.session.startup_settings),
        ]
