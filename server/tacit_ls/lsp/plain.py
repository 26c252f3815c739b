"""Showing results in an editor that has no plugin of ours, with whatever it does have."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tacit_ls.assistant.assistant import Assistant
from tacit_ls.errors import TacitError
from tacit_ls.lsp.editor import LspEditor
from tacit_ls.lsp.session import Session
from tacit_ls.lsp.shapes import lines_range
from tacit_ls.review.batches import Offered
from tacit_ls.review.suggestion import Shown
from tacit_ls.text.change import FileChange
from tacit_ls.text.document import Document, Span, join_lines, split_lines
from tacit_ls.text.uris import identity

_SHOW_SECONDS = 10
_ONE_LINE = 100


class PlainDisplay:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._answers: tempfile.TemporaryDirectory[str] | None = None
        self._count = 0
        self.diffs: dict[str, dict[str, Span]] = {}
        """For each page of diffs, the lines of each Suggestion in it."""

    async def try_out(self, assistant: Assistant, shown: Shown, asked_in: str | None) -> None:
        """Applies a Suggestion, and says what the user cannot see in their buffer."""
        session, uri = self._session, shown.document.uri
        await assistant.trials.begin(shown.id)
        said = [*shown.warnings]
        said += [
            f"Rewritten by your lesson {' '.join(each.text.split())}."
            for each in shown.lessons
            if each.kind == "rewrite"
        ]
        if not assistant.workspace.is_same(uri, asked_in):
            said.insert(0, f"Changed {assistant.workspace.name_of(uri)}.")
            await self._open(uri, Span(shown.start_after, shown.start_after))
        if not session.abilities.shows_lenses:
            said.append("Save to keep the edit, or undo it. Both are code actions too.")
        if said:
            session.show(" ".join(said))

    async def say(self, text: str) -> None:
        """A message line is too small for most answers, so they open as a file where they can."""
        abilities = self._session.abilities
        is_long = len(text) > _ONE_LINE or "\n" in text
        needs_a_page = abilities.shows_documents or not abilities.shows_long_messages
        page = await self._page(text, "answer-{}.md") if is_long and needs_a_page else None
        if page and await self._open(page.as_uri(), Span(0, 0)):
            return
        if page and not abilities.shows_documents and await self._load(page, text):
            text = f"All of this is in the buffer {page.name}. {text}"
        self._session.show(text)

    async def review(self, offered: Offered, words: str = "", *, takes_focus: bool = True) -> None:
        """A change that is not put on trial opens as a diff, with its choices as code actions."""
        files = [offered] if isinstance(offered, Shown) else offered.pending
        said = [
            *split_lines(words),
            *offered.warnings,
            "Apply or discard with a code action in any file.",
        ]
        text, places = join_lines([f"# {each}" for each in said]), {}
        for each in files:
            start, text = text.count("\n") + 1, f"{text}\n{each.diff}"
            places[each.id] = Span(start, text.count("\n"))
        message = f"A change to {', '.join(each.name for each in files)} waits as a code action."
        if page := await self._page(text.removesuffix("\n"), "change-{}.diff"):
            self.diffs[identity(page.as_uri())] = places
            is_open = takes_focus and await self._open(page.as_uri(), Span(0, 0))
            if not is_open and not self._session.abilities.shows_long_messages:
                await self._load(page, text)
            message += "" if is_open else f" Its diff is {page}"
        self._session.show(message)
        self._session.refresh_lenses()

    def close(self) -> None:
        if self._answers:
            self._answers.cleanup()

    async def _load(self, page: Path, text: str) -> bool:
        """An edit that changes nothing still makes Helix load the file."""
        with suppress(TacitError):
            await LspEditor(self._session).apply([FileChange(Document(page.as_uri(), text), ())])
            return True
        return False

    async def _page(self, text: str, name: str) -> Path | None:
        try:
            self._answers = self._answers or tempfile.TemporaryDirectory(prefix="tacit-")
            self._count += 1
            path = Path(self._answers.name, name.format(self._count))
            await asyncio.to_thread(path.write_text, f"{text}\n", "utf-8", "replace")
        except OSError:
            return None
        return path

    async def _open(self, uri: str, lines: Span) -> bool:
        if self._session.abilities.shows_documents:
            params = {"uri": uri, "takeFocus": True, "selection": lines_range(lines)}
            with suppress(TimeoutError, JsonRpcException):
                result = await self._session.ask(types.WINDOW_SHOW_DOCUMENT, params, _SHOW_SECONDS)
                return bool(getattr(result, "success", False))
        return False
