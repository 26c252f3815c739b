"""Completions for one workspace: whether to ask, whom, and what to offer of the answer."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from tacit_ls.agent.completion.asking import ask_for
from tacit_ls.agent.completion.prompt import Cursor, build_prompt
from tacit_ls.agent.completion.site import Site, line_break_near
from tacit_ls.agent.completion.trimming import trim
from tacit_ls.assistant.completion.habits import Habits
from tacit_ls.assistant.completion.pacing import Pace
from tacit_ls.assistant.completion.requests import CompletionRequest, CompletionStatus
from tacit_ls.assistant.completion.rewriting import rewritten
from tacit_ls.assistant.lessons.shaping import Shaper
from tacit_ls.assistant.models import Models
from tacit_ls.context.attachments import Attachment
from tacit_ls.errors import TacitError
from tacit_ls.learning.uptake import INTENT
from tacit_ls.logs import log, log_failure
from tacit_ls.memory.observation import Observation
from tacit_ls.memory.store import Store
from tacit_ls.model.filling import Filler
from tacit_ls.model.messages import Model
from tacit_ls.privacy.mask import Mask
from tacit_ls.review.ghost import Ghost
from tacit_ls.review.ghosts import Ghosts
from tacit_ls.settings.schema import Settings
from tacit_ls.syntax.source import Source
from tacit_ls.text.buffers import Snapshot
from tacit_ls.text.document import Document
from tacit_ls.text.edits import apply_edits
from tacit_ls.text.uris import identity
from tacit_ls.workspace.workspace import Workspace

Related = Callable[[Document, int], Awaitable[Sequence[Attachment]]]

_STATUS_SECONDS = 5
_UNASKED_SECONDS = 15


class Completer:
    def __init__(
        self, workspace: Workspace, models: Models, shaper: Shaper, store: Store, related: Related
    ) -> None:
        self._workspace, self._models, self._related = workspace, models, related
        self._observer = shaper.observer
        self._ghosts = Ghosts(workspace, store, shaper.observer)
        self._habits = Habits(shaper, store, workspace.repository)
        self._pace = Pace()
        self._filler: Filler | None = None
        self._running: dict[str, asyncio.Task[str]] = {}
        self._window_starts: dict[str, int] = {}

    @property
    def trouble(self) -> str | None:
        """What status would say of the last requests."""
        if self._pace.problem:
            return self._pace.problem.message
        if self._pace.is_slow:
            return (
                "The model server is slow, so Tacit waits for longer pauses in your typing. "
                "A smaller model in TACIT_COMPLETIONS_MODEL would answer sooner."
            )
        return None

    async def complete(self, request: CompletionRequest) -> str:
        """The text to insert, which is empty if there is none or a newer request has come."""
        key = identity(request.snapshot.document.uri)
        self._stop(key)
        task = self._running[key] = asyncio.create_task(self._complete(request))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            if self._running.get(key) is task:
                del self._running[key]
        if not task.cancelled() and (error := task.exception()):
            log_failure("completion.failed", error)  # An error would pop up at every keystroke.
        return "" if task.cancelled() or task.exception() else task.result()

    async def status(self) -> CompletionStatus:
        """Never fails, and asks the model for nothing."""
        self._ghosts.write()
        await self._observer.settled()
        status = CompletionStatus()
        try:
            loaded = await self._models.loaded()
            settings = loaded.settings
            status = replace(status, off_languages=tuple(sorted(settings.completions_off)))
            if settings.completions == "off":
                where = loaded.origins["completions"]
                return replace(status, reason=f'`completions` is "off" in {where}.')
            async with asyncio.timeout(_STATUS_SECONDS):
                model, family = await self._filler_for(settings).model(afresh=True)
        except TacitError as error:
            return replace(status, reason=error.message)
        except TimeoutError:
            return replace(status, reason=_silent(_STATUS_SECONDS).message)
        quiet = tuple(
            each for each in await asyncio.shield(self._habits.uptakes()) if each.is_quiet
        )
        return CompletionStatus(
            settings.completions, self.trouble, model.name, family.name, status.off_languages, quiet
        )

    def saved(self, uri: str) -> None:
        self._ghosts.saved(uri)
        self._habits.saved()

    def closing(self, uri: str) -> None:
        self._stop(identity(uri))
        self._window_starts.pop(identity(uri), None)
        self._ghosts.withdraw(uri)
        self.saved(uri)

    async def close(self) -> None:
        for key in self._running:
            self._stop(key)
        self._ghosts.close()
        await self._habits.close()

    def _stop(self, key: str) -> None:
        if running := self._running.get(key):
            running.cancel()

    async def _complete(self, request: CompletionRequest) -> str:
        source = self._workspace.source(request.snapshot.document)
        uri = source.document.uri
        try:
            settings = await self._models.current()
            if not _is_wanted(settings, source, request) or self._workspace.is_private(uri):
                return ""
            filler, cursor = self._filler_for(settings), self._cursor(request, source)
            if rest := self._typed_along(request, cursor):
                return rest
            self._ghosts.withdraw(uri)
            if not request.is_invoked and not await self._is_time(settings, source, cursor.site):
                return ""
            return await self._ask(request, source, cursor, filler)
        except TacitError as error:
            if error.code != "cannot_fill":
                log("completion.refused", code=error.code)
                self._pace.failed(error, time.monotonic())
            return ""

    def _cursor(self, request: CompletionRequest, source: Source) -> Cursor:
        text, offset = source.document.text, request.offset
        if selected := request.selected:
            text, offset = apply_edits(text, [selected]), selected.start + len(selected.text)
        path = self._workspace.path_in_repository(source.document.uri)
        return Cursor(text, offset, Site.at(text, offset, source.language), path)

    def _typed_along(self, request: CompletionRequest, cursor: Cursor) -> str | None:
        ghost = self._ghosts.shown_in(request.snapshot.document.uri)
        rest = ghost.rest(cursor.text, cursor.offset) if ghost else None
        if ghost is None or not rest or (request.is_invoked and rest == ghost.text):
            return None
        if cursor.site.after == ghost.after:
            return rest
        # The editor has closed a bracket that the completion closes too.
        return _in_the_files_breaks(trim(cursor.site, rest, "whole") or "", cursor)

    async def _is_time(self, settings: Settings, source: Source, site: Site) -> bool:
        """After a pause in the typing, which a newer request ends by cancelling this one."""
        self._habits.uptakes()  # Read during the pause.
        await asyncio.sleep(self._pace.delay(settings.completions_delay))
        if self._pace.is_resting(time.monotonic()):
            return False
        return not await self._habits.keeps_quiet(source.language_name, site.situation)

    async def _ask(
        self, request: CompletionRequest, source: Source, cursor: Cursor, filler: Filler
    ) -> str:
        settings, document, site = filler.settings, source.document, cursor.site
        model, family = await filler.model()
        advice = self._habits.advice(settings)
        key, mask = identity(document.uri), Mask(filler.secrets)
        related = await self._related(document, request.line)
        prompt = build_prompt(
            cursor, related, family, model.window, mask, self._window_starts.get(key)
        )
        if prompt is None:
            return ""
        self._window_starts[key] = prompt.start
        patience = settings.timeout if request.is_invoked else _UNASKED_SECONDS
        written = await self._timed(
            ask_for(filler, model, family, prompt.gap, site, mask), patience
        )
        if settings.log_prompts:
            log(
                "completion",
                prompt=[prompt.gap.prefix, prompt.gap.suffix],
                reply=mask.hide(written),
            )
        if not written or mask.strays(written):
            return ""
        ours = replace(await asyncio.shield(advice), path=cursor.path)
        text, lessons = rewritten(ours, source, site, written)
        base = (
            Snapshot(replace(document, text=cursor.text)) if request.selected else request.snapshot
        )
        ghost = Ghost(
            base,
            cursor.offset,
            request.line,
            site.before,
            site.after,
            _in_the_files_breaks(text, cursor),
            written,
            _origin(settings, model, source, cursor),
            mask,
            time.monotonic(),
            tuple(lessons),
            is_preview=request.selected is not None,
        )
        if self._workspace.buffers.get(document.uri) is request.snapshot:
            self._ghosts.show(ghost)  # Otherwise the editor has moved on, and will not show it.
        return ghost.text

    async def _timed(self, reading: Awaitable[str], patience: float) -> str:
        started = time.monotonic()
        try:
            async with asyncio.timeout(patience):
                text = await reading
        except TimeoutError:
            raise _silent(patience) from None
        except asyncio.CancelledError:
            self._pace.abandoned(time.monotonic() - started)
            raise
        self._pace.answered(time.monotonic() - started)
        return text

    def _filler_for(self, settings: Settings) -> Filler:
        filler = self._models.fillers.for_settings(settings)
        if filler is not self._filler:  # It may be another server, with a pace of its own.
            self._filler, self._pace = filler, Pace()
        return filler


def _is_wanted(settings: Settings, source: Source, request: CompletionRequest) -> bool:
    language, names = source.language, {source.document.language_id.lower(), source.extension}
    if any(
        each in names or (language and language.is_called(each))
        for each in settings.completions_off
    ):
        return False
    return settings.completions == "auto" or (
        settings.completions == "manual" and request.is_invoked
    )


def _origin(settings: Settings, model: Model, source: Source, cursor: Cursor) -> Observation:
    paused = {} if settings.learn else {"paused": True}
    return Observation(
        kind="suggested",
        source="lsp/completion",
        intent=INTENT,
        model=model.name,
        path=cursor.path,
        language=source.language_name,
        details={"situation": cursor.site.situation, **paused},
    )


def _in_the_files_breaks(text: str, cursor: Cursor) -> str:
    return text.replace("\n", line_break_near(cursor.text, cursor.offset)) if "\n" in text else text


def _silent(seconds: float) -> TacitError:
    message = f"The model server gave no completion in {seconds:g} seconds. See its log and load."
    return TacitError("model_silent", message)
