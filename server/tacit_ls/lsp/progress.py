"""Showing a command's progress in the editor, and streaming the model's text to it."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tacit_ls.listener import Listener, Step
from tacit_ls.lsp.session import Session

_CREATE_SECONDS = 2


@contextmanager
def listening(session: Session, bar: "Bar", text_token: int | str | None) -> Iterator[Listener]:
    def on_text(text: str) -> None:
        bar.report("Writing", None)
        if text_token is not None:
            session.protocol.notify("tacit/delta", {"token": text_token, "text": text})

    def on_step(step: Step) -> None:
        bar.report(step.title, None)
        session.protocol.notify("tacit/step", {"token": text_token, **asdict(step)})

    ask = partial(session.questions.ask, token=text_token)
    try:
        yield Listener(on_text, bar.report, session.show, step=on_step, ask=ask)
    finally:
        bar.end()


class Bar:
    """It appears with the first report. Work never waits for the editor to make room for it."""

    def __init__(
        self, session: Session, token: int | str | None, *, may_be_cancelled: bool = True
    ) -> None:
        self._session, self._task = session, asyncio.current_task() if may_be_cancelled else None
        self._is_the_editors = token is not None
        self._token = str(uuid.uuid4()) if token is None else token
        self._latest: dict[str, object] | None = None
        self._has_begun = self._has_ended = False
        self._creating: asyncio.Task[None] | None = None

    def report(self, message: str, fraction: float | None) -> None:
        percentage = {} if fraction is None else {"percentage": int(fraction * 100)}
        previous, self._latest = self._latest, {"message": message, **percentage}
        if previous is None and self._is_the_editors:
            self._begin()
        elif previous is None and self._session.abilities.shows_progress:
            self._creating = self._session.background.start(self._create())
        elif self._has_begun and previous != self._latest:
            self._send(kind="report", **self._latest)

    def end(self) -> None:
        self._has_ended = True
        self._session.cancellable.pop(self._token, None)
        if self._has_begun:
            self._send(kind="end")

    async def gone(self) -> None:
        if self._creating:
            await asyncio.wait([self._creating])

    async def _create(self) -> None:
        with suppress(TimeoutError, JsonRpcException):
            method = types.WINDOW_WORK_DONE_PROGRESS_CREATE
            await self._session.ask(method, {"token": self._token}, _CREATE_SECONDS)
            self._begin()
            if self._has_ended:  # The editor keeps a token that it made until that is ended.
                self.end()

    def _begin(self) -> None:
        self._has_begun = True
        if self._task:
            self._session.cancellable[self._token] = self._task
        self._send(
            kind="begin", title="Tacit", cancellable=bool(self._task), **(self._latest or {})
        )

    def _send(self, **value: object) -> None:
        self._session.protocol.notify(types.PROGRESS, {"token": self._token, "value": value})
